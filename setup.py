from setuptools import find_packages, setup

# The presets have one source, `configs/`, and are installed inside the package.
setup(
    packages=[*find_packages(include=["spacy_nested_boundary*"]), "spacy_nested_boundary.configs"],
    package_dir={"spacy_nested_boundary.configs": "configs"},
)
