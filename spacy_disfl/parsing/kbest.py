"""The exact k best trees of a packed forest (Huang and Chiang 2005, algorithm 3)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from spacy_disfl.parsing.trees import Tree
from spacy_disfl.reranking.lists import Candidate, Sentence

Ints = NDArray[np.int32]
Floats = NDArray[np.float64]
_Item = int | np.int32

NONE = -1
_UNSEEN = -2
# An item is one derivation of a node: an edge, and an item for each of its tails. It also has
# the next best item of its node, and two links in the heap of that node's candidates.
_NODE, _EDGE, _LEFT, _RIGHT, _NEXT, _HEAP_A, _HEAP_B = range(7)


class Forest(NamedTuple):
    """A hypergraph in flat arrays, with one entry an edge in all but `first`.

    Nodes `0 .. len(words) - 1` are the words, and have no edges. Every other node comes after
    its edges' tails, and the root is last. Node `v` has edges `first[v] .. first[v + 1] - 1`.
    """

    first: Ints
    left: Ints  # the first tail
    right: Ints  # the second tail, or NONE. A word is only ever the sole tail.
    score: Floats  # adds up over a tree; -inf forbids the edge
    chain: Ints  # the labels that the edge puts over its tails, as an index into `chains`


def best_trees(
    forest: Forest, words: Sentence, chains: Sequence[Sequence[str]], k: int
) -> list[Candidate[Tree]]:
    """Up to `k` trees, best first, with scores normalised over the whole forest.

    A chain lists labels from the innermost out, so over a word it begins with the part of speech.
    An empty chain hands its tails' trees to the parent, which undoes binarisation.
    The trees differ as long as the forest derives each tree in one way only.
    """
    items, roots, logprobs = _search(*forest[:4], len(words), k)
    # Derivations share most of their parts, so each part is built once. Index NONE stays empty.
    built: list[tuple[Tree, ...]] = [()] * (len(words) + len(items) + 1)
    parts = zip(forest.chain[items[:, 0]].tolist(), *items[:, 1:].T.tolist(), strict=True)
    for index, (chain, left, right) in enumerate(parts, len(words)):
        labels = chains[chain]
        if left < len(words):
            trees: tuple[Tree, ...] = (Tree(labels[0], (), words[left]),)
            labels = labels[1:]
        else:
            trees = built[left] + built[right]
        for label in labels:
            trees = (tuple.__new__(Tree, (label, trees, "")),)  # twice as quick as Tree()
        built[index] = trees
    ranked = zip(roots.tolist(), logprobs.tolist(), strict=True)
    return [Candidate(built[root][0], min(logprob, 0.0)) for root, logprob in ranked]


@njit(cache=True, nogil=True)
def _search(
    first: Ints, left: Ints, right: Ints, score: Floats, n_words: int, k: int
) -> tuple[Ints, Ints, Floats]:
    """The parts of the k best derivations, their roots and their log-probabilities."""
    n_nodes = len(first) - 1
    log_total, most_parts = _measure(first, left, right, score, n_words)
    # One more derivation makes at most two candidates at each of its parts.
    count = n_words + len(score)
    items = np.full((count + 2 * k * most_parts, 7), NONE, np.int32)
    value = np.zeros(len(items) + 1)  # so that value[NONE] is 0
    best = np.full(n_nodes + 1, NONE, np.int32)
    for word in range(n_words):
        best[word] = word
    for node in range(n_words, n_nodes):
        for edge in range(first[node], first[node + 1]):
            item, a, b = n_words + edge, best[left[edge]], best[right[edge]]
            _set(items, item, node, edge, a, b)
            value[item] = score[edge] + value[a] + value[b]
            if a == NONE or (b == NONE and right[edge] != NONE):
                value[item] = -np.inf
            if value[item] > (-np.inf if best[node] == NONE else value[best[node]]):
                best[node] = item

    heaps = np.full(n_nodes, NONE, np.int32)
    stack = np.empty(most_parts + 1, np.int32)
    roots = np.empty(k, np.int32)
    found, root = 0, best[n_nodes - 1]
    while root != NONE:
        roots[found] = root
        found += 1
        if found == k:
            break
        stack[0], depth = root, 1
        while depth:  # find the item that follows the one on top of the stack
            item = stack[depth - 1]
            node, edge = items[item, _NODE], items[item, _EDGE]
            a, b = items[item, _LEFT], items[item, _RIGHT]
            # The left tail only moves on while the right is at its best: no pair comes twice.
            moves_left = b == best[right[edge]]
            if moves_left and items[a, _NEXT] == _UNSEEN:
                stack[depth], depth = a, depth + 1
                continue
            if b != NONE and items[b, _NEXT] == _UNSEEN:
                stack[depth], depth = b, depth + 1
                continue
            heap = heaps[node]
            if item == best[node]:
                for other in range(n_words + first[node], n_words + first[node + 1]):
                    if other != item and value[other] > -np.inf:
                        heap = _meld(items, value, heap, np.int32(other))
            for side in range(2):
                moved = b if side else a
                if moved != NONE and (side or moves_left) and items[moved, _NEXT] != NONE:
                    c, d = (a, items[b, _NEXT]) if side else (items[a, _NEXT], b)
                    _set(items, count, node, edge, c, d)
                    value[count] = score[edge] + value[c] + value[d]
                    heap = _meld(items, value, heap, np.int32(count))
                    count += 1
            items[item, _NEXT] = heap
            if heap != NONE:
                heaps[node] = _meld(items, value, items[heap, _HEAP_A], items[heap, _HEAP_B])
            depth -= 1
        root = items[root, _NEXT]
    logprobs = np.empty(found)
    for rank in range(found):
        logprobs[rank] = value[roots[rank]] - log_total
    return _used(items, count, roots[:found], n_words), roots[:found], logprobs


@njit(cache=True, inline="always")
def _set(items: Ints, item: int, node: int, edge: int, left: int, right: int) -> None:
    items[item, _NODE] = node
    items[item, _EDGE] = edge
    items[item, _LEFT] = left
    items[item, _RIGHT] = right
    items[item, _NEXT] = _UNSEEN


@njit(cache=True)
def _measure(
    first: Ints, left: Ints, right: Ints, score: Floats, n_words: int
) -> tuple[float, int]:
    """The log of the sum over all derivations, and the most edges that one can have."""
    total = np.zeros(len(first))
    size = np.zeros(len(first))
    for node in range(n_words, len(first) - 1):
        top, mass = -np.inf, 0.0
        for edge in range(first[node], first[node + 1]):
            size[node] = max(size[node], 1 + size[left[edge]] + size[right[edge]])
            term = score[edge] + total[left[edge]] + total[right[edge]]
            if term > top:
                top, mass = term, 1 + mass * np.exp(top - term)
            elif term > -np.inf:
                mass += np.exp(term - top)
        total[node] = top + np.log(mass) if mass else top
    return total[-2], int(size[-2])


@njit(cache=True)
def _meld(items: Ints, value: Floats, a: _Item, b: _Item) -> int:
    """Join two skew heaps, which have their best item on top."""
    top = parent = np.int32(NONE)
    while a != NONE or b != NONE:
        if a == NONE or (b != NONE and value[b] > value[a]):
            a, b = b, a
        if parent == NONE:
            top = np.int32(a)
        else:
            items[parent, _HEAP_A] = a
        if b == NONE:
            break
        parent, a = np.int32(a), items[a, _HEAP_B]
        items[parent, _HEAP_B] = items[parent, _HEAP_A]
    return int(top)


@njit(cache=True)
def _used(items: Ints, count: int, roots: Ints, n_words: int) -> Ints:
    """(edge, left, right) of the items under `roots`. All are renumbered, `roots` in place."""
    number = np.zeros(count + 1, np.int32)
    for root in roots:
        number[root] = 1
    for item in range(count - 1, n_words - 1, -1):
        if number[item]:
            number[items[item, _LEFT]] = number[items[item, _RIGHT]] = 1
    number[NONE] = NONE
    parts = np.zeros((count, 3), np.int32)
    size = 0
    for item in range(count):
        if item < n_words:
            number[item] = item
        elif number[item]:
            number[item] = n_words + size
            parts[size, 0] = items[item, _EDGE]
            parts[size, 1] = number[items[item, _LEFT]]
            parts[size, 2] = number[items[item, _RIGHT]]
            size += 1
    for rank in range(len(roots)):
        roots[rank] = number[roots[rank]]
    return parts[:size]
