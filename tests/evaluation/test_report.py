import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_nested_boundary.evaluation.mistakes import find_mistakes
from spacy_nested_boundary.evaluation.pairing import pair_records
from spacy_nested_boundary.evaluation.report import render_report
from spacy_nested_boundary.evaluation.report.passages import find_passages
from spacy_nested_boundary.evaluation.summary import summarize
from tests.evaluation.samples import HOSTILE, record


@pytest.fixture
def open_report(page, tmp_path):
    def open_(gold, predicted, title="report"):
        pairing = pair_records(gold, predicted)
        path = tmp_path / "report.html"
        path.write_text(render_report(title, summarize(pairing), pairing.pairs), encoding="utf-8")
        requests, faults = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(path.as_uri())
        assert (requests, faults) == ([path.as_uri()], [])

    return open_


def test_the_error_browser_filters_and_turns_pages(page, open_report):
    missed = [record((0, 1, "A"))] * 30, [record()] * 30
    gold = [*missed[0], record((0, 1, "A"), (2, 4, "B")), record((0, 4, "C")), record((0, 1, "C"))]
    predicted = [*missed[1], record((0, 1, "B")), record((0, 1, "C"), (5, 6, "A")), gold[-1]]
    open_report(gold, predicted)

    def status():
        return page.locator("#status").inner_text()

    assert status() == "34 errors in 32 passages, page 1 of 2"
    assert page.locator("article").count() == 25
    page.click("#next")
    assert page.locator("article h3").all_inner_texts() == [f"Document {n}" for n in range(26, 33)]
    assert page.is_disabled("#next")

    page.select_option("#label", "B")
    assert status() == "2 errors in 1 passage, page 1 of 1"
    page.select_option("#kind", "wrong_label")
    assert status() == "1 error in 1 passage, page 1 of 1"
    assert page.locator("article .filtered-out").all_inner_texts() == ["B"]
    above, below = (
        bar.bounding_box() for bar in page.locator("article [title='wrong label']").all()
    )
    assert above["y"] < page.locator(".nested-text").first.bounding_box()["y"] < below["y"]
    page.select_option("#kind", "spurious")
    assert status() == "No errors"


def test_users_text_stays_text_everywhere(page, open_report):
    gold = record((0, len(HOSTILE), HOSTILE), text=HOSTILE, id=HOSTILE)
    open_report([gold], [record((0, 5, HOSTILE + " 2", 0.7), text=HOSTILE)], title=HOSTILE)
    assert page.evaluate("window.ran") is None
    assert page.locator("img").count() == 0
    assert page.title() == HOSTILE
    assert "".join(page.locator(".nested-text").all_text_contents()) == HOSTILE
    for section in "#scores", "#confusion", ".note", "article h3":
        assert HOSTILE in page.locator(section).text_content()
    page.select_option("#label", index=1)
    assert page.locator("#status").inner_text().startswith("1 error in 1 passage")


def test_the_plots_and_the_matrix_show_the_measures(page, open_report):
    open_report([record((0, 1, "A"), (2, 4, "A"))], [record((0, 1, "A", 1.0), (2, 4, "B", 0.5))])
    rows = [
        row.locator("td").all_inner_texts() for row in page.locator("#confusion tbody tr").all()
    ]
    assert rows == [["1", "1", ""], ["", "", ""], ["", "", ""]]
    wrong, right = (dot.bounding_box() for dot in page.locator("#calibration circle").all())
    assert wrong["x"] < right["x"] and wrong["y"] > right["y"]
    heights = [
        page.locator(f"#thresholds polyline.{name}").evaluate("line => line.getBBox().height")
        for name in "prf"
    ]
    # Precision climbs from 1/2 to 1, recall stays put, and F1 climbs from 1/2 to 2/3.
    assert heights == pytest.approx([heights[0], 0, heights[0] / 3], abs=0.2) and heights[0] > 0


def test_a_report_without_any_mentions_opens(page, open_report):
    open_report([record()], [record()])
    assert page.locator("#status").inner_text() == "No errors"


long_mentions = st.lists(
    st.builds(
        lambda start, length: (start, start + length, "A"),
        st.integers(0, 1500),
        st.integers(1, 300),
    ),
    max_size=8,
)


@given(st.sampled_from(["word ", "Stop. ", "line\n", "字"]), long_mentions, long_mentions)
def test_passages_of_a_long_document_hold_every_error(unit, gold, predicted):
    text = (unit * 2000)[:2000]
    [pair] = pair_records([record(*gold, text=text)], [record(*predicted, text=text)]).pairs
    passages = list(find_passages(pair))
    kinds = [error["kind"] for passage in passages for error in passage.errors]
    assert sorted(kinds) == sorted(mistake.kind for mistake in find_mistakes(pair))
    for passage in passages:
        assert all(f'data-error="{n}"' in passage.diagram for n in range(len(passage.errors)))
        assert passage.diagram.count(">… ") == passage.diagram.count(" …<")


@pytest.mark.parametrize("unit", ["word ", "Stop. ", "字"])
def test_a_long_document_is_shown_only_around_its_error(unit):
    text = unit * 20_000
    gold = record((9000, 9004, "A"), text=text)
    [passage] = find_passages(*pair_records([gold], [record(text=text)]).pairs)
    assert len(passage.diagram) < 2000


def test_the_error_browser_sorts_by_confidence(page, open_report):
    predicted = [record(), record((2, 4, "A", 0.6)), record((2, 4, "A", 0.9), (5, 6, "B", 0.5))]
    open_report([record((0, 1, "A")), record(), record()], predicted)
    for order, label, numbers in [
        ("most confident first", "all", [3, 2, 1]),
        ("least confident first", "all", [3, 2, 1]),
        ("least confident first", "A", [2, 3, 1]),
    ]:
        page.select_option("#order", label=order)
        page.select_option("#label", label=label)
        assert page.locator("article h3").all_inner_texts() == [f"Document {n}" for n in numbers]
