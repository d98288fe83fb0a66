"""Nested named entity recognition for spaCy."""
