"""Steps of the project workflow."""
