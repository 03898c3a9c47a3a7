"""Coarse-to-fine parsing, and the trees with the greatest product of rule posteriors."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from spacy_disfl.parsing.kbest import Floats, Forest, Ints, best_trees
from spacy_disfl.parsing.limits import Lists, nbest_within_limit
from spacy_disfl.parsing.pcfg import storage
from spacy_disfl.parsing.pcfg.backbone import HEAD, LEFT, RIGHT, RULE
from spacy_disfl.parsing.pcfg.chart import coarse_grammar, likely_edges, prune
from spacy_disfl.parsing.pcfg.grammar import Grammar
from spacy_disfl.parsing.pcfg.lexicon import Lexicon, Readings
from spacy_disfl.parsing.pcfg.settings import Settings
from spacy_disfl.parsing.pcfg.sweeps import Weights, posteriors
from spacy_disfl.parsing.trees import Tree
from spacy_disfl.reranking.lists import Candidate, Sentence

_BATCH = 500  # sentences whose words are looked up together
_SECOND_TRY = 0.01  # times the thresholds
_LEAST_POSTERIOR = 1e-30


class Parser:
    """See `train` and `load`.

    The unsplit grammar prunes the chart, and the first split one prunes it further. Each edge that
    is left scores its mean log-posterior under all the grammars (Petrov 2010).
    """

    def __init__(self, grammars: Sequence[Grammar], settings: Settings) -> None:
        self.grammars = [storage.rounded(grammar) for grammar in grammars]
        self.settings = settings
        self._backbone = grammars[0].backbone
        self._plain = self.grammars[0].unsplit()
        self._coarse = coarse_grammar(self._backbone, self._plain.weights(0.0))
        self._lexicon = Lexicon(self._backbone, self._plain.entry_counts[:, 0], settings)
        self._chains = [rule.chain for rule in self._backbone.rules]
        self._chains += [(label,) for _, label in self._backbone.symbols]

    def nbest(self, sentences: Sequence[Sentence], k: int) -> Lists:
        return nbest_within_limit(self._parse, sentences, k)

    def files(self) -> dict[str, bytes]:
        return storage.write(self.grammars, self.settings)

    @cached_property
    def _weights(self) -> list[Weights]:
        return [grammar.weights(self.settings.rule_smoothing) for grammar in self.grammars]

    @cached_property
    def _emitters(self) -> list[Callable[[Readings], Floats]]:
        return [self._lexicon.emitter(grammar) for grammar in (self._plain, *self.grammars)]

    def _parse(self, sentences: Sequence[Sentence], k: int) -> Lists:
        batches = (sentences[at : at + _BATCH] for at in range(0, len(sentences), _BATCH))
        return [found for batch in batches for found in self._parse_batch(batch, k)]

    def _parse_batch(
        self, sentences: Sequence[Sentence], k: int
    ) -> Iterator[list[Candidate[Tree]]]:
        types = list(dict.fromkeys(word for words in sentences for word in words))
        number = {word: index for index, word in enumerate(types)}
        readings, places = self._lexicon.look_up(types)
        emissions = [emit(readings) for emit in self._emitters]
        n_rules = len(self._backbone.rules)
        chains = np.concatenate([np.arange(n_rules), n_rules + readings.tags]).astype(np.int32)
        for words in sentences:
            rows = places[[number[word] for word in words]]
            edges, scores = self._scored_edges(rows, emissions, 1.0)
            if not len(edges):  # In a long, vague sentence no edge need be likely.
                edges, scores = self._scored_edges(rows, emissions, _SECOND_TRY)
            if not len(edges):
                yield []
                continue
            first = np.searchsorted(edges[:, HEAD], np.arange(edges[-1, HEAD] + 2))
            tails = edges[:, LEFT].copy(), edges[:, RIGHT].copy()
            forest = Forest(first.astype(np.int32), *tails, scores, chains[edges[:, RULE]])
            yield best_trees(forest, words, self._chains, k)

    def _scored_edges(
        self, rows: Ints, emissions: list[Floats], strictness: float
    ) -> tuple[Ints, Floats]:
        def posterior(index: int) -> Floats:
            if not len(edges):
                return np.zeros(0)
            blocks = self.grammars[index].blocks
            return posteriors(edges, blocks, self._weights[index], emissions[index + 1])

        threshold = strictness * self.settings.coarse_threshold
        edges = likely_edges(*self._coarse, rows, emissions[0], threshold)
        edges, _ = prune(edges, np.ones(len(edges)), 0.0, len(rows))
        threshold = strictness * self.settings.fine_threshold
        edges, first = prune(edges, posterior(0), threshold, len(rows))
        found = [first, *map(posterior, range(1, len(self.grammars)))]
        return edges, np.log(np.maximum(found, _LEAST_POSTERIOR)).mean(axis=0)


def load(files: Mapping[str, bytes]) -> Parser:
    return Parser(*storage.read(files))
