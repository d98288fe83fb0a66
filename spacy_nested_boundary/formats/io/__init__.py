"""Files as bytes, text, archives, JSON and XML, with no thought of annotations."""
