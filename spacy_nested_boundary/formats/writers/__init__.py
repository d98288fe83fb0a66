"""One module for each output format, which turns records into a file."""
