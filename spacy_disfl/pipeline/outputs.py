"""What a model's outputs mean: their loss against gold, and their decoding into tags.

A word has a logit for each tag and, should it be in a reparandum, for each length of repair.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import accumulate, groupby

import numpy as np
from numpy.typing import NDArray

from spacy_disfl.scheme import DISCOURSE, EDIT, FILLER, FLUENT, REPARANDUM, TAGS

Floats = NDArray[np.float32]

MAX_REPAIR = 10
N_OUTPUTS = len(TAGS) + MAX_REPAIR + 1
_REPAIR_LOSS_WEIGHT = 0.2
_NEAR = 100  # words
_O, _F, _R, _E, _D = map(TAGS.index, (FLUENT, FILLER, REPARANDUM, EDIT, DISCOURSE))


def softmax(logits: Floats) -> Floats:
    exp = np.exp(logits - logits.max(axis=1, keepdims=True))
    exp /= exp.sum(axis=1, keepdims=True)
    return exp


def tag_probabilities(logits: Floats, temperature: float = 1.0) -> Floats:
    return softmax(logits[:, : len(TAGS)] / np.float32(temperature))


def loss(
    logits: Floats, tags: Sequence[str], repairs: Sequence[int | None]
) -> tuple[float, Floats]:
    """The mean cross-entropy a word, and its gradient."""
    gradient = np.zeros_like(logits)
    lengths = {i: min(length, MAX_REPAIR) for i, length in enumerate(repairs) if length is not None}
    total = 0.0
    for columns, gold, weight in (
        (slice(len(TAGS)), dict(enumerate(map(TAGS.index, tags))), 1.0),
        (slice(len(TAGS), None), lengths, _REPAIR_LOSS_WEIGHT),
    ):
        rows, right = list(gold), (np.arange(len(gold)), np.fromiter(gold.values(), int))
        probabilities = softmax(logits[rows, columns])
        total -= weight * float(np.log(probabilities[right] + 1e-12).sum())
        probabilities[right] -= 1
        gradient[rows, columns] = weight * probabilities
    return total / len(logits), gradient / np.float32(len(logits))


def decode(
    logits: Floats,
    probabilities: Floats,
    threshold: float,
    bars: Mapping[int, float],
    fragments: Container[int] = (),
) -> tuple[list[str], list[int | None]]:
    """The tags and repair lengths of several passages.

    A repair is accepted or refused whole, on the mean probability of its reparandum. Refusing
    it leaves its editing terms untagged too, so that no level removes half a correction.

    It also needs a sign of hesitation nearby or in itself: a filler, an abandoned word among the
    rows `fragments`, or any word of a repair that reaches the passage's bar. `bars` maps each
    passage's first row to that.
    """
    threshold = float(np.float32(threshold))  # as exact as the probabilities
    doubt = 1 - probabilities[:, _O]
    likeliest = probabilities[:, 1:].argmax(axis=1) + 1
    # Next to a marker or a filler, the chance of being one is no evidence for a reparandum.
    evidence = np.where(likeliest == _R, doubt - probabilities[:, _D], doubt)
    best, sure = likeliest.tolist(), evidence.tolist()
    tags = [FLUENT] * len(logits)
    reparanda = []
    starts = sorted(bars)
    suspects = np.flatnonzero(evidence > min(threshold, 0.5)).tolist()
    for start, rows in groupby(suspects, lambda i: starts[bisect_right(starts, i) - 1]):
        runs, bar = _runs(rows, best), float(np.float32(bars[start]))
        signs = [
            i
            for run in runs
            for i in run
            if (best[i] == _F or best[run[0]] == _R)
            and sure[i] >= (threshold if best[i] == _F or i in fragments else bar)
        ]
        for run in runs:
            abandoned = [i for i in run if best[i] == _R]
            accepted = (
                abandoned
                and sum(sure[i] for i in abandoned) >= threshold * len(abandoned)
                and bisect_left(signs, run[0] - _NEAR) < bisect_right(signs, run[-1] + _NEAR)
            )
            for i in run:
                tag = best[i]
                if accepted:
                    # A marker between a reparandum and its repair is an editing term.
                    tags[i] = TAGS[_E if tag == _D else tag]
                elif sure[i] >= threshold and (tag == _F or not abandoned):
                    tags[i] = TAGS[tag]
            if accepted:
                reparanda.append(abandoned)
    return tags, _repair_lengths(logits, reparanda)


def _runs(suspects: Iterable[int], best: Sequence[int]) -> list[list[int]]:
    """A reparandum takes in the suspect words that follow it. Any other word is on its own."""
    runs: list[list[int]] = []
    for i in suspects:
        if runs and runs[-1][-1] == i - 1 and best[runs[-1][0]] == _R:
            runs[-1].append(i)
        else:
            runs.append([i])
    return runs


def _repair_lengths(logits: Floats, reparanda: list[list[int]]) -> list[int | None]:
    """The words of each reparandum vote on the length of its repair."""
    repairs: list[int | None] = [None] * len(logits)
    if reparanda:
        votes = softmax(logits[[i for words in reparanda for i in words], len(TAGS) :])
        totals = np.add.reduceat(votes, list(accumulate(map(len, reparanda[:-1]), initial=0)))
        for words, length in zip(reparanda, totals.argmax(axis=1).tolist(), strict=True):
            for i in words:
                repairs[i] = length
    return repairs
