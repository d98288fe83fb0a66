"""The bridge between the PyTorch networks and Thinc."""
