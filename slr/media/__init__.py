"""Files and cameras to upright RGB frames with timestamps."""
