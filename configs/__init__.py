"""The presets. They are installed as `spacy_nested_boundary.configs`."""
