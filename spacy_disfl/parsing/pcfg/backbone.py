"""The unsplit grammar of a treebank, and its trees as derivations in that grammar.

Every span has two nodes. The lower one is a part of speech over a word, or a binary rule. The upper
one either stays the same symbol, or puts one whole chain of unary phrases over it. So no derivation
has a cycle, and each tree has just one derivation.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from spacy_disfl.errors import DisflError
from spacy_disfl.parsing.kbest import NONE, Floats, Ints
from spacy_disfl.parsing.trees import ROOT, Tree

# A symbol is a kind and a label. A PART is some of a phrase's children, made by binarisation.
TAG, PHRASE, PART = "tag", "phrase", "part"
Symbol = tuple[str, str]
LOWER, UPPER = 0, 1
START = 0  # the symbol over every sentence

# The columns of an array of edges. An edge over a word has the word's node as LEFT, and as RULE
# the number of rules plus its row in the emissions.
HEAD, LEFT, RIGHT, RULE = range(4)


class Rule(NamedTuple):
    parent: int
    left: int  # NONE if the parent stays as it is
    right: int  # NONE unless the rule is binary
    chain: tuple[str, ...]  # the phrases that it makes, from the innermost out


@dataclass(frozen=True)
class Backbone:
    symbols: list[Symbol]
    rules: list[Rule]
    entries: list[tuple[str, int]]  # each word with each tag symbol that it was seen with

    @cached_property
    def rule_symbols(self) -> Ints:
        """(rules, 3): parent, left and right."""
        return np.array([rule[:3] for rule in self.rules], np.int32)

    @cached_property
    def entry_tags(self) -> Ints:
        return np.array([tag for _, tag in self.entries], np.int32)

    @cached_property
    def is_tag(self) -> np.ndarray:
        return np.array([kind == TAG for kind, _ in self.symbols])


class Derivations(NamedTuple):
    """Tree `t` has edges `first[t] .. first[t + 1] - 1`, and numbers its nodes from 0."""

    first: Ints
    edges: Ints
    weights: Floats


def derive(weighted: Mapping[Tree, float]) -> tuple[Backbone, Derivations]:
    reader = _Reader()
    for tree in weighted:
        reader.read(tree)
    edges = np.array(reader.edges, np.int32).reshape(-1, 4)
    over_word = edges[:, LEFT] == NONE
    edges[over_word, RULE] += len(reader.rules)
    rules = [Rule(*rule) for rule in reader.rules]
    weights = np.array(list(weighted.values()), np.float64)
    return (
        Backbone(list(reader.symbols), rules, list(reader.entries)),
        Derivations(np.array(reader.first, np.int32), edges, weights),
    )


class _Reader:
    """Numbers symbols, rules and entries as it meets them. Methods return (node, symbol)."""

    def __init__(self) -> None:
        self.symbols: dict[Symbol, int] = {("start", ROOT): START}
        self.rules: dict[tuple[int, int, int, tuple[str, ...]], int] = {}
        self.entries: dict[tuple[str, int], int] = {}
        self.edges: list[int] = []
        self.first = [0]
        self.nodes = 0

    def read(self, tree: Tree) -> None:
        if tree.label != ROOT:
            raise DisflError(f"A training tree's root is {tree.label!r}: put it under {ROOT}.")
        if len(tree.children) == 1:
            node, symbol = self._upper(tree.children[0])
        else:
            node, symbol = self._stay(*self._binary(tree, PART))
        self._edge(node, NONE, START, symbol, NONE, (ROOT,))
        self.first.append(self.first[-1] + self.nodes)
        self.nodes = 0

    def _upper(self, tree: Tree) -> tuple[int, int]:
        chain: tuple[str, ...] = ()
        while len(tree.children) == 1:
            chain, tree = (tree.label, *chain), tree.children[0]
        node, symbol = self._binary(tree, PHRASE) if tree.children else self._leaf(tree)
        if not chain:
            return self._stay(node, symbol)
        return self._edge(node, NONE, self._symbol(PHRASE, chain[-1]), symbol, NONE, chain)

    def _binary(self, tree: Tree, kind: str) -> tuple[int, int]:
        """Branch to the right, which scored higher than to the left in English and Mandarin."""
        b, right = self._upper(tree.children[-1])
        for child in reversed(tree.children[1:-1]):
            a, left = self._upper(child)
            b, right = self._stay(*self._edge(a, b, self._symbol(PART, tree.label), left, right))
        a, left = self._upper(tree.children[0])
        chain = (tree.label,) if kind == PHRASE else ()
        return self._edge(a, b, self._symbol(kind, tree.label), left, right, chain)

    def _leaf(self, tree: Tree) -> tuple[int, int]:
        tag = self._symbol(TAG, tree.label)
        entry = self.entries.setdefault((tree.word, tag), len(self.entries))
        return self._node(NONE, NONE, entry), tag

    def _stay(self, node: int, symbol: int) -> tuple[int, int]:
        return self._edge(node, NONE, symbol, NONE, NONE)

    def _edge(
        self, a: int, b: int, parent: int, left: int, right: int, chain: tuple[str, ...] = ()
    ) -> tuple[int, int]:
        rule = self.rules.setdefault((parent, left, right, chain), len(self.rules))
        return self._node(a, b, rule), parent

    def _node(self, a: int, b: int, rule: int) -> int:
        self.edges += (self.nodes, a, b, rule)
        self.nodes += 1
        return self.nodes - 1

    def _symbol(self, kind: str, label: str) -> int:
        return self.symbols.setdefault((kind, label), len(self.symbols))
