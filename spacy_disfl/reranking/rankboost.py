"""RankBoost (Collins and Koo 2005), with the update-once rule of Huang, Harper and Wang (2007).

A pair is a list's most accurate candidate and a worse one. The loss is the sum over pairs of
their difference in accuracy times exp(-margin), and each pair's share of it is its `term`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numba
import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csc_array, csr_array

from spacy_disfl.reranking.linear import Measure, Reranker, best_on, settings_for
from spacy_disfl.reranking.lists import Quality
from spacy_disfl.reranking.sparse import FeatureLists

DEFAULTS = {"smoothing": 0.0025, "rounds": 5000, "min_lists": 5}
SMOOTHINGS = (0.01, 0.0025, 0.0005)
ROUNDS = (0, 10, 30, 100, 300, 1000, 2000, 5000, 10000, 20000)
SCALES = (0.001, 10.0)


@dataclass(frozen=True)
class Pairs:
    """The pairs after the first step, in which all but the binary features get their weights."""

    by_pair: csr_array  # (pairs, binary features): 1 if only the better has it, -1 if the worse
    by_feature: csc_array  # the same
    keys: np.ndarray
    terms: np.ndarray
    base: Reranker


def train(
    lists: FeatureLists, quality: Quality, *, start: Reranker | None = None, **given: Any
) -> Reranker:
    """Boost from zero weights. Only the settings of `start` are kept, as the search is greedy.

    Settings: `smoothing`, the papers' epsilon; `rounds`, each of which weighs one more feature;
    and `min_lists`, in how many lists a feature must occur.
    """
    settings = settings_for(DEFAULTS, start, given)
    pairs = _pairs(lists, quality, settings["min_lists"])
    return next(_stages(pairs, settings, [settings["rounds"]]))


def tune(
    lists: FeatureLists,
    quality: Quality,
    dev: FeatureLists,
    measure: Measure,
    smoothings: Sequence[float] = SMOOTHINGS,
    stops: Sequence[int] = ROUNDS,
    **given: Any,
) -> Reranker:
    """The reranker with the smoothing and the number of rounds that do best on `dev`."""
    settings = settings_for(DEFAULTS, None, given)
    pairs = _pairs(lists, quality, settings["min_lists"])
    runs = (_stages(pairs, settings | {"smoothing": value}, stops) for value in smoothings)
    return best_on(dev, measure, (reranker for run in runs for reranker in run))


def _pairs(lists: FeatureLists, quality: Quality, min_lists: int) -> Pairs:
    accuracy = lists.flatten(quality)
    lists = lists.common(min_lists)
    best = lists.spread(lists.highest(accuracy))
    worse = np.flatnonzero(accuracy < accuracy[best])
    better = best[worse]
    matrix = lists.matrix[better] - lists.matrix[worse]
    is_real = np.zeros(len(lists.keys), bool)
    is_real[matrix.indices[np.abs(matrix.data) != 1]] = True
    scale, weights, terms = _first_step(
        lists.logprobs[better] - lists.logprobs[worse],
        matrix[:, np.flatnonzero(is_real)].astype(np.float64),
        accuracy[better] - accuracy[worse],
    )
    binary = matrix[:, np.flatnonzero(~is_real)].astype(np.int8, copy=False)
    base = Reranker(scale, lists.keys[is_real], weights, {})
    return Pairs(binary, binary.tocsc(), lists.keys[~is_real], terms, base)


def _first_step(
    gaps: np.ndarray, reals: csr_array, stakes: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The weights of the log-probability and of the real-valued features, and the pairs' terms."""
    if not len(stakes):
        return 1.0, np.zeros(reals.shape[1]), stakes

    def log_loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        exponents = -point[0] * gaps - reals @ point[1:]
        terms = stakes * np.exp(exponents - exponents.max())
        shares = terms / terms.sum()
        # A slight penalty keeps a feature that is never wrong from an infinite weight.
        value = np.log(terms.sum()) + exponents.max() + 1e-3 * point[1:] @ point[1:]
        return value, np.append(-shares @ gaps, 2e-3 * point[1:] - shares @ reals)

    bounds = [SCALES, *[(None, None)] * reals.shape[1]]
    start = np.append(SCALES[0], np.zeros(reals.shape[1]))
    point = minimize(log_loss, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return float(point[0]), point[1:], stakes * np.exp(-point[0] * gaps - reals @ point[1:])


def _stages(pairs: Pairs, settings: dict[str, Any], stops: Sequence[int]) -> Iterator[Reranker]:
    """The reranker as it stands after each of the ascending `stops`."""
    keys, weights = list(pairs.base.keys), list(pairs.base.weights)
    picks = _boost(pairs, settings["smoothing"])
    done = 0
    for stop in stops:
        for _, (feature, weight) in zip(range(done, stop), picks, strict=False):
            keys.append(pairs.keys[feature])
            weights.append(weight)
        done = stop
        yield Reranker(
            pairs.base.scale,
            np.array(keys, pairs.keys.dtype),
            np.array(weights, np.float32),
            settings | {"rounds": stop},
        )


def _boost(pairs: Pairs, smoothing: float) -> Iterator[tuple[int, float]]:
    """Each round's feature and its weight, for as long as any feature lowers the loss."""
    rows, columns = pairs.by_pair, pairs.by_feature
    terms = pairs.terms.copy()
    total = terms.sum()
    # Feature k has W+ at 2k and W- at 2k + 1.
    slots = 2 * rows.indices.view(np.uint32) + (rows.data < 0)
    sums = np.zeros(2 * len(pairs.keys))
    gains = np.zeros(len(pairs.keys), np.float32)  # -1 once a feature has had its update
    stale = np.zeros(len(pairs.keys), bool)

    def add(changed: np.ndarray, changes: np.ndarray) -> None:
        _scatter(rows.indptr, slots, changed, changes, sums, stale)
        features = np.flatnonzero(stale)
        stale[features] = False
        features = features[gains[features] >= 0]
        roots = np.sqrt(np.abs(sums.reshape(-1, 2).take(features, axis=0)))
        gains[features] = np.abs(roots[:, 0] - roots[:, 1])

    add(np.arange(len(terms), dtype=columns.indices.dtype), terms)
    while len(gains) and gains[feature := int(gains.argmax())] > 0:
        gains[feature] = -1
        helps, harms = np.abs(sums[2 * feature : 2 * feature + 2]) + smoothing * total + 1e-12
        weight = 0.5 * np.log(helps / harms)
        yield feature, weight
        column = slice(columns.indptr[feature], columns.indptr[feature + 1])
        changed = columns.indices[column]
        changes = terms[changed] * np.expm1(-weight * columns.data[column])
        terms[changed] += changes
        total += changes.sum()
        add(changed, changes)


@numba.njit(cache=True)
def _scatter(
    starts: np.ndarray,
    slots: np.ndarray,
    changed: np.ndarray,
    changes: np.ndarray,
    sums: np.ndarray,
    stale: np.ndarray,
) -> None:
    """Add the change in each pair's term to the sums of all its features."""
    for place in range(len(changed)):
        pair, change = changed[place], changes[place]
        for slot in slots[starts[pair] : starts[pair + 1]]:
            sums[slot] += change
            stale[slot >> 1] = True
