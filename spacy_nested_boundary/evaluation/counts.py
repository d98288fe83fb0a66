"""Precision, recall and F1, and the counts behind them."""

from dataclasses import asdict, dataclass


@dataclass
class Counts:
    """The mentions of one group.

    `found` counts the group's gold mentions that were predicted, and `correct` its predictions
    that are gold. They differ only where a mention's group depends on the mentions around it.
    """

    gold: int = 0
    predicted: int = 0
    found: int = 0
    correct: int = 0

    def to_json(self) -> dict[str, float]:
        precision = self.correct / self.predicted if self.predicted else 0.0
        recall = self.found / self.gold if self.gold else 0.0
        f1 = 2 * precision * recall / (precision + recall) if precision + recall else 0.0
        return {"p": precision, "r": recall, "f": f1, **asdict(self)}
