"""The rules that every reader's mentions must pass."""
