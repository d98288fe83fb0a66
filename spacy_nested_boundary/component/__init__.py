"""The parts of the pipe: what it saves, and the limits on what it predicts."""
