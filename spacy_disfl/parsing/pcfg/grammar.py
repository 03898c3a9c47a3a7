"""A grammar as expected counts of subcategories: how they split and merge, and their weights."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numba import njit, uint64

from spacy_disfl.parsing.kbest import NONE, Floats, Ints
from spacy_disfl.parsing.pcfg.backbone import LOWER, START, UPPER, Backbone, Rule
from spacy_disfl.parsing.pcfg.sweeps import N_LEFT, N_PARENT, N_RIGHT, OFFSET, Weights

# No count is ever quite 0, so that EM can bring it back and no total vanishes.
FLOOR = 1e-12
# Far more than the Berkeley parser's 1%, so that EM needs far fewer passes to set halves apart.
_NOISE = 0.3


@dataclass(frozen=True)
class Grammar:
    backbone: Backbone
    sizes: Ints  # how many subcategories each symbol has
    rule_counts: Floats  # flat, laid out by `blocks`
    entry_counts: Floats  # (entries, the greatest size), 0 past the tag's size

    @cached_property
    def blocks(self) -> Ints:
        symbols = self.backbone.rule_symbols
        shapes = np.where(symbols == NONE, 1, self.sizes[symbols])
        volumes = shapes.prod(axis=1)
        columns = [volumes.cumsum() - volumes, shapes, symbols[:, 1] == NONE]
        return np.column_stack(columns).astype(np.int32)

    def each_rule(self) -> Iterator[Floats]:
        """The counts of each rule, as (parent, left, right) subcategories."""
        for offset, a, b, c, _ in self.blocks.tolist():
            yield self.rule_counts[offset : offset + a * b * c].reshape(a, b, c)

    def frequencies(self) -> Floats:
        """(symbols, width): how many nodes have each subcategory."""
        counts = self._totals().sum(axis=0)
        np.add.at(counts, self.backbone.entry_tags, self.entry_counts)
        return counts

    def weights(self, smoothing: float) -> Weights:
        """The M step for rules: their probabilities, laid out like their counts.

        Each subcategory takes the share `smoothing` of them from its symbol as a whole.
        """
        totals = self._totals()
        own = (1 - smoothing) / np.maximum(totals, FLOOR)
        pooled = smoothing / np.maximum(totals.sum(axis=2), FLOOR)
        return _weights(self.backbone.rule_symbols, self.blocks, self.rule_counts, own, pooled)

    def _totals(self) -> Floats:
        """(layers, symbols, width): the count of each subcategory's rules."""
        totals = np.zeros((2, len(self.sizes), self.sizes.max()))
        _add_up(self.backbone.rule_symbols, self.blocks, self.rule_counts, totals)
        return totals

    def split(self, rng: np.random.Generator) -> Grammar:
        """Each subcategory `x` becomes `2x` and `2x + 1`, with noise to set them apart."""
        shares = [np.eye(size).repeat(2, axis=1) / 2 for size in self.sizes]
        shares[START] = np.ones((1, 1))
        grammar = self._regrouped(shares)
        for counts in (grammar.rule_counts, grammar.entry_counts):
            counts *= rng.uniform(1 - _NOISE, 1 + _NOISE, counts.shape)
        return grammar

    def merged(self, undo: np.ndarray) -> Grammar:
        """Without the splits that are True in `undo`, which is (symbols, width / 2)."""
        shares = []
        for size, pairs in zip(self.sizes, undo, strict=True):
            begins = np.column_stack([np.ones_like(pairs), ~pairs]).ravel()[:size]
            shares.append(np.eye(begins.sum())[begins.cumsum() - 1])
        return self._regrouped(shares)

    def unsplit(self) -> Grammar:
        rule_counts = np.add.reduceat(self.rule_counts, self.blocks[:, OFFSET])
        entry_counts = self.entry_counts.sum(axis=1, keepdims=True)
        return Grammar(self.backbone, np.ones_like(self.sizes), rule_counts, entry_counts)

    def _regrouped(self, shares: Sequence[Floats]) -> Grammar:
        """Hand counts on by `shares`, which has an (old, new) matrix for each symbol."""
        sizes = np.array([matrix.shape[1] for matrix in shares], np.int32)
        rule_counts = []
        for rule, counts in zip(self.backbone.rules, self.each_rule(), strict=True):
            for symbol in rule[:3]:  # each product moves the first axis to the end
                matrix = np.ones((1, 1)) if symbol == NONE else shares[symbol]
                counts = counts.reshape(len(matrix), -1).T @ matrix
            rule_counts.append(counts.ravel())
        entry_counts = np.zeros((len(self.entry_counts), sizes.max()))
        for tag in np.flatnonzero(self.backbone.is_tag).tolist():
            rows = self.backbone.entry_tags == tag
            counts = self.entry_counts[rows, : self.sizes[tag]]
            entry_counts[rows, : sizes[tag]] = counts @ shares[tag]
        return Grammar(self.backbone, sizes, np.concatenate(rule_counts), entry_counts)

    def moved_onto(self, plain: Grammar) -> Grammar:
        """The unsplit grammar of another treebank, with its counts shared out as they are here."""
        old, new = self.backbone, plain.backbone
        number = {symbol: index for index, symbol in enumerate(old.symbols)}
        was = [number.get(symbol, len(number)) for symbol in new.symbols]
        frequencies = self.frequencies()
        shares = [frequencies[s : s + 1, :size] for s, size in enumerate(self.sizes)]
        shares.append(np.ones((1, 1)))
        grammar = plain._regrouped([shares[s] / shares[s].sum() for s in was])
        was.append(NONE)
        rules = dict(zip(old.rules, self.each_rule(), strict=True))
        for (a, b, c, chain), counts in zip(new.rules, grammar.each_rule(), strict=True):
            if (known := rules.get(Rule(was[a], was[b], was[c], chain))) is not None:
                counts[...] = (known + FLOOR) * counts.sum() / (known + FLOOR).sum()
        entries = {entry: index for index, entry in enumerate(old.entries)}
        rows = np.array([entries.get((word, was[tag]), NONE) for word, tag in new.entries])
        seen = rows != NONE
        width = min(grammar.sizes.max(), self.sizes.max())
        counts = self.entry_counts[rows[seen], :width]
        scale = plain.entry_counts[seen] / (counts.sum(axis=1, keepdims=True) + FLOOR)
        grammar.entry_counts[seen, :width] = counts * scale
        return grammar


@njit(cache=True, fastmath=True)
def _add_up(symbols: Ints, blocks: Ints, counts: Floats, totals: Floats) -> None:
    for rule in range(len(blocks)):
        parent, layer = symbols[rule, 0], UPPER if symbols[rule, 2] == NONE else LOWER
        at = uint64(blocks[rule, OFFSET])
        size = uint64(blocks[rule, N_LEFT] * blocks[rule, N_RIGHT])
        for x in range(blocks[rule, N_PARENT]):
            total = 0.0
            for pair in range(size):
                total += counts[at + pair] + FLOOR
            totals[layer, parent, x] += total
            at += size


@njit(cache=True, fastmath=True)
def _weights(symbols: Ints, blocks: Ints, counts: Floats, own: Floats, pooled: Floats) -> Weights:
    """A rule's count under one subcategory times `own`, plus that under all times `pooled`."""
    weights = np.zeros(len(counts), np.float32)
    for rule in range(len(blocks)):
        parent, layer = symbols[rule, 0], UPPER if symbols[rule, 2] == NONE else LOWER
        size = uint64(blocks[rule, N_LEFT] * blocks[rule, N_RIGHT])
        shared = np.zeros(size)
        at = uint64(blocks[rule, OFFSET])
        for _ in range(blocks[rule, N_PARENT]):
            for pair in range(size):
                shared[pair] += (counts[at + pair] + FLOOR) * pooled[layer, parent]
            at += size
        at = uint64(blocks[rule, OFFSET])
        for x in range(blocks[rule, N_PARENT]):
            scale = own[layer, parent, x]
            for pair in range(size):
                weights[at + pair] = (counts[at + pair] + FLOOR) * scale + shared[pair]
            at += size
    return weights
