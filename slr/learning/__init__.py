"""Learning to sign: demonstrations, lessons, and judging an attempt."""
