"""Run a pipeline over a collection of texts. docs/predict.md describes the behaviour."""
