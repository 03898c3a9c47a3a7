"""The coarse pass: CKY with the unsplit grammar, which leaves a forest of the likely edges."""

from typing import NamedTuple

import numpy as np
from numba import njit

from spacy_disfl.parsing.kbest import NONE, Floats, Ints
from spacy_disfl.parsing.pcfg.backbone import HEAD, LEFT, LOWER, RIGHT, RULE, START, UPPER, Backbone
from spacy_disfl.parsing.pcfg.sweeps import Weights

_ID, _LEFT, _RIGHT, _LEFT_IS_TAG, _RIGHT_IS_TAG = range(5)


class Coarse(NamedTuple):
    """Rules in groups: those of a symbol in a layer begin at `first[layer * symbols + symbol]`."""

    first: Ints
    rules: Ints
    weights: Weights


def coarse_grammar(backbone: Backbone, weights: Weights) -> Coarse:
    parent, left, right = backbone.rule_symbols.T
    group = np.where(right == NONE, UPPER, LOWER) * len(backbone.symbols) + parent
    order = np.argsort(group, kind="stable")
    first = np.searchsorted(group[order], np.arange(2 * len(backbone.symbols) + 1))
    columns = [np.arange(len(parent)), np.where(left == NONE, parent, left), right]
    rules = np.stack([*columns, backbone.is_tag[left], backbone.is_tag[right]], axis=1)
    return Coarse(first.astype(np.int32), rules[order].astype(np.int32), weights[order])


@njit(cache=True, nogil=True)
def likely_edges(
    first: Ints, rules: Ints, weights: Weights, rows: Ints, emissions: Floats, threshold: float
) -> Ints:
    """The edges whose posterior passes `threshold`, to be renumbered by `prune`.

    `rows` is (words, symbols): where a word's score under a tag is in `emissions`, or NONE.
    """
    n, n_symbols = rows.shape
    ins = _inside(first, rules, weights, rows, emissions)
    outs = np.zeros(len(ins))
    found = [0][:0]
    root = len(ins) - 1
    if ins[root] > 0:
        for at in range(first[n_symbols + START], first[n_symbols + START + 1]):
            tail = _cell(n, n_symbols, 0, n, UPPER) + rules[at, _LEFT]
            outs[tail] = weights[at] / ins[root]
            if outs[tail] * ins[tail] > threshold:
                _add(found, root, tail, NONE, rules[at, _ID])
    for width in range(n, 0, -1):
        for i in range(n - width, -1, -1):
            j = i + width
            lower = _cell(n, n_symbols, i, j, LOWER)
            for group in range(2 * n_symbols - 1, START, -1):
                head = lower + group
                if outs[head] * ins[head] <= threshold:
                    continue
                if width == 1 and group < n_symbols:
                    _add(found, head, i, NONE, len(rules) + rows[i, group])
                    continue
                for at in range(first[group], first[group + 1]):
                    outside = outs[head] * weights[at]
                    if group >= n_symbols:
                        a = lower + rules[at, _LEFT]
                        outs[a] += outside
                        if outside * ins[a] > threshold:
                            _add(found, head, a, NONE, rules[at, _ID])
                        continue
                    begin, end = _splits(rules, at, i, j)
                    for m in range(begin, end):
                        a = _cell(n, n_symbols, i, m, UPPER) + rules[at, _LEFT]
                        b = _cell(n, n_symbols, m, j, UPPER) + rules[at, _RIGHT]
                        outs[a] += outside * ins[b]
                        outs[b] += outside * ins[a]
                        if outside * ins[a] * ins[b] > threshold:
                            _add(found, head, a, b, rules[at, _ID])
    if not found or found[HEAD] != root:
        return np.zeros((0, 4), np.int32)
    edges = np.zeros((len(found) // 4, 4), np.int32)
    for index in range(len(found)):
        edges[len(edges) - 1 - index // 4, index % 4] = found[index]
    return edges


@njit(cache=True, nogil=True)
def prune(edges: Ints, scores: Floats, threshold: float, n_words: int) -> tuple[Ints, Floats]:
    """The edges that pass `threshold` and still have tails, renumbered, with their scores.

    If the root is lost, none is left.
    """
    if not len(edges):
        return edges, scores
    kept, kept_scores = np.zeros(edges.shape, np.int32), np.zeros(len(edges))
    number = np.full(edges[-1, HEAD] + 2, NONE, np.int32)
    for word in range(n_words):
        number[word] = word
    count, nodes = 0, n_words
    for edge in range(len(edges)):
        head, left, right = edges[edge, HEAD], edges[edge, LEFT], edges[edge, RIGHT]
        has_tails = number[left] != NONE and (right == NONE or number[right] != NONE)
        if has_tails and scores[edge] > threshold:
            if number[head] == NONE:
                number[head], nodes = nodes, nodes + 1
            kept[count, HEAD], kept[count, RULE] = number[head], edges[edge, RULE]
            kept[count, LEFT], kept[count, RIGHT] = number[left], number[right]
            kept_scores[count] = scores[edge]
            count += 1
    if number[edges[-1, HEAD]] == NONE:
        count = 0
    return kept[:count], kept_scores[:count]


@njit(cache=True)
def _inside(first: Ints, rules: Ints, weights: Weights, rows: Ints, emissions: Floats) -> Floats:
    """The inside score of every node of the full chart. The last is the root."""
    n, n_symbols = rows.shape
    top = _cell(n, n_symbols, 0, n, UPPER)
    ins = np.zeros(top + n_symbols + 1)
    for width in range(1, n + 1):
        for i in range(n - width + 1):
            j = i + width
            lower = _cell(n, n_symbols, i, j, LOWER)
            for symbol in range(n_symbols):
                score = 0.0
                if width > 1:
                    for at in range(first[symbol], first[symbol + 1]):
                        begin, end = _splits(rules, at, i, j)
                        for m in range(begin, end):
                            a = _cell(n, n_symbols, i, m, UPPER) + rules[at, _LEFT]
                            b = _cell(n, n_symbols, m, j, UPPER) + rules[at, _RIGHT]
                            score += weights[at] * ins[np.uint64(a)] * ins[np.uint64(b)]
                elif rows[i, symbol] != NONE:
                    score = emissions[rows[i, symbol], 0]
                ins[lower + symbol] = score
            for group in range(n_symbols + START + 1, 2 * n_symbols):
                for at in range(first[group], first[group + 1]):
                    ins[lower + group] += weights[at] * ins[lower + rules[at, _LEFT]]
    for at in range(first[n_symbols + START], first[n_symbols + START + 1]):
        ins[-1] += weights[at] * ins[top + rules[at, _LEFT]]
    return ins


@njit(cache=True)
def _cell(n: int, n_symbols: int, i: int, j: int, layer: int) -> int:
    """The node of a span's first symbol. Words come first, then spans from the narrowest."""
    return n + (((j - i - 1) * n + i) * 2 + layer) * n_symbols


@njit(cache=True, inline="always")
def _splits(rules: Ints, at: int, i: int, j: int) -> tuple[int, int]:
    """The range of points where a rule may split a span. A tag covers one word."""
    return j - 1 if rules[at, _RIGHT_IS_TAG] else i + 1, i + 2 if rules[at, _LEFT_IS_TAG] else j


@njit(cache=True)
def _add(found: list[int], head: int, left: int, right: int, rule: int) -> None:
    for number in (np.int64(head), np.int64(left), np.int64(right), np.int64(rule)):
        found.append(int(number))
