"""What a model's outputs mean: their loss against gold, and their decoding into tags.

A word has a logit for each tag and, should it be in a reparandum, for each length of repair.
"""

from collections.abc import Container, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from spacy_disfl.scheme import DISCOURSE, EDIT, FILLER, FLUENT, REPARANDUM, TAGS

Floats = NDArray[np.float32]

MAX_REPAIR = 10
N_OUTPUTS = len(TAGS) + MAX_REPAIR + 1
_REPAIR_LOSS_WEIGHT = 0.2
_O, _F, _R, _E, _D = map(TAGS.index, (FLUENT, FILLER, REPARANDUM, EDIT, DISCOURSE))


def softmax(logits: Floats) -> Floats:
    exp = np.exp(logits - logits.max(axis=1, keepdims=True))
    return exp / exp.sum(axis=1, keepdims=True)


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
    logits: Floats, probabilities: Floats, threshold: float, starts: Container[int] = ()
) -> tuple[list[str], list[int | None]]:
    """The tags and repair lengths of a passage, or of several that begin at the rows `starts`.

    A repair is accepted or refused whole, on the mean probability of its reparandum. Refusing
    it leaves its editing terms untagged too, so that no level removes half a correction.
    """
    threshold = float(np.float32(threshold))  # as exact as the probabilities
    doubt = 1 - probabilities[:, _O]
    likeliest = probabilities[:, 1:].argmax(axis=1) + 1
    # Next to a marker or a filler, the chance of being one is no evidence for a reparandum.
    evidence = np.where(likeliest == _R, doubt - probabilities[:, _D], doubt)
    best, sure = likeliest.tolist(), evidence.tolist()
    runs: list[list[int]] = []
    for i in np.flatnonzero(evidence > min(threshold, 0.5)).tolist():
        if runs and runs[-1][-1] == i - 1 and best[runs[-1][0]] == _R and i not in starts:
            runs[-1].append(i)
        else:
            runs.append([i])
    tags = [FLUENT] * len(logits)
    reparanda = []
    for run in runs:
        abandoned = [i for i in run if best[i] == _R]
        accepted = abandoned and sum(sure[i] for i in abandoned) >= threshold * len(abandoned)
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
