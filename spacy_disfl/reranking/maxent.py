"""The maximum-entropy reranker of Charniak and Johnson (2005)."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from scipy.optimize import minimize

from spacy_disfl.reranking.linear import Measure, Reranker, best_on, settings_for
from spacy_disfl.reranking.lists import Quality
from spacy_disfl.reranking.sparse import FeatureLists, squares

DEFAULTS = {"penalty": 10.0, "iterations": 60, "min_lists": 5}
PENALTIES = (100.0, 30.0, 10.0, 3.0, 1.0)


def loss(
    parameters: np.ndarray, lists: FeatureLists, best: np.ndarray, penalty: float
) -> tuple[float, np.ndarray]:
    """Minus the log of the probability of each list's `best` rows, penalised; and the gradient.

    `parameters` is the weight of the log-probability, then those of the features. The first is
    drawn towards 1, so that with little to learn from, the reranker keeps the lists' order.
    """
    single = lists.matrix.dtype  # A vector in double precision would have the matrix copied.
    scores = parameters[0] * lists.logprobs + lists.matrix @ parameters[1:].astype(single)
    among_all = lists.log_softmax(scores)
    among_best = lists.log_softmax(np.where(best, scores, -np.inf))
    winners = lists.highest(among_best)
    errors = np.exp(among_all) - np.exp(among_best)
    gradient = np.append(errors @ lists.logprobs, errors.astype(single) @ lists.matrix)
    drift = np.append(parameters[0] - 1, parameters[1:])
    value = (among_best[winners] - among_all[winners]).sum() + penalty * drift @ drift
    return float(value), gradient + 2 * penalty * drift


def train(
    lists: FeatureLists, quality: Quality, *, start: Reranker | None = None, **given: Any
) -> Reranker:
    """Fit the weights by L-BFGS, from those of `start` if there is one.

    Settings: the `penalty` on squared weights; the most `iterations`; and `min_lists`, in how
    many lists a feature must occur.
    """
    settings = settings_for(DEFAULTS, start, given)
    return _fit(*_prepare(lists, quality, settings["min_lists"]), start, settings)


def tune(
    lists: FeatureLists,
    quality: Quality,
    dev: FeatureLists,
    measure: Measure,
    penalties: Sequence[float] = PENALTIES,
    **given: Any,
) -> Reranker:
    """The reranker with the penalty that does best on `dev`."""
    settings = settings_for(DEFAULTS, None, given)
    lists, best = _prepare(lists, quality, settings["min_lists"])

    def path() -> Iterator[Reranker]:
        reranker = None
        for penalty in penalties:
            reranker = _fit(lists, best, reranker, settings | {"penalty": penalty})
            yield reranker

    return best_on(dev, measure, path())


def _prepare(
    lists: FeatureLists, quality: Quality, min_lists: int
) -> tuple[FeatureLists, np.ndarray]:
    accuracy = lists.flatten(quality)
    return lists.common(min_lists), accuracy == lists.spread(accuracy[lists.highest(accuracy)])


def _fit(
    lists: FeatureLists, best: np.ndarray, start: Reranker | None, settings: dict[str, Any]
) -> Reranker:
    if start:
        parameters = np.append(start.scale, start.weights_for(lists))
    else:
        parameters = np.append(1.0, np.zeros(len(lists.keys)))
    # L-BFGS needs far fewer steps when the loss curves about as much along every axis.
    steps = 1 / np.sqrt(_curvature(lists) + 2 * settings["penalty"] + 1e-6)

    def scaled(point: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = loss(point * steps, lists, best, settings["penalty"])
        return value, gradient * steps

    options = {"maxiter": settings["iterations"], "ftol": 1e-5}
    found = minimize(scaled, parameters / steps, jac=True, method="L-BFGS-B", options=options)
    parameters = found.x * steps
    return Reranker(float(parameters[0]), lists.keys, parameters[1:].astype(np.float32), settings)


def _curvature(lists: FeatureLists) -> np.ndarray:
    """Roughly the Hessian's diagonal, under the lists' own probabilities."""
    chances = np.exp(lists.log_softmax(lists.logprobs))
    gaps = lists.logprobs - lists.spread(lists.logprobs[lists.starts])
    return np.append(chances @ gaps**2, chances.astype(np.float32) @ squares(lists.matrix))
