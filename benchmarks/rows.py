"""Tables as rows of text, the header first."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

Rows = Iterator[Sequence[str]]


def percent(share: float) -> str:
    return f"{100 * share:.1f}"


def prf(scores: Mapping[str, float]) -> list[str]:
    return [percent(scores[name]) for name in "prf"]


def print_markdown(rows: Iterable[Sequence[str]]) -> None:
    for number, row in enumerate(rows):
        print(f"| {' | '.join(row)} |", flush=True)
        if not number:
            print("|---" + "|--:" * (len(row) - 1) + "|")
    print()
