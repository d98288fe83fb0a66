"""PubTator: a title line, an abstract line, and a line for each mention."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...errors import InputError, Location, shorten
from ...records import Record
from ..checks.claims import Claim
from ..checks.mentions import clean_mentions
from ..checks.offsets import check_offsets, make_unit
from ..io.source import Source
from ..options import ReadOptions

_PASSAGE = re.compile(r"([^\s|]+)\|([a-z]+)\|(.*)", re.DOTALL)
_MENTION = re.compile(r"\S+[ \t]+(\d{1,12})[ \t]+(\d{1,12})[ \t](.*)")
_RELATION = re.compile(r"\S+[ \t]+[^\d\s]\S*[ \t]+\S+[ \t]+\S.*")


@dataclass
class _Article:
    id: str
    location: Location
    passages: list[str] = field(default_factory=list)
    claims: list[Claim] = field(default_factory=list)

    def to_record(self, options: ReadOptions) -> Record:
        # Offsets run on from the title into the abstract, with one character between.
        text = " ".join(self.passages[:1] + [part for part in self.passages[1:] if part])
        title = self.passages[0]
        padding = [(index, -1) for index in range(len(title.rstrip()), len(title))]
        unpadded = make_unit("a title without its trailing spaces", padding)
        claims = check_offsets(text, self.claims, options, also_try=[unpadded])
        return Record(
            text, clean_mentions(text, claims, options), id=self.id, location=self.location
        )


def looks_like_pubtator(head: str) -> bool:
    return bool(re.match(r"\s*[^\s|]+\|[ta]\|", head))


def read(source: Source, options: ReadOptions) -> Iterator[Record]:
    article: _Article | None = None
    for number, line in source.lines():
        location = source.at(number)
        if not line.strip():
            continue
        if passage := _PASSAGE.fullmatch(line.lstrip()):
            if article is None or passage[2] == "t" or passage[1] != article.id:
                if article:
                    yield article.to_record(options)
                article = _Article(passage[1], location)
            article.passages.append(passage[3])
        elif article is None or line.split(maxsplit=1)[0] != article.id:
            raise InputError(
                f"{shorten(line)!r} does not start with the id of the article above it. "
                "Start each article with a line ID|t|title, and keep its abstract on one line.",
                location,
            )
        elif _RELATION.fullmatch(line.strip()):
            options.report.note("skipped", "PubTator relation", location)
        else:
            article.claims.append(_claim(line.strip(), location, options))
    if article:
        yield article.to_record(options)


def _claim(line: str, location: Location, options: ReadOptions) -> Claim:
    if match := _MENTION.fullmatch(line):
        start, end, rest = int(match[1]), int(match[2]), match[3]
        if "\t" in rest:
            quote, *fields = rest.split("\t")
        else:
            # With spaces for tabs, only the offsets tell where the quote ends.
            rest = rest.lstrip()
            quote, fields = rest[: end - start], rest[end - start :].split()
        if fields:
            if any(fields[1:]):
                options.report.note("skipped", "concept id of a mention", location, fields[1])
            return Claim(((start, end),), fields[0].strip(), location, quote)
    raise InputError(
        f"{shorten(line)!r} is not a mention. Write the article's id, the start, the end, "
        "the text and the label, with tabs between them.",
        location,
    )
