"""Measured results as records, and the boards made from them."""
