"""Searches for a recipe's settings, on Optuna."""
