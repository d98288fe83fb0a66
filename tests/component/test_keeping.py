import pytest
import spacy

from spacy_nested_boundary.component.keeping import is_kept

NLP = spacy.blank("en")


@pytest.mark.parametrize(
    ("text", "kept_by"),
    [
        ("[She] left.", ["all"]),
        ("Then [I] left.", ["all"]),
        ("[Reporters] left.", ["all", "no_pronouns"]),
        ("It ended. [Reporters] left.", ["all", "no_pronouns"]),
        ("We met [her brother].", ["all", "no_pronouns"]),
        ("[Lisbon] is old.", ["all", "no_pronouns", "names"]),
        ("[The mayor of Oslo] left.", ["all", "no_pronouns", "names"]),
        ("[US] troops left.", ["all", "no_pronouns", "names"]),
    ],
)
def test_what_each_choice_keeps(text, kept_by):
    doc = NLP(text.replace("[", "").replace("]", ""))
    span = doc.char_span(text.index("["), text.index("]") - 1)
    choices = ("all", "no_pronouns", "names")
    assert [keep for keep in choices if is_kept(span, keep, "Lisbon".__eq__)] == kept_by
