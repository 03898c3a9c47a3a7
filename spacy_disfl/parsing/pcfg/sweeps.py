"""Inside and outside scores of subcategories, over a training tree or a sentence's forest alike.

Edges are sorted by head, and the last head is the root. Scores are (nodes + 1, width), where the
last row stands for a missing tail. Emissions are divided by the word's own probability, which
keeps a sentence's score far from underflow without any rescaling.
"""

import numpy as np
from numba import njit, uint64
from numpy.typing import NDArray

from spacy_disfl.parsing.kbest import NONE, Floats, Ints
from spacy_disfl.parsing.pcfg.backbone import HEAD, LEFT, RIGHT, RULE

# The columns of `blocks`, which has a row for each rule: where its weights begin, and their shape
# as (parent, left, right) subcategories. STAYS is 1 if the parent just keeps its subcategory.
OFFSET, N_PARENT, N_LEFT, N_RIGHT, STAYS = range(5)
Weights = NDArray[np.float32]  # half the size, for a pass is bound by memory
_NEGLIGIBLE = 1e-12
_FAST = {"reassoc", "contract"}


@njit(cache=True, nogil=True)
def posteriors(edges: Ints, blocks: Ints, weights: Weights, emissions: Floats) -> Floats:
    """The probability of each edge given the sentence: all 0 if it has no parse."""
    nothing = np.zeros((0, 0))
    return _sweep(edges, blocks, weights, emissions, np.zeros(0), nothing, 1.0)[3]


@njit(cache=True, nogil=True)
def expect(
    first: Ints,
    edges: Ints,
    tree_weights: Floats,
    blocks: Ints,
    weights: Weights,
    emissions: Floats,
) -> tuple[float, Floats, Floats]:
    """The E step: the trees' log-likelihood, and the expected counts of rules and of entries."""
    rule_counts, entry_counts = np.zeros(len(weights)), np.zeros(emissions.shape)
    likelihood = 0.0
    for tree in range(len(tree_weights)):
        own, weight = edges[first[tree] : first[tree + 1]], tree_weights[tree]
        total = _sweep(own, blocks, weights, emissions, rule_counts, entry_counts, weight)[0]
        if total:
            likelihood += weight * np.log(total)
    for index in range(len(weights)):
        rule_counts[index] *= weights[index]
    return likelihood, rule_counts, entry_counts


@njit(cache=True, nogil=True)
def merge_losses(
    first: Ints,
    edges: Ints,
    tree_weights: Floats,
    blocks: Ints,
    weights: Weights,
    emissions: Floats,
    symbols: Ints,
    shares: Floats,
) -> Floats:
    """(symbols, width / 2): about how much log-likelihood it costs to undo each split.

    `symbols` has each edge's head symbol; `shares` each subcategory's share of its pair's count.
    """
    losses = np.zeros((len(shares), shares.shape[1] // 2))
    no_rules, no_entries = np.zeros(0), np.zeros((0, 0))
    for tree in range(len(tree_weights)):
        own = edges[first[tree] : first[tree + 1]]
        _, ins, outs, _ = _sweep(own, blocks, weights, emissions, no_rules, no_entries, 1.0)
        for node in range(len(own)):
            rule, symbol = own[node, RULE], symbols[first[tree] + node]
            if rule < len(blocks) and blocks[rule, STAYS]:
                continue  # the same constituent as the node under it
            for pair in range(losses.shape[1]):
                x, y = 2 * pair, 2 * pair + 1
                apart = ins[node, x] * outs[node, x] + ins[node, y] * outs[node, y]
                inside = shares[symbol, x] * ins[node, x] + shares[symbol, y] * ins[node, y]
                ratio = 1 - apart + inside * (outs[node, x] + outs[node, y])
                losses[symbol, pair] -= tree_weights[tree] * np.log(max(ratio, _NEGLIGIBLE))
    return losses


@njit(cache=True, fastmath=_FAST, error_model="numpy")
def _sweep(
    edges: Ints,
    blocks: Ints,
    weights: Weights,
    emissions: Floats,
    rule_counts: Floats,
    entry_counts: Floats,
    weight: float,
) -> tuple[float, Floats, Floats, Floats]:
    """The total, inside and outside scores, and edge posteriors. Adds to counts unless empty.

    Unsigned indices spare numba its check for negative ones, so that the inner loops vectorise.
    """
    root, width = edges[-1, HEAD], emissions.shape[1]
    ins, outs = np.zeros((root + 2, width)), np.zeros((root + 2, width))
    pairs, back = np.zeros(width * width), np.zeros(width * width)
    posterior = np.zeros(len(edges))
    ins[NONE, 0] = 1.0
    for edge in range(len(edges)):
        head, left, rule = edges[edge, HEAD], edges[edge, LEFT], edges[edge, RULE]
        if rule >= len(blocks):
            for x in range(width):
                ins[head, x] = emissions[rule - len(blocks), x]
            continue
        at = uint64(blocks[rule, OFFSET])
        if blocks[rule, STAYS]:
            for x in range(blocks[rule, N_PARENT]):
                ins[head, x] += weights[at + uint64(x)] * ins[left, x]
            continue
        right, n_right = edges[edge, RIGHT], uint64(blocks[rule, N_RIGHT])
        size = uint64(0)
        for y in range(blocks[rule, N_LEFT]):
            for z in range(n_right):
                pairs[size + z] = ins[left, y] * ins[right, z]
            size += n_right
        for x in range(blocks[rule, N_PARENT]):
            score = 0.0
            for pair in range(size):
                score += weights[at + pair] * pairs[pair]
            ins[head, x] += score
            at += size

    total = ins[root, 0]
    if not 1e-290 < total < 1e290:
        return 0.0, ins, outs, posterior
    outs[root, 0] = weight / total
    counting = len(rule_counts) > 0
    for edge in range(len(edges) - 1, -1, -1):
        head, left, rule = edges[edge, HEAD], edges[edge, LEFT], edges[edge, RULE]
        if rule >= len(blocks):
            for x in range(width):
                posterior[edge] += ins[head, x] * outs[head, x]
                if counting:
                    entry_counts[rule - len(blocks), x] += ins[head, x] * outs[head, x]
            continue
        at = uint64(blocks[rule, OFFSET])
        if blocks[rule, STAYS]:
            for x in range(blocks[rule, N_PARENT]):
                outside = outs[head, x] * weights[at + uint64(x)]
                outs[left, x] += outside
                posterior[edge] += outside * ins[left, x]
                if counting:
                    rule_counts[at + uint64(x)] += outs[head, x] * ins[left, x]
            continue
        right, n_right = edges[edge, RIGHT], uint64(blocks[rule, N_RIGHT])
        size = uint64(0)
        for y in range(blocks[rule, N_LEFT]):
            for z in range(n_right):
                pairs[size + z] = ins[left, y] * ins[right, z]
                back[size + z] = 0.0
            size += n_right
        for x in range(blocks[rule, N_PARENT]):
            outside = outs[head, x]
            if outside * ins[head, x] > _NEGLIGIBLE:
                for pair in range(size):
                    back[pair] += outside * weights[at + pair]
                if counting:
                    for pair in range(size):
                        rule_counts[at + pair] += outside * pairs[pair]
            at += size
        size = uint64(0)
        for y in range(blocks[rule, N_LEFT]):
            outside, inside = 0.0, ins[left, y]
            for z in range(n_right):
                outside += back[size + z] * ins[right, z]
                outs[right, z] += back[size + z] * inside
            outs[left, y] += outside
            posterior[edge] += outside * inside
            size += n_right
    return total, ins, outs, posterior
