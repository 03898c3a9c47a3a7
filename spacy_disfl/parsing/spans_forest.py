"""The trees over a sentence's likeliest phrases, each derived in one way.

An item is a word or a phrase. A run is the children of some parent so far, known by where the
parent starts, by its label and by its last child. Items and runs are the forest's nodes.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from spacy_disfl.parsing.kbest import NONE, Floats, Forest, Ints

Longs = NDArray[np.int64]
Moves = NDArray[np.float32]

EDGE = 0  # the symbol before a first child and after a last one


class Items(NamedTuple):
    """Ordered so that each follows those that it could hold, with the root last."""

    start: Longs
    end: Longs
    chain: Longs
    inner: Longs  # its symbol as a parent; NONE for a word
    outer: Longs  # its symbol as a child
    score: Floats


def forest_of(items: Items, moves: Moves) -> Forest:
    """`moves[parent, before, child]` scores a child. Chain 0 must be empty."""
    phrases = np.flatnonzero(items.inner != NONE)
    keys = items.start[phrases] * len(moves) + items.inner[phrases]
    distinct, numbers = np.unique(keys, return_inverse=True)
    parent_of = np.full(len(items.start), NONE)
    parent_of[phrases] = numbers
    reach = np.zeros(len(distinct), np.int64)
    np.maximum.at(reach, numbers, items.end[phrases])
    parents = np.stack([*np.divmod(distinct, len(moves)), reach], 1)
    ending = np.searchsorted(items.end, np.arange(items.end[-1] + 2))
    most = (len(parents) + 1) * (np.diff(ending)[items.start] + 1).sum()
    most += np.diff(ending)[items.end].sum()
    first, (left, right, chain), score = _edges(items, parent_of, parents, ending, moves, most)
    return Forest(first, left[: len(score)], right[: len(score)], score, chain[: len(score)])


@njit(cache=True, nogil=True)
def _edges(
    items: Items, parent_of: Longs, parents: Longs, ending: Longs, moves: Moves, most: int
) -> tuple[Ints, Ints, Floats]:
    """A parent is a start, a symbol and its furthest end. There are at most `most` edges.

    Items `ending[i] .. ending[i + 1] - 1` end at `i`.
    """
    start, end, chains, inner, outer, scores = items
    n_items, n_words = len(start), end[-1]
    first = np.zeros(n_words + n_items * (len(parents) + 1) + 1, np.int32)
    links, score = np.empty((3, most), np.int32), np.empty(most)
    left, right, chain = links[0], links[1], links[2]
    runs = np.full((len(parents), n_items), NONE, np.int32)
    node, edge = n_words, 0
    for item in range(n_items):
        is_root = item == n_items - 1
        if inner[item] == NONE:
            left[edge], right[edge], chain[edge], score[edge] = start[item], NONE, chains[item], 0
            edge += 1
        else:
            for last in range(ending[end[item]], item):
                # A phrase over just one other is part of that one's chain.
                if start[last] > start[item] or inner[last] == NONE or is_root:
                    left[edge], right[edge] = runs[parent_of[item], last], NONE
                    chain[edge] = chains[item]
                    score[edge] = scores[item] + moves[inner[item], outer[last], EDGE]
                    edge += 1
        whole = node
        node += 1
        first[node] = edge
        for parent in range(0 if is_root else len(parents)):
            opening, symbol, reach = parents[parent, 0], parents[parent, 1], parents[parent, 2]
            if opening > start[item] or reach < end[item]:
                continue
            if opening == start[item]:
                left[edge], right[edge], chain[edge] = whole, NONE, 0
                score[edge] = moves[symbol, EDGE, outer[item]]
                edge += 1
            for before in range(ending[start[item]], ending[start[item] + 1]):
                if runs[parent, before] != NONE:
                    left[edge], right[edge], chain[edge] = runs[parent, before], whole, 0
                    score[edge] = moves[symbol, outer[before], outer[item]]
                    edge += 1
            runs[parent, item] = node
            node += 1
            first[node] = edge
    return first[: node + 1], links, score[:edge]
