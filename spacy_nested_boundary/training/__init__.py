"""Gold data made ready to learn from: aligned, surveyed and cut into pieces."""
