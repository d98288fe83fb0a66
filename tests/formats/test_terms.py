import pytest

from spacy_nested_boundary import InputError
from spacy_nested_boundary.formats.terms import read_terms

TERMS = [("Zürich, Altstadt", "LOC"), ("Ada", "PER")]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ('"Zürich, Altstadt",LOC\nAda,PER\n', "utf-8"),
        ("Zürich, Altstadt\tLOC\r\n\r\n Ada \tPER", "utf-16"),
        ("Phrase;Label\nZürich, Altstadt;LOC\nAda;PER\n;\n", "cp1252"),
        ('My terms\nid,label,term\n1,LOC,"Zürich, Altstadt"\n2,PER,Ada\n', "utf-8-sig"),
    ],
)
def test_as_people_save_them(text, encoding, tmp_path):
    (tmp_path / "terms.csv").write_bytes(text.encode(encoding))
    assert read_terms(tmp_path / "terms.csv") == TERMS


@pytest.mark.parametrize("headings", [[], [("phrase", "label")]])
def test_a_workbook(headings, tmp_path):
    book = pytest.importorskip("openpyxl").Workbook()
    for row in [*headings, *TERMS]:
        book.active.append(row)
    book.save(tmp_path / "terms.xlsx")
    assert read_terms(tmp_path / "terms.xlsx") == TERMS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ada,PER\nOslo\n", "terms.csv:2: expected a phrase and a label"),
        ("Ada,PER\nOslo, Norway,LOC\n", "terms.csv:2: .*quote"),
        ("phrase,label\n", "no terms"),
        ("".join(f"PER,name {n}\n" for n in range(300)), "300 labels"),
    ],
)
def test_bad_lists(text, message, tmp_path):
    (tmp_path / "terms.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read_terms(tmp_path / "terms.csv")
