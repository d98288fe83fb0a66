"""What programs and configs may rely on. Names can be added here, and never removed."""

import inspect
from importlib import import_module
from importlib.metadata import distribution

import pytest
import spacy
import typer

from spacy_nested_boundary.cli import app

EXPORTS = {
    "": """InputError NestedBoundaryNER bracket children confidence load parent render set_ents
        to_dataframe to_json""",
    ".evaluation": "evaluate_pipeline score_predictions",
    ".formats": "Report read_records record_to_dict write_records",
}
HEAD = "tok2vec max_mention_length learn_rate_factor"
ENCODER = "width word_rows word_width word_dropout static_vectors"
BONINGKNIFE = f"""{HEAD} attention_heads boundary_width span_width focus_window neighbor_window beta
    candidate_threshold candidates_per_token entity_detection start_end_detection
    neighbor_attention two_level_attention focus_attention mention_tagger"""
REGISTERED = {
    "BoningKnife.v1": BONINGKNIFE,
    "BoningKnife.v2": f"{BONINGKNIFE} mixed_precision",
    "BoundaryAware.v1": f"{HEAD} alpha crf multitask exhaustive_length",
    "DefaultHead.v1": f"{HEAD} hidden_width boundary_threshold candidates_per_token inner_weight",
    "DefaultHead.v2": f"""{HEAD} hidden_width boundary_threshold candidates_per_token inner_weight
        members""",
    "FastEncoder.v1": f"{ENCODER} depth character_features",
    "FastEncoder.v2": f"{ENCODER} depth character_features language_model_weight",
    "FastEncoder.v3": f"""{ENCODER} depth character_features language_model_weight pieces
        piece_width piece_megabytes terms case_noise mixed_precision""",
    "ReadyMade.v1": "name",
    "Logger.v1": "progress_bar",
    "Transformer.v2": "name layers frozen_layers max_pieces mixed_precision",
    "ZhengEncoder.v1": f"{ENCODER} character_width mixed_precision",
    "Transformer.v1": "name max_pieces mixed_precision",
    "Corpus.v1": "path spans_key format max_length limit min_tokens lessons",
    "Scorer.v1": "",
    "bounded_spans.v1": "max_pieces overlap",
    "FineTokenizer.v1": "",
}
TRAINING = """lang dev terms minutes preset transformer raw-words unit piece-megabytes empty format
    layer seed gpu-id"""
FLAGS = {
    "convert": """format encoding documents columns token-ends layer ace-span genia-labels rename
        misaligned discontinuous annotators annotator invalid to lang tokenizer spans-key split
        seed cases text-column text-folder unit offsets tag-names trust-offsets""",
    "inspect": "lang format layer spans-key",
    "init": "preset lang force",
    "tune": "spans-key format layer gpu-id code per-label dry-run",
    "evaluate": "output report against threshold spans-key format layer seed gpu-id code errors by",
    "score": "output report against spans-key format layer seed errors by",
    "predict": """to format unit encoding resume threshold batch-size max-length spans-key gpu-id
        code text-column keep label""",
    "serve": "host port threshold max-length spans-key gpu-id code",
    "select": """number exclude passage-tokens to format unit text-column encoding max-length
        spans-key gpu-id code""",
    "audit": "lang folds seed format layer spans-key",
    "train": f"{TRAINING} raw from teacher",
    "distill": f"{TRAINING} train spans-key code",
    "terms": "spans-key code",
    "models": "",
}


@pytest.mark.parametrize("module", EXPORTS)
def test_exports(module):
    imported = import_module(f"spacy_nested_boundary{module}")
    assert imported.__all__ == EXPORTS[module].split()
    assert all(callable(getattr(imported, name)) for name in imported.__all__)


def test_registered_names_and_their_settings():
    found = {
        point.name.removeprefix("spacy-nested-boundary."): set(
            inspect.signature(point.load()).parameters
        )
        for point in distribution("spacy-nested-boundary").entry_points
        if point.name.startswith("spacy-nested-boundary.")
    }
    assert found == {name: set(settings.split()) for name, settings in REGISTERED.items()}


def test_component_settings():
    settings = spacy.blank("xx").get_factory_meta("nested_boundary_ner").default_config
    names = "model spans_key threshold allow_crossing multi_label label_thresholds keep keep_labels"
    assert list(settings) == [*names.split(), "fast_path", "scorer"]


def test_commands_and_flags():
    found = {
        name: {flag[2:] for p in command.params for flag in p.opts if flag.startswith("--")}
        for name, command in typer.main.get_command(app).commands.items()
    }
    assert found == {name: set(flags.split()) for name, flags in FLAGS.items()}
