"""The configs that come with the package."""

from importlib.resources import files

PRESETS = {
    preset.name.removesuffix(".cfg"): preset
    for preset in sorted(files("spacy_nested_boundary.configs").iterdir(), key=str)
    if preset.name.endswith(".cfg")
}
