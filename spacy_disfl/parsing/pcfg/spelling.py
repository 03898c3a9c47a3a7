"""A word's part of speech, guessed from its spelling by logistic regression.

The clues are the same in every language. The treebank decides whether endings count, as in
English, or each character and the length, as in Chinese.
"""

import unicodedata
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from scipy.special import softmax

from spacy_disfl.parsing.kbest import Floats, Ints

_EPOCHS = 4
_RATE = 0.2
_DAMPING = 0.1


def clues(word: str) -> list[str]:
    kinds = ("Nd" if char.isnumeric() else unicodedata.category(char) for char in word)
    length = min(len(word), 6)
    first: dict[str, int] = {}
    return [
        "shape " + "".join(kind for kind, _ in groupby(kinds)),
        # Lengths, and patterns of doubling such as Mandarin's AABB
        f"pattern {length} {[first.setdefault(char, len(first)) for char in word[:4]]}",
        f"first {length} {word[:1]}",
        f"last {length} {word[-1:]}",
        *(f"prefix {word[:n]}" for n in range(1, min(len(word), 3) + 1)),
        *(f"suffix {word[-n:]}" for n in range(1, min(len(word), 4) + 1)),
        *(f"has {char}" for char in dict.fromkeys(word[:4])),
    ]


class Speller:
    def __init__(self, words: Sequence[str], tag_counts: Floats) -> None:
        """Learn from word types, not tokens: a new word is like a rare one."""
        self._columns: dict[str, int] = {}
        matrix = self._matrix(words, grow=True)
        targets = tag_counts / tag_counts.sum(axis=1, keepdims=True)
        order = np.random.default_rng(0).permutation(len(words))
        self._weights = np.zeros((len(self._columns), targets.shape[1]))
        _fit(self._weights, matrix.indptr, matrix.indices, targets, np.tile(order, _EPOCHS))

    def guess(self, words: Sequence[str]) -> Floats:
        """(words, tags) of probabilities."""
        return softmax(self._matrix(words, grow=False) @ self._weights, axis=1)

    def _matrix(self, words: Sequence[str], *, grow: bool) -> csr_array:
        known = self._columns
        first, columns = [0], []
        for word in words:
            found = (clue for clue in clues(word) if grow or clue in known)
            columns += [known.setdefault(clue, len(known)) for clue in found]
            first.append(len(columns))
        parts = np.ones(len(columns)), np.array(columns, np.int32), np.array(first, np.int32)
        return csr_array(parts, shape=(len(words), len(known)))


@njit(cache=True, fastmath=True, error_model="numpy")
def _fit(weights: Floats, first: Ints, columns: Ints, targets: Floats, order: np.ndarray) -> None:
    """AdaGrad on the cross-entropy. Stopping after a few epochs is what regularises it."""
    n_tags = targets.shape[1]
    squares, error = np.zeros(weights.shape), np.zeros(n_tags)
    for word in order:
        total = 0.0
        for tag in range(n_tags):
            score = 0.0
            for at in range(first[word], first[word + 1]):
                score += weights[columns[at], tag]
            error[tag] = np.exp(score)
            total += error[tag]
        for tag in range(n_tags):
            error[tag] = error[tag] / total - targets[word, tag]
        for at in range(first[word], first[word + 1]):
            clue = columns[at]
            for tag in range(n_tags):
                squares[clue, tag] += error[tag] ** 2
                weights[clue, tag] -= _RATE * error[tag] / np.sqrt(_DAMPING + squares[clue, tag])
