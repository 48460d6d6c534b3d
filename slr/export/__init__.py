"""Models to self-contained bundles for edge devices."""
