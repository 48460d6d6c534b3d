"""Scores over time to signs and text."""
