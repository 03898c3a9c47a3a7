"""The lexicalised parser: a neural network scores each labelled span, and a tree adds them up.

Phrases over the same words share one label, a chain such as (VP, S). Each word takes its likeliest
part of speech, so the best trees all differ in their phrases.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from spacy_disfl.errors import DisflError, one_line
from spacy_disfl.nn import spans_training
from spacy_disfl.nn.spans import SpanModel
from spacy_disfl.nn.spans_training import Example, Settings
from spacy_disfl.parsing.kbest import best_trees
from spacy_disfl.parsing.limits import MAX_WORDS, Lists, nbest_within_limit
from spacy_disfl.parsing.spans_grammar import Grammar, chains_of, moves_of
from spacy_disfl.parsing.trees import ROOT, Tree
from spacy_disfl.reranking.lists import Sentence

GRAMMAR = "grammar.json"
_MOST_WEIGHT = 8  # of one example: more copies than this are spread over several batches


class SpanParser:
    """See `train` and `load`."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.grammar = Grammar.from_bytes(files[GRAMMAR])
        self.model = SpanModel.load(files)
        if self.model.outputs != (len(self.grammar.tags), len(self.grammar.chains)):
            raise ValueError(f"{GRAMMAR} does not fit the weights")
        self._files = files

    def nbest(self, sentences: Sequence[Sentence], k: int) -> Lists:
        return nbest_within_limit(self._parse, sentences, k)

    def files(self) -> dict[str, bytes]:
        return dict(self._files)

    def __reduce__(self) -> tuple[Any, ...]:
        return SpanParser, (self._files,)

    def _parse(self, sentences: Sequence[Sentence], k: int) -> Lists:
        return [
            best_trees(self.grammar.forest(*scores), words, self.grammar.all_chains, k)
            for words, scores in zip(sentences, self.model.predict(sentences), strict=True)
        ]


def load(files: dict[str, bytes]) -> SpanParser:
    try:
        return SpanParser(files)
    except Exception as error:  # tokenizers raises nothing narrower
        raise DisflError(
            f"These files are no span parser, or are damaged ({one_line(error)}). Train it again."
        ) from error


def train(
    trees: Iterable[Tree], *, start: SpanParser | None = None, seed: int = 0, **settings: Any
) -> SpanParser:
    """Learn from the trees of up to `MAX_WORDS` words, on a GPU if there is one.

    Repeating a tree weights it, at almost no cost. `start` is left as it was, and lends its
    vocabulary and weights. For `settings`, see `nn.spans_training.Settings`.
    """
    chosen = Settings.of(settings)
    counts = Counter(tree for tree in trees if tree.children and len(tree.words) <= MAX_WORDS)
    if not counts:
        raise DisflError(f"No tree to train on. Give some of 1 to {MAX_WORDS} words.")
    known = start.grammar if start else Grammar([], [()], {})
    tags = {tag: i for i, tag in enumerate(known.tags)}
    chains = {chain: i for i, chain in enumerate(known.chains)}
    moves = known.counts.copy()
    examples: list[Example] = []
    for tree, count in counts.items():
        leaves = list(tree.leaves())
        copies = -(-count // _MOST_WEIGHT)
        example = Example(
            words=[leaf.word for leaf in leaves],
            tags=[tags.setdefault(leaf.label, len(tags)) for leaf in leaves],
            labels={span: chains.setdefault(c, len(chains)) for span, c in chains_of(tree).items()},
            weight=count / copies,
        )
        examples += [example] * copies
        for move in moves_of(tree if tree.label == ROOT else Tree(ROOT, (tree,))):
            moves[move] += count
    earlier = start.model if start else None
    model = spans_training.train(examples, len(tags), len(chains), earlier, seed, chosen)
    grammar = Grammar(list(tags), list(chains), moves)
    # Saving rounds the weights, so a parser is read from its files from the first.
    return SpanParser(model.files() | {GRAMMAR: grammar.to_bytes()})
