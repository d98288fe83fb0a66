"""How far F1 would move on other documents of the same kind.

F1 is a ratio of sums over documents. So documents with equal counts are interchangeable, and a
resample is one draw of how many of each there are, whatever the size of the corpus.
"""

from collections.abc import Callable, Sequence

import numpy as np

from .pairing import Pair

RESAMPLES = 10_000
SIGNIFICANCE_LEVEL = 0.05
# With fewer documents than this, a bootstrap interval is far too narrow to be believed.
MIN_DOCUMENTS = 10
_BATCH = 100


def f1_interval(pairs: Sequence[Pair], seed: int) -> list[float] | None:
    """The 95% percentile bootstrap interval of F1, resampling documents."""
    return _bootstrap(_fractions(pairs), f1_of_sums, seed)


def compare(first: Sequence[Pair], second: Sequence[Pair], seed: int) -> dict[str, object]:
    """The first system's lead in F1 over the second, on the same documents."""
    fractions = np.hstack([_fractions(first), _fractions(second)])
    p_value = _permutation_p_value(fractions, seed)
    return {
        "f_difference": float(_lead(fractions.sum(axis=0))),
        "interval": _bootstrap(fractions, _lead, seed),
        "p_value": p_value,
        "significant": p_value < SIGNIFICANCE_LEVEL,
    }


def lead_interval(first: np.ndarray, second: np.ndarray, seed: int) -> list[float] | None:
    """The 95% interval of the first system's lead, from each side's `_fractions`."""
    return _bootstrap(np.hstack([first, second]), _lead, seed)


def _fractions(pairs: Sequence[Pair]) -> np.ndarray:
    """Each document's share of F1's numerator and denominator: (documents, 2)."""
    return np.array(
        [(2 * len(p.gold & p.predicted), len(p.gold) + len(p.predicted)) for p in pairs]
    )


def f1_of_sums(sums: np.ndarray) -> np.ndarray:
    return sums[..., 0] / np.maximum(sums[..., 1], 1)


def _lead(sums: np.ndarray) -> np.ndarray:
    return f1_of_sums(sums[..., :2]) - f1_of_sums(sums[..., 2:])


def _bootstrap(
    fractions: np.ndarray, statistic: Callable[[np.ndarray], np.ndarray], seed: int
) -> list[float] | None:
    documents = len(fractions)
    if documents < MIN_DOCUMENTS:
        return None
    rows, frequencies = np.unique(fractions, axis=0, return_counts=True)
    random = np.random.default_rng(seed)
    values = [
        statistic(random.multinomial(documents, frequencies / documents, size=_BATCH) @ rows)
        for _ in range(RESAMPLES // _BATCH)
    ]
    return np.quantile(values, [SIGNIFICANCE_LEVEL / 2, 1 - SIGNIFICANCE_LEVEL / 2]).tolist()


def _permutation_p_value(fractions: np.ndarray, seed: int) -> float:
    """Two-sided approximate randomisation: swap the systems' outputs on random documents."""
    rows, frequencies = np.unique(fractions, axis=0, return_counts=True)
    change_on_swap = np.roll(rows, 2, axis=1) - rows
    sums = fractions.sum(axis=0)
    # The margin lets equal leads count as equal despite rounding.
    observed = abs(_lead(sums)) - 1e-12
    random = np.random.default_rng(seed)
    as_large = 0
    for _ in range(RESAMPLES // _BATCH):
        swaps = random.binomial(frequencies, 0.5, size=(_BATCH, len(rows)))
        as_large += int((abs(_lead(sums + swaps @ change_on_swap)) >= observed).sum())
    return (as_large + 1) / (RESAMPLES + 1)
