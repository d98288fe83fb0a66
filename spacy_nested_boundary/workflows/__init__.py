"""From annotations and raw text to a tuned pipeline, in stages that can be taken up again."""
