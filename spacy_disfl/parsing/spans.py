"""The lexicalised parser: a neural network scores each labelled span, and a tree is their sum.

Phrases over the same words share one label, a chain such as (VP, S). Each word takes its likeliest
part of speech, so the best trees all differ in their phrases.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from spacy_disfl.errors import DisflError, one_line
from spacy_disfl.nn import spans_training
from spacy_disfl.nn.spans import SpanModel
from spacy_disfl.nn.spans_training import Example, Settings
from spacy_disfl.parsing.brackets import phrases
from spacy_disfl.parsing.kbest import best_trees
from spacy_disfl.parsing.limits import MAX_WORDS, Lists, nbest_within_limit
from spacy_disfl.parsing.spans_forest import forest_of
from spacy_disfl.parsing.trees import ROOT, Tree
from spacy_disfl.reranking.lists import Sentence

LABELS = "labels.json"
_MOST_WEIGHT = 8  # of one example: more copies than this are spread over several batches

Chain = tuple[str, ...]  # from the innermost phrase out


class SpanParser:
    """See `train` and `load`. `chains[0]` is empty, for a span that is no phrase."""

    def __init__(self, files: dict[str, bytes]) -> None:
        names = json.loads(files[LABELS])
        self.tags: list[str] = names["tags"]
        self.chains: list[Chain] = [tuple(chain) for chain in names["chains"]]
        self.model = SpanModel.load(files)
        if self.model.outputs != (len(self.tags), len(self.chains)):
            raise ValueError(f"{LABELS} does not fit the weights")
        self._files = files

    def nbest(self, sentences: Sequence[Sentence], k: int) -> Lists:
        return nbest_within_limit(self._parse, sentences, k)

    def files(self) -> dict[str, bytes]:
        return dict(self._files)

    def __reduce__(self) -> tuple[Any, ...]:
        return SpanParser, (self._files,)

    def _parse(self, sentences: Sequence[Sentence], k: int) -> Lists:
        chains = [*self.chains, (ROOT,), *((tag,) for tag in self.tags)]
        predicted = zip(sentences, self.model.predict(sentences), strict=True)
        return [best_trees(forest_of(*scores), words, chains, k) for words, scores in predicted]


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
    tags = {tag: i for i, tag in enumerate(start.tags if start else [])}
    chains = {chain: i for i, chain in enumerate(start.chains if start else [()])}
    examples = list(_examples(counts, tags, chains))
    earlier = start.model if start else None
    model = spans_training.train(examples, len(tags), len(chains), earlier, seed, chosen)
    names = json.dumps({"tags": list(tags), "chains": list(chains)}, ensure_ascii=False)
    # Saving rounds the weights, so a parser is read from its files from the first.
    return SpanParser(model.files() | {LABELS: names.encode()})


def _examples(
    counts: Counter[Tree], tags: dict[str, int], chains: dict[Chain, int]
) -> Iterator[Example]:
    """Number the trees' tags and chains, adding new ones to `tags` and `chains`."""
    for tree, count in counts.items():
        spans: defaultdict[tuple[int, int], Chain] = defaultdict(tuple)
        for label, start, end in phrases(tree):
            spans[start, end] += (label,)
        leaves = list(tree.leaves())
        copies = -(-count // _MOST_WEIGHT)
        example = Example(
            words=[leaf.word for leaf in leaves],
            tags=[tags.setdefault(leaf.label, len(tags)) for leaf in leaves],
            labels={span: chains.setdefault(chain, len(chains)) for span, chain in spans.items()},
            weight=count / copies,
        )
        yield from [example] * copies
