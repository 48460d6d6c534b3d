"""Data sets, and their tracked hands."""
