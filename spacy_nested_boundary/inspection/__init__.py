"""What a corpus holds, how much of it a model can learn, and what to do about the rest."""
