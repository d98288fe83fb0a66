import re

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, Span

from spacy_nested_boundary.errors import InputError
from spacy_nested_boundary.results.views import bracket, render
from tests.evaluation.samples import HOSTILE

VOCAB = spacy.blank("xx").vocab


def make_doc(words, *spans):
    doc = Doc(VOCAB, words, spaces=[index < len(words) - 1 for index in range(len(words))])
    doc.spans["nested"] = [Span(doc, *span) for span in spans]
    return doc


@pytest.mark.parametrize(
    ("text", "spans", "expected"),
    [
        ("", [], ""),
        ("the Bank of England", [(3, 4, "LOC"), (1, 4, "ORG")], "the [ORG Bank of [LOC England]]"),
        ("Paris won", [(0, 1, "ORG"), (0, 1, "LOC")], "[LOC [ORG Paris]] won"),
        ("New York Times", [(0, 2, "LOC"), (1, 3, "ORG")], "[LOC#1 New [ORG#2 York #1] Times #2]"),
        ("[1] \n\n a\x1b[2J", [(0, 1, "A]")], r"[A\] \[1\]] a\x1b\[2J"),
        ("a b", [(1, 1, "A")], "a [A ]b"),
    ],
)
def test_bracket(text, spans, expected):
    assert bracket(make_doc(text.split(" ") if text else [], *spans)) == expected


@given(st.sets(st.tuples(st.integers(0, 4), st.integers(1, 3), st.sampled_from("AB")), max_size=6))
def test_brackets_can_be_read_back(shapes):
    spans = {(start, start + length, label) for start, length, label in shapes}
    read, opened, words = set(), [], 0
    line = bracket(make_doc(["w"] * 7, *spans))
    for piece in re.finditer(r"\[(?P<label>\w)(?P<opens>#\d+)?|(?P<closes>#\d+)?\]|w", line):
        if piece[0] == "w":
            words += 1
        elif piece["label"]:
            opened.append((piece["opens"], words, piece["label"]))
        else:
            index = max(i for i, (number, _, _) in enumerate(opened) if number == piece["closes"])
            _, start, label = opened.pop(index)
            read.add((start, words, label))
    assert read == spans


def test_scores_are_shown_on_request_and_only_if_they_fit():
    doc = make_doc(["Paris"], (0, 1, "LOC"))
    with pytest.raises(InputError, match="1 spans and 0 confidences"):
        bracket(doc, scores=True)
    doc.spans["nested"].attrs["scores"] = [0.876]
    assert bracket(doc, scores=True) == "[LOC:0.88 Paris]"
    assert ">LOC:0.88<" in render(doc, scores=True)


def test_bad_arguments_name_the_fix():
    with pytest.raises(InputError, match=r"no span group 'sc'; it has \['nested'\]"):
        render(make_doc(["a"]), spans_key="sc")
    with pytest.raises(InputError, match="width is 0"):
        render(make_doc(["a"]), width=0)


def test_a_notebook_takes_the_result_as_html():
    html = render(make_doc(["a"], (0, 1, "A")))
    assert html._repr_html_() == html


@pytest.mark.parametrize(
    "labels", ["PER LOC ORG FAC GPE VEH", "DNA RNA protein cell_line cell_type"]
)
def test_usual_labels_each_keep_a_colour_of_their_own(page, labels):
    def colours(*names):
        page.set_content(render(make_doc(["a"], *((0, 1, name) for name in names))))
        return page.locator(".nested-bar").evaluate_all(
            "bars => bars.map(bar => getComputedStyle(bar).backgroundColor)"
        )

    names = sorted(labels.split())
    together = colours(*names)
    assert len(set(together)) == len(names)
    assert colours(*names[1:]) == together[1:]


def test_text_and_labels_stay_text(page):
    page.set_content(render(make_doc([HOSTILE], (0, 1, HOSTILE)), width=200, page=True))
    assert page.locator(".nested-line > *").all_text_contents() == [HOSTILE, HOSTILE]
    assert page.evaluate("window.ran") is None


# For each bar: its caption, the text straight above it, and whether it is drawn whole and alone.
READ_BARS = """bars => bars.map(bar => {
    const box = bar.getBoundingClientRect();
    const beside = other => other.left < box.right - 1 && other.right > box.left + 1;
    const level = other => other.top < box.bottom - 1 && other.bottom > box.top + 1;
    const column = [...bar.parentNode.children]
        .filter(cell => cell !== bar && beside(cell.getBoundingClientRect()));
    return [
        bar.textContent,
        column.filter(cell => cell.matches('.nested-text')).map(cell => cell.textContent).join(''),
        bar.scrollWidth <= bar.clientWidth
            && !column.some(cell => level(cell.getBoundingClientRect())),
    ];
})"""


@pytest.mark.parametrize("width", [200, 14])
@pytest.mark.parametrize("words", [list("abcdefghijklmnop"), list("אבגדהוזחטיכלמנסע")])
def test_deep_crossing_and_wrapped_mentions_lie_under_their_words(page, words, width):
    spans = [(level, 12 - level, f"depth_{level + 1}") for level in range(6)]
    spans += [(10, 14, "crossing"), (14, 15, "a_very_long_label"), (15, 16, "its_long_neighbour")]
    doc = make_doc(words, *spans)
    page.set_content(render(doc, width=width, page=True))
    bars = page.locator(".nested-bar").evaluate_all(READ_BARS)
    covered = {}
    for caption, text, legible in bars:
        assert legible, caption
        covered[caption.strip("… ")] = covered.get(caption.strip("… "), "") + text
    assert covered == {span.label_: span.text for span in doc.spans["nested"]}
    assert any("…" in caption for caption, _, _ in bars) == (width < len(doc.text))
