"""Every tree over a sentence, each derived in one way, from the scores of its labelled spans.

A span has three nodes. BARE is its children, or a word under its part of speech. CHILD is one
subtree: a phrase, or a word. RUN is one or more subtrees. Only the left of a split may be a
RUN, so a phrase's children are always gathered from left to right.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from spacy_disfl.parsing.kbest import NONE, Floats, Forest, Ints

_BARE, _CHILD, _RUN = range(3)


def forest_of(tags: NDArray[np.int64], odds: NDArray[np.float32]) -> Forest:
    """`odds` is (spans, labels), with spans as in `nn.spans.spans_of` and 0 for label 0.

    The forest's chains are the labels, of which the first is empty, then the root, then the tags.
    """
    first, (left, right, chain), score = _edges(tags, odds)
    return Forest(first, left, right, score, chain)


@njit(cache=True, inline="always")
def _node(n_words: int, start: int, end: int) -> int:
    """The first of a span's nodes. Spans go by end, and then from short to long."""
    return n_words + 3 * (end * (end + 1) // 2 - 1 - start)


@njit(cache=True, nogil=True)
def _edges(tags: NDArray[np.int64], odds: NDArray[np.float32]) -> tuple[Ints, Ints, Floats]:
    n, (n_spans, n_labels) = len(tags), odds.shape
    n_edges = (n + 1) * n * (n - 1) // 6 + n_spans * (n_labels + 1) + n + 1
    first = np.zeros(n + 3 * n_spans + 2, np.int32)
    links = np.zeros((3, n_edges), np.int32)
    left, right, chain = links[0], links[1], links[2]
    right[:] = NONE
    score = np.zeros(n_edges)
    edge = 0
    for end in range(1, n + 1):
        for start in range(end - 1, -1, -1):
            node, is_word = _node(n, start, end), end - start == 1
            first[node + _BARE] = edge
            if is_word:
                left[edge], chain[edge] = start, n_labels + 1 + tags[start]
                edge += 1
            for split in range(start + 1, end):
                left[edge] = _node(n, start, split) + _RUN
                right[edge] = _node(n, split, end) + _CHILD
                edge += 1
            first[node + _CHILD] = edge
            scores = odds[end * (end - 1) // 2 + start]
            for label in range(0 if is_word else 1, n_labels):
                left[edge], chain[edge], score[edge] = node + _BARE, label, scores[label]
                edge += 1
            first[node + _RUN] = edge
            for kind in range(_CHILD if is_word else _BARE, _RUN):
                left[edge] = node + kind
                edge += 1
    left[edge], chain[edge] = _node(n, 0, n) + _RUN, n_labels
    first[-2], first[-1] = edge, edge + 1
    return first, links, score
