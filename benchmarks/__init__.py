"""Training runs and measurements behind the figures in the docs."""
