"""Split-merge EM."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from spacy_disfl.errors import DisflError
from spacy_disfl.parsing.pcfg import sweeps
from spacy_disfl.parsing.pcfg.backbone import RULE, derive
from spacy_disfl.parsing.pcfg.grammar import FLOOR, Grammar
from spacy_disfl.parsing.pcfg.lexicon import Lexicon
from spacy_disfl.parsing.pcfg.parser import Parser
from spacy_disfl.parsing.pcfg.settings import Settings
from spacy_disfl.parsing.trees import Tree


def train(
    trees: Iterable[Tree],
    *,
    start: Parser | None = None,
    seed: int = 0,
    weights: Sequence[float] | None = None,
    **settings: Any,
) -> Parser:
    """A parser for trees like these. `settings` are the fields of `Settings`.

    A tree counts as many times as its weight, or as it is repeated. With `start`, that parser's
    settings and subcategories are kept, and a few passes of EM fit them to `trees` alone.
    """
    chosen = (start.settings if start else Settings()).changed(settings)
    trainer = Trainer(_weighted(list(trees), weights), chosen)
    if start:
        moved = (grammar.moved_onto(trainer.plain) for grammar in start.grammars)
        return Parser([trainer.fit(grammar, chosen.start_passes) for grammar in moved], chosen)
    rngs = np.random.default_rng(seed).spawn(chosen.grammars)
    return Parser([trainer.grow(rng) for rng in rngs], chosen)


def _weighted(trees: list[Tree], weights: Sequence[float] | None) -> dict[Tree, float]:
    if weights is None:
        weights = [1.0] * len(trees)
    if len(weights) != len(trees) or not all(0 <= weight < np.inf for weight in weights):
        raise DisflError(f"Give a weight of 0 or more for each of the {len(trees)} trees.")
    weighted: dict[Tree, float] = defaultdict(float)
    for tree, weight in zip(trees, weights, strict=True):
        if weight and tree.children:
            weighted[tree] += weight
    if not weighted:
        raise DisflError("There is nothing to train the PCFG on: give it at least one tree.")
    return weighted


class Trainer:
    def __init__(self, weighted: dict[Tree, float], settings: Settings) -> None:
        self.settings = settings
        backbone, self.trees = derive(weighted)
        first, edges, weights = self.trees
        counts = np.bincount(edges[:, RULE], weights.repeat(np.diff(first))).astype(np.float64)
        rules, entries = np.split(counts, [len(backbone.rules)])
        sizes = np.ones(len(backbone.symbols), np.int32)
        self.plain = Grammar(backbone, sizes, rules, entries[:, None])
        self.lexicon = Lexicon(backbone, entries, settings)

    def grow(self, rng: np.random.Generator) -> Grammar:
        grammar = self.plain
        for _ in range(self.settings.splits):
            grammar = self.fit(grammar.split(rng), self.settings.split_passes)
            grammar = self.fit(self.merge(grammar), self.settings.merge_passes)
        return grammar

    def fit(self, grammar: Grammar, passes: int) -> Grammar:
        for _ in range(passes):
            grammar, _ = self.step(grammar)
        return grammar

    def step(self, grammar: Grammar) -> tuple[Grammar, float]:
        """One pass of EM, and the log-likelihood before it, but for a constant."""
        likelihood, rules, entries = sweeps.expect(*self.trees, *self._model(grammar))
        return replace(grammar, rule_counts=rules, entry_counts=entries), likelihood

    def merge(self, grammar: Grammar) -> Grammar:
        """Undo those of the latest splits that add least to the likelihood."""
        backbone = grammar.backbone
        symbols = np.concatenate([backbone.rule_symbols[:, 0], backbone.entry_tags])
        counts = grammar.frequencies().reshape(len(grammar.sizes), -1, 2) + FLOOR
        shares = (counts / counts.sum(axis=2, keepdims=True)).reshape(len(counts), -1)
        heads = symbols[self.trees.edges[:, RULE]]
        losses = sweeps.merge_losses(*self.trees, *self._model(grammar), heads, shares)
        is_split = np.arange(losses.shape[1]) < grammar.sizes[:, None] // 2
        order = np.argsort(np.where(is_split, losses, np.inf), axis=None, kind="stable")
        undo = np.zeros(losses.shape, bool)
        undo.flat[order[: int(is_split.sum() * self.settings.merged_share)]] = True
        return grammar.merged(undo)

    def _model(self, grammar: Grammar) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        weights = grammar.weights(self.settings.rule_smoothing)
        return grammar.blocks, weights, self.lexicon.emitter(grammar)(self.lexicon.seen)
