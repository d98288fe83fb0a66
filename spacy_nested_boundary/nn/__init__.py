"""The networks, in plain PyTorch.

Shapes: B windows, T tokens in the longest window, W encoder width, L labels, S spans or
candidates, U distinct words. In every mask, true means "real" or "may be seen".
"""
