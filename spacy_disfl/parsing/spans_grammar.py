"""What the span parser knows of trees besides its network: labels, and which child follows which.

The network judges each span alone, so by itself it might keep a clause and drop its verb phrase.
A Markov grammar over each phrase's children holds a tree together.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from spacy_disfl.nn.spans import spans_of
from spacy_disfl.parsing.brackets import phrases
from spacy_disfl.parsing.kbest import NONE, Forest
from spacy_disfl.parsing.spans_forest import EDGE, Items, forest_of
from spacy_disfl.parsing.trees import ROOT, Tree

# Chosen on the dev trees of both treebanks. The bonus offsets what a phrase's rules cost.
WEIGHT, PHRASE_BONUS = 0.4, 0.8
# Trees are made of a sentence's likeliest phrases. More of them did not raise the 50-best oracle.
PHRASES_A_WORD, MORE_PHRASES = 6, 30

Chain = tuple[str, ...]  # the phrases over one span, from the innermost out
Move = tuple[str, str, str]  # a parent, a child or "", and the next child or ""


def chains_of(tree: Tree) -> dict[tuple[int, int], Chain]:
    spans: defaultdict[tuple[int, int], Chain] = defaultdict(tuple)
    for label, start, end in phrases(tree):
        spans[start, end] += (label,)
    return spans


def moves_of(tree: Tree) -> Iterator[Move]:
    names = [child.label if child.children else _tag_name(child.label) for child in tree.children]
    for before, after in pairwise(["", *names, ""]):
        yield tree.label, before, after
    for child in tree.children:
        if child.children:
            yield from moves_of(child)


class Grammar:
    """`chains[0]` is empty, for a span that is no phrase."""

    def __init__(
        self, tags: Sequence[str], chains: Sequence[Chain], counts: Mapping[Move, int]
    ) -> None:
        self.tags, self.chains, self.counts = list(tags), list(chains), Counter(counts)
        # What a forest's edges refer to: the chains, then the root, then the tags.
        self.all_chains = [*chains, (ROOT,), *((tag,) for tag in tags)]
        parents = dict.fromkeys(["", ROOT, *chain.from_iterable(chains)])
        self.symbols = {name: i for i, name in enumerate([*parents, *map(_tag_name, tags)])}
        table = np.zeros((len(parents), len(self.symbols), len(self.symbols)), np.float32)
        for move, count in counts.items():
            table[tuple(self.symbols[name] for name in move)] = count
        overall = _smoothed(table.sum((0, 1)), np.float32(1 / len(self.symbols)))
        by_parent = _smoothed(table.sum(1), overall)
        self.moves = np.float32(WEIGHT) * np.log(_smoothed(table, by_parent[:, None]))

        over_spans = [[self.symbols[label] for label in labels] for labels in chains[1:]]
        root, words = self.symbols[ROOT], range(len(parents), len(self.symbols))
        self._inner = np.array([NONE, *(s[0] for s in over_spans), root, *[NONE] * len(words)])
        self._outer = np.array([NONE, *(s[-1] for s in over_spans), root, *words])
        self._score = np.array([0, *map(self._within, over_spans), 0, *[0] * len(words)], float)

    def _within(self, symbols: Sequence[int]) -> float:
        moves = (self.moves[p, EDGE, c] + self.moves[p, c, EDGE] for c, p in pairwise(symbols))
        return PHRASE_BONUS * len(symbols) + float(sum(moves))

    def forest(self, tags: NDArray[np.int64], odds: NDArray[np.float32]) -> Forest:
        """From what `SpanModel.predict` gives for a sentence."""
        n, root = len(tags), len(self.chains)
        scores = odds[:, 1:].ravel()
        kept = np.arange(len(scores))
        if len(scores) > (most := PHRASES_A_WORD * n + MORE_PHRASES):
            kept = np.argpartition(-scores, most)[:most]
        spans, labels = np.divmod(kept, root - 1)
        starts, ends = spans_of(n)[:, spans]
        words = np.arange(n)
        start = np.concatenate([words, starts, [0]])
        end = np.concatenate([words + 1, ends, [n]])
        chains = np.concatenate([root + 1 + tags, labels + 1, [root]])
        score = np.concatenate([np.zeros(n), scores[kept], [0]]) + self._score[chains]
        items = Items(start, end, chains, self._inner[chains], self._outer[chains], score)
        order = np.lexsort((-start, end))
        return forest_of(Items._make(column[order] for column in items), self.moves)

    def to_bytes(self) -> bytes:
        moves = [[*move, count] for move, count in self.counts.items()]
        fields = {"tags": self.tags, "chains": self.chains, "moves": moves}
        return json.dumps(fields, ensure_ascii=False).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> Grammar:
        fields = json.loads(data)
        counts = {(parent, a, b): count for parent, a, b, count in fields["moves"]}
        return cls(fields["tags"], [tuple(labels) for labels in fields["chains"]], counts)


def _tag_name(tag: str) -> str:
    """Sinica has phrases named like parts of speech. No label holds a bracket."""
    return f"({tag})"


def _smoothed(
    counts: NDArray[np.float32], backoff: NDArray[np.float32] | np.float32
) -> NDArray[np.float32]:
    """Witten-Bell: a context that has seen many different children expects new ones."""
    kinds = np.count_nonzero(counts, axis=-1, keepdims=True).astype(np.float32) + 1
    return (counts + kinds * backoff) / (counts.sum(-1, keepdims=True) + kinds)
