"""The Hugging Face Hub: downloads, other libraries' classifiers, and publishing."""
