"""What a model's outputs mean: their loss against gold, and their decoding into tags.

A word has a logit for each tag and, should it be in a reparandum, for each length of repair.
"""

from collections.abc import Sequence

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
    logits: Floats, probabilities: Floats, threshold: float
) -> tuple[list[str], list[int | None]]:
    """One passage's tags and repair lengths.

    A repair is accepted or refused whole, on the mean probability of its reparandum. Refusing
    it leaves its editing terms untagged too, so that no level removes half a correction.
    """
    doubt = 1 - probabilities[:, _O]
    tags = [FLUENT] * len(logits)
    repairs: list[int | None] = [None] * len(logits)
    best = probabilities[:, 1:].argmax(axis=1) + 1
    # Next to a marker or a filler, the chance of being one is no evidence for a reparandum.
    sure = np.where(best == _R, doubt - probabilities[:, _D], doubt)
    candidates = np.flatnonzero(sure > min(threshold, 0.5)).tolist()
    runs: list[list[int]] = []
    for i in candidates:
        if runs and runs[-1][-1] == i - 1 and best[runs[-1][0]] == _R:
            runs[-1].append(i)
        else:
            runs.append([i])
    for run in runs:
        abandoned = [i for i in run if best[i] == _R]
        accepted = bool(abandoned) and sure[abandoned].mean() >= threshold
        for i in run:
            tag = best[i]
            if accepted:
                # A marker between a reparandum and its repair is an editing term.
                tags[i] = TAGS[_E if tag == _D else tag]
            elif sure[i] >= threshold and (tag == _F or not abandoned):
                tags[i] = TAGS[tag]
        if accepted:
            length = int(softmax(logits[abandoned, len(TAGS) :]).sum(axis=0).argmax())
            for i in abandoned:
                repairs[i] = length
    return tags, repairs
