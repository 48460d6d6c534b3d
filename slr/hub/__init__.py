"""Publishing on the Hugging Face Hub: checkpoints, and the app as a Space."""
