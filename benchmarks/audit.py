"""Plant errors in a corpus, run `audit` on it, and count the planted ones among its first rows."""

import argparse
import json
import random
import time
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from spacy_nested_boundary.cli.audit import audit
from spacy_nested_boundary.formats import read_records, write_records
from spacy_nested_boundary.formats.checks.mentions import reading_order
from spacy_nested_boundary.records import Mention, Record

from .runs import RUNS_FOLDER, Workspace

SHARE = 0.05
KINDS = ("relabelled", "deleted", "shifted")
# A name, and the corpus, the split, the sentences to take and the language.
CASES = {
    "litbank": ("litbank", "train", None, "en"),
    "genia-500": ("genia", "train", 500, "en"),
}


class Planted(NamedTuple):
    record: int
    kind: str
    original: Mention
    changed: Mention | None


def plant_errors(records: Sequence[Record], seed: int) -> tuple[list[Record], list[Planted]]:
    """Copies of the records, numbered by their ids, with `SHARE` of the mentions spoiled."""
    chance = random.Random(seed)
    copies = [replace(r, id=n, mentions=list(r.mentions)) for n, r in enumerate(records)]
    labels = sorted({mention.label for record in records for mention in record.mentions})
    everything = [(record, mention) for record in copies for mention in record.mentions]
    planted = []
    for record, mention in chance.sample(everything, round(SHARE * len(everything))):
        options: dict[str, list[Any]] = {
            "relabelled": [mention._replace(label=label) for label in labels],
            "deleted": [None],
            "shifted": list(_shifts(mention, record.tokens)),
        }
        taken = {*record.mentions, *records[record.id].mentions}
        free = {kind: [m for m in found if m not in taken] for kind, found in options.items()}
        kind = chance.choice([kind for kind in KINDS if free[kind]])
        changed = chance.choice(free[kind])
        kept = [other for other in (*record.mentions, changed) if other and other != mention]
        record.mentions = sorted(kept, key=reading_order)
        planted.append(Planted(record.id, kind, mention, changed))
    return copies, planted


def _shifts(mention: Mention, tokens: list[tuple[int, int]]) -> Iterable[Mention]:
    """The mention with one edge moved by one token."""
    starts, ends = zip(*tokens, strict=True)
    first, last = starts.index(mention.start), ends.index(mention.end)
    for a, b in (first - 1, last), (first + 1, last), (first, last - 1), (first, last + 1):
        if 0 <= a <= b < len(tokens):
            yield mention._replace(start=starts[a], end=ends[b])


def hits(rows: Iterable[dict[str, Any]], planted: Sequence[Planted]) -> list[str | None]:
    """For each row, the kind of planted error that it is the first to point at exactly."""
    errors = {}
    for error in planted:
        errors[error.record, *error.original[:2], None] = error
        if error.changed:
            errors[error.record, *error.changed[:3]] = error
    found: list[Planted | None] = []
    for row in rows:
        error = errors.get((row["id"], row["start"], row["end"], row["label"]))
        found.append(None if error in found else error)
    return [error and error.kind for error in found]


def _run(case: str, seed: int, workspace: Workspace) -> dict[str, Any]:
    corpus, split, limit, lang = CASES[case]
    folder = RUNS_FOLDER / "audit" / f"{case}-{seed}"
    if not (folder / "results.json").exists():
        records = list(read_records(workspace.data(corpus, split)))[:limit]
        spoiled, planted = plant_errors(records, seed)
        write_records(spoiled, folder / "spoiled.jsonl")
        started = time.process_time()
        audit(folder / "spoiled.jsonl", folder / "doubts.jsonl", lang=lang, seed=seed)
        seconds = time.process_time() - started
        rows = map(json.loads, (folder / "doubts.jsonl").read_bytes().splitlines())
        results = {"planted": len(planted), "hits": hits(rows, planted), "seconds": seconds}
        (folder / "results.json").write_text(json.dumps(results))
    return json.loads((folder / "results.json").read_text())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--corpora", default="", help="a folder of corpora, in place of downloads")
    parser.add_argument("--only", choices=CASES, nargs="+", default=list(CASES))
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    results = {case: _run(case, options.seed, Workspace(options.corpora)) for case in options.only}
    print("| Data | Planted | First 20 | First 100 | Of those | All rows | CPU minutes |")
    print("|---|--:|--:|--:|---|--:|--:|")
    for case, result in results.items():
        top20, top100, every = (Counter(filter(None, result["hits"][:n])) for n in (20, 100, None))
        kinds = ", ".join(f"{top100[kind]} {kind}" for kind in KINDS)
        print(
            f"| {case} | {result['planted']} | {top20.total()} | {top100.total()} | {kinds} | "
            f"{every.total()} in {len(result['hits']):,} | {result['seconds'] / 60:.1f} |"
        )


if __name__ == "__main__":
    main()
