"""The account of what a conversion read, changed and left out."""

from collections import Counter
from typing import Literal, NamedTuple

from ..errors import Location
from ..records import Record

Action = Literal["skipped", "trimmed", "merged", "changed", "assumed"]


class Case(NamedTuple):
    """One thing that was not carried over as it stood."""

    action: Action
    reason: str
    location: Location | None
    detail: str

    def __str__(self) -> str:
        place = "" if self.location is None else f"{self.location}: "
        detail = f": {self.detail}" if self.detail else ""
        return f"{place}{self.action} {self.reason}{detail}"


class Report:
    """Counts documents and mentions, and keeps each case of loss with its file and line."""

    def __init__(self) -> None:
        self.files: Counter[str] = Counter()
        self.documents = 0
        self.unannotated = 0
        self.labels: Counter[str] = Counter()
        self.renamed: set[str] = set()
        self.cases: list[Case] = []
        self.lost_mentions = 0

    def note(
        self, action: Action, reason: str, location: Location | None, detail: str = ""
    ) -> None:
        self.cases.append(Case(action, reason, location, detail))

    def lose_mention(self, reason: str, location: Location | None, detail: str = "") -> None:
        """Note a mention that is skipped though it was wanted."""
        self.lost_mentions += 1
        self.note("skipped", reason, location, detail)

    def count(self, record: Record) -> None:
        self.documents += 1
        self.unannotated += record.mentions is None
        for mention in record.mentions or ():
            self.labels[mention.label] += 1

    def case_summary(self) -> list[str]:
        """One line for each kind of case, with its count and its first place."""
        counts = Counter((case.action, case.reason) for case in self.cases)
        firsts = {(case.action, case.reason): case.location for case in reversed(self.cases)}
        return [
            f"{action} {count:,}: {reason}"
            + (f" (first at {firsts[action, reason]})" if firsts[action, reason] else "")
            for (action, reason), count in counts.most_common()
        ]

    def summary(self) -> str:
        lines = []
        if self.files:
            lines.append("Files: " + ", ".join(f"{n:,} {name}" for name, n in self.files.items()))
        unannotated = f" ({self.unannotated:,} unannotated)" if self.unannotated else ""
        lines.append(f"Documents: {self.documents:,}{unannotated}")
        lines.append(f"Mentions: {self.labels.total():,}")
        width = max(map(len, self.labels), default=0)
        lines += [f"  {label:<{width}}  {n:>7,}" for label, n in self.labels.most_common()]
        lines += self.case_summary() or ["Nothing was trimmed, merged or skipped."]
        return "\n".join(lines)

    def __str__(self) -> str:
        return self.summary()
