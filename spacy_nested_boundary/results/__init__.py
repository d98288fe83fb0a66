"""A Doc's mentions with their confidences, and views of them."""
