import subprocess
import sys

import pytest
import spacy
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_nested_boundary import InputError
from tests.helpers import MAYOR, MAYOR_MENTIONS, NAME, blank, example, mentions, scores, trained


@pytest.mark.parametrize("lang", ["en", "de", "zh", "ar", "xx"])
def test_needs_no_config(lang):
    nlp = spacy.blank(lang)
    pipe = nlp.add_pipe(NAME)
    examples = [example(nlp, "北京 تونس York", [(0, 1, "LOC")])]
    optimizer = nlp.initialize(lambda: examples)
    losses = [nlp.update(examples, sgd=optimizer)[NAME] for _ in range(3)]
    assert losses[-1] < losses[0]
    assert pipe.label_data == ["LOC"]


def test_the_entry_point_imports_nothing_optional():
    code = "import sys, spacy_nested_boundary.pipe; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"transformers", "pyspark", "spacy_nested_boundary.cli"} & set(modules)


def test_the_command_line_starts_without_spacy():
    code = "import sys, spacy_nested_boundary.cli; print('spacy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_settings_hold_when_overridden_at_load_time(model_path):
    settings = {"spans_key": "other", "threshold": 0.0}
    doc = spacy.load(model_path, config={"components": {NAME: settings}})(MAYOR)
    assert list(doc.spans) == ["other"]
    assert min(scores(doc, "other")) < 0.5
    assert mentions(doc, "other") == sorted(mentions(doc, "other"), key=lambda m: (m[0], -m[1]))


def test_constraints_keep_the_more_confident_span():
    text = "a b c d e f g"
    gold = [(0, 3, "X"), (2, 5, "Y"), (5, 7, "X"), (5, 7, "Y")]
    nlp = trained([(text, gold)])
    score = dict(zip(mentions(nlp(text)), scores(nlp(text)), strict=True))
    assert list(score) == gold
    cfg = nlp.get_pipe(NAME).cfg
    cfg.update(allow_crossing=False)
    assert mentions(nlp(text)) == [max(gold[:2], key=score.get), *gold[2:]]
    cfg.update(allow_crossing=True, multi_label=False)
    assert mentions(nlp(text)) == [*gold[:2], max(gold[2:], key=score.get)]


def test_untrained_pipe_says_how_to_train():
    with pytest.raises(RuntimeError, match=r"untrained.*spacy train"):
        blank()(MAYOR)


def test_threshold_outside_zero_to_one_is_refused():
    with pytest.raises(ValueError, match="from 0 to 1"):
        blank(threshold=50)


def test_gold_under_another_key_is_named():
    nlp = blank()
    misplaced = example(nlp, MAYOR, MAYOR_MENTIONS, key="sc")
    misplaced.reference.ents = [Span(misplaced.reference, 5, 7, "LOC")]
    with pytest.raises(InputError, match=r'1 in doc\.ents, 2 in doc\.spans\["sc"\]'):
        nlp.initialize(lambda: [misplaced])


def test_no_gold_at_all_stops_initialization():
    nlp = blank()
    with pytest.raises(InputError, match="no mentions"):
        nlp.initialize(lambda: [example(nlp, MAYOR, [])])


def cut_example(nlp):
    reference = Doc(nlp.vocab, ["IL", "2", "binds", "DNA"], [False, True, True, False])
    reference.spans["nested"] = [Span(reference, 0, 1, "X"), Span(reference, 3, 4, "X")]
    return Example(nlp.make_doc(reference.text), reference)


def test_gold_that_cuts_a_token_gives_one_warning():
    nlp = blank()
    with pytest.warns(UserWarning, match="3 of 6 training mentions") as caught:
        nlp.initialize(lambda: [cut_example(nlp) for _ in range(3)])
    assert len(caught) == 1


def test_scorer_counts_what_does_not_fit_the_other_tokens():
    nlp = blank()
    scored = cut_example(nlp)
    doc = scored.predicted
    doc.spans["nested"] = [Span(doc, 0, 1, "X"), Span(doc, 2, 3, "X"), Span(doc, 1, 3, "X")]
    result = nlp.get_pipe(NAME).score([scored, example(nlp, "not annotated", None)])
    assert (result["nested_p"], result["nested_r"]) == pytest.approx((1 / 3, 1 / 2))


def test_perfect_nested_output_scores_one_under_a_custom_key():
    nlp = trained([(MAYOR, MAYOR_MENTIONS)], spans_key="custom")
    result = nlp.evaluate([example(nlp, MAYOR, MAYOR_MENTIONS, key="custom")])
    weights = nlp.config["training"]["score_weights"]
    assert sum(result[name] * weight for name, weight in weights.items()) == 1.0
    assert result["spans_custom_f"] == 1.0


def test_a_doc_without_the_key_is_not_negative():
    nlp = trained([(MAYOR, MAYOR_MENTIONS)], steps=20)
    assert nlp.update([example(nlp, MAYOR, None)], sgd=False)[NAME] == 0
    assert nlp.update([example(nlp, MAYOR, [])], sgd=False)[NAME] > 0


def test_line_breaks_do_not_change_the_mentions(model_path):
    doc = spacy.load(model_path)("\n I met the mayor\nof New  York \ttoday.")
    assert [span.text for span in doc.spans["nested"]] == ["the mayor\nof New  York", "New  York"]


def test_a_second_run_replaces_the_first(model_path):
    nlp = spacy.load(model_path)
    assert mentions(nlp(nlp(MAYOR))) == MAYOR_MENTIONS


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"label_thresholds": {"PER": 1.0}}, ["LOC"]),
        ({"threshold": 1.0, "label_thresholds": {"PER": 0.5}}, ["PER"]),
        ({"keep_labels": ["LOC"]}, ["LOC"]),
    ],
)
def test_each_label_can_have_its_own_threshold_or_be_left_out(model_path, settings, expected):
    nlp = spacy.load(model_path, config={"components": {NAME: settings}})
    assert [label for _, _, label in mentions(nlp(MAYOR))] == expected


def test_a_setting_for_a_label_that_the_model_lacks_is_refused(model_path):
    nlp = spacy.load(model_path, config={"components": {NAME: {"keep_labels": ["per"]}}})
    with pytest.raises(ValueError, match=r"\['per'\].*\['LOC', 'PER'\]"):
        nlp(MAYOR)
