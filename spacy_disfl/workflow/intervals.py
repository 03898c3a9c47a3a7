"""F1 with bootstrap intervals."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from spacy_disfl.reranking.overlap import f1

RESAMPLES = 1000


class Estimate(NamedTuple):
    """In points of F1, with a 95% interval."""

    value: float
    low: float
    high: float


def estimate(tallies: np.ndarray, baseline: np.ndarray | None = None) -> Estimate:
    """F1, or its gain over `baseline`, from each sentence's matched, gold and guessed counts.

    Sentences are drawn with replacement, the same ones for both systems.
    """
    times = _draws(len(tallies))
    figures = 100 * (f1(times @ tallies) - (0 if baseline is None else f1(times @ baseline)))
    return Estimate(float(figures[0]), *np.percentile(figures[1:], [2.5, 97.5]).tolist())


@lru_cache(maxsize=2)
def _draws(count: int) -> np.ndarray:
    """(1 + RESAMPLES, count): how often each sentence is drawn. The first row is the set itself."""
    rng = np.random.default_rng(0)
    times = np.ones((1 + RESAMPLES, count))
    for row in times[1:]:
        row[:] = np.bincount(rng.integers(count, size=count), minlength=count)
    return times
