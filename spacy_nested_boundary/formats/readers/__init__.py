"""One module for each input format, which turns a file into records."""
