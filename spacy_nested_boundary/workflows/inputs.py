"""Read and check all that a training run was given, before any of it starts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ..errors import InputError, Location
from ..evaluation.reading import ScoringReader
from ..formats import Report
from ..formats.options import ReadOptions
from ..formats.sentences import DOCUMENT_KEY
from ..formats.splits import split_records
from ..prediction.texts import Texts
from ..records import DEFAULT_SPANS_KEY, Record
from ..training.unannotated import suspect_empty_documents
from .raw_text import RawSample, count_words, sample_passages
from .request import Request
from .schedule import SMALL_CORPUS_WORDS

Say = Callable[[str], None]


@dataclass(frozen=True)
class Gold:
    train: list[Record]
    dev: list[Record]
    words: int  # in `train`

    @property
    def labels(self) -> set[str]:
        return {mention.label for record in self.train for mention in record.mentions or ()}


def read_gold(request: Request, say: Say) -> Gold:
    reader = ScoringReader(DEFAULT_SPANS_KEY)
    parts = []
    for path in filter(None, (request.data, request.dev)):
        records = _annotated(reader.gold(path, request.format, request.layer), request, say)
        if not any(record.mentions for record in records):
            raise InputError(
                "there are no mentions here. Check the file with `spacy-nested inspect`.",
                Location(path),
            )
        parts.append(records)
    for note in reader.notes:
        say(f"Note: {note}")
    train, dev = parts if request.dev else _split(parts[0], request, say)
    return Gold(train, dev, sum(count_words(record.text) for record in train))


def read_raw(request: Request, gold: Gold, max_words: int, say: Say) -> RawSample:
    assert request.raw is not None
    path = request.raw
    if not path.exists():
        raise InputError("no such file or folder. Check the path.", Location(request.raw))
    options = ReadOptions(Report(), DEFAULT_SPANS_KEY, exclude=[request.output.resolve()])

    def texts() -> Iterator[str]:
        for item in Texts(path, options, None, request.unit):
            if isinstance(item, InputError):
                raise item
            yield item.text

    sample = sample_passages(texts(), (record.text for record in gold.dev), max_words)
    for line in options.report.case_summary():
        say(f"Note: Reading {line}")
    if not sample.passages:
        cause = "all of it overlaps the dev data" if sample.overlapping else "it holds no words"
        raise InputError(
            f"there is no raw text to learn from, as {cause}. Give other unannotated text.",
            Location(request.raw),
        )
    if sample.overlapping:
        say(f"Left out {sample.overlapping:,} raw passages that overlap the dev data.")
    return sample


def _annotated(records: list[Record], request: Request, say: Say) -> list[Record]:
    kept = [record for record in records if record.mentions is not None]
    if len(kept) < len(records):
        say(
            f"Warning: left out {len(records) - len(kept):,} of {len(records):,} documents, which "
            "are unannotated. Pass their file as --raw too, to learn from their text."
        )
    suspects = suspect_empty_documents((len(r.text), len(r.mentions or ())) for r in kept)
    if suspects and request.empty == "auto":
        say(
            f"Warning: {suspects:,} of {len(kept):,} documents have no mentions and look "
            "unannotated, so they are left out. If they really have none, pass --empty keep."
        )
    if request.empty == "skip" or (suspects and request.empty == "auto"):
        return [record for record in kept if record.mentions]
    return kept


def _split(records: list[Record], request: Request, say: Say) -> tuple[list[Record], list[Record]]:
    if len({record.text for record in records}) < 2:
        raise InputError(
            "there is one document, and some must be held out. Split it, or pass --dev.",
            Location(request.data),
        )
    share = 0.15 if sum(count_words(r.text) for r in records) < SMALL_CORPUS_WORDS else 0.08
    if len({record.meta.get(DOCUMENT_KEY, id(record)) for record in records}) == 1:
        say("Note: all the data is from one document, so it is split by sentence.")
        records = [replace(record, meta={}) for record in records]
    parts = split_records(records, [1 - share, share], request.seed)
    if not all(any(record.mentions for record in part) for part in parts.values()):
        raise InputError(
            "too few documents have mentions to hold some out. Annotate more, or pass --dev.",
            Location(request.data),
        )
    say(f"Held out {len(parts['dev']):,} of {len(records):,} passages as dev data, by document.")
    return parts["train"], parts["dev"]
