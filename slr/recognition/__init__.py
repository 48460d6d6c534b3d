"""Hands to signs, and signs to text."""
