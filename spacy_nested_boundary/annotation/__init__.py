"""What to annotate next, and what to look at again. docs/annotating.md is the guide."""
