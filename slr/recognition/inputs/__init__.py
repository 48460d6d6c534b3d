"""Landmarks and pixels to what each network takes."""
