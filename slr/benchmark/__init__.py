"""Measurements, made through the path that users run. Each returns a dictionary that can be saved as JSON."""
