"""Exports of whole projects, which hold a document once for each annotator."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import PurePath

from ..errors import InputError
from ..records import Record
from .checks.annotators import choose_mentions
from .io.source import Source
from .options import ReadOptions
from .sentences import DOCUMENT_KEY

ReadFile = Callable[[Source], Iterator[Record]]

_VERSION = re.compile(r"(?P<root>(?:.*/)?)(?P<stage>annotation|curation)/(?P<document>[^/]+)/[^/]+")
_OWN_FILE = re.compile(r"exportedproject\d*\.json|(INITIAL_CAS|CURATION_USER)\.\w+")
_PROJECT_PART = re.compile(
    r"exportedproject|(annotation|curation|source|log|kb|guideline|META-INF)(_ser)?/"
)


def split_off_inception(
    sources: list[Source], options: ReadOptions
) -> tuple[dict[str, list[Source]], list[Source]]:
    """The files to read for each document of INCEpTION projects, and the files outside them."""
    roots = set()
    for source in sources:
        name = PurePath(source.key).name
        if source.is_one_of_many and _OWN_FILE.fullmatch(name):
            version = _VERSION.fullmatch(source.key)
            roots.add(version["root"] if version else source.key.removesuffix(name))
    stages: dict[str, dict[str, list[Source]]] = defaultdict(lambda: defaultdict(list))
    originals, others = {}, []
    for source in sources:
        root = next((root for root in roots if source.key.startswith(root)), None)
        version = _VERSION.fullmatch(source.key)
        if root is None or not _PROJECT_PART.match(source.key, len(root)):
            others.append(source)
        elif version and PurePath(source.key).stem != "INITIAL_CAS":
            stages[root + version["document"]][version["stage"]].append(source)
        elif source.key.startswith(f"{root}source/"):
            originals[root + PurePath(source.key).name] = source
    if roots and not stages:
        raise InputError(
            "this INCEpTION project holds no annotations in a form that can be read. Export it "
            "again, with WebAnno TSV 3 or UIMA CAS XMI as the additional format.",
            sources[0].at(),
        )
    for name in sorted(originals.keys() - stages.keys()):
        options.report.note("skipped", "document that nobody annotated", originals[name].at())
    documents = {}
    for name, files in stages.items():
        is_curated = files["curation"] and not (options.annotator and files["annotation"])
        documents[name] = files["curation" if is_curated else "annotation"]
        for source in files["annotation" if is_curated else "curation"]:
            reason = (
                "annotator's version of a curated document" if is_curated else "curated version"
            )
            options.report.note("skipped", f"{reason} (see --annotator)", source.at())
    return documents, others


def read_inception_document(
    name: str, files: Sequence[Source], read: ReadFile, options: ReadOptions
) -> Iterator[Record]:
    versions = {PurePath(source.key).stem: list(read(source)) for source in files}
    if len({tuple(record.text for record in records) for records in versions.values()}) > 1:
        raise InputError(
            f"the annotators' copies of {name} differ in their text. Export the project again.",
            files[0].at(),
        )
    # Opening a document is enough to get a copy of it.
    has_worked = {n: any(r.mentions for r in records) for n, records in versions.items()}
    for copies in zip(*versions.values(), strict=True):
        record = copies[0]
        if len(versions[next(iter(versions))]) == 1:
            record.id = name
            record.meta.pop(DOCUMENT_KEY, None)
        else:
            record.meta[DOCUMENT_KEY] = name
        yield _merge(dict(zip(versions, copies, strict=True)), has_worked, options)


def read_doccano_members(
    files: Sequence[Source], read: ReadFile, options: ReadOptions
) -> Iterator[Record]:
    """doccano writes each member's file with every text, whether that member saw it or not."""
    texts: dict[object, dict[str, Record]] = defaultdict(dict)
    for source in files:
        repeats: Counter[object] = Counter()
        for record in read(source):
            key = object() if record.id is None else (record.id, record.text)
            repeats[key] += 1
            texts[key, repeats[key]][PurePath(source.key).stem] = record
    for copies in texts.values():
        if len(copies) == 1:
            yield from copies.values()
        else:
            yield _merge(copies, {name: bool(r.mentions) for name, r in copies.items()}, options)


def _merge(copies: dict[str, Record], has_worked: dict[str, bool], options: ReadOptions) -> Record:
    versions = {name: r.mentions for name, r in copies.items() if r.mentions is not None}
    if any(has_worked.values()):
        versions = {name: mentions for name, mentions in versions.items() if has_worked[name]}
    elif len(versions) < len(copies):
        versions = {}
    elif options.annotator not in versions:
        versions = dict(list(versions.items())[:1])
    return choose_mentions(copies[next(iter(versions or copies))], versions, options)
