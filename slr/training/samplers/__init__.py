"""Draw augmented batches for training, one kind of input to a sampler."""
