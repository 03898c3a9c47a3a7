"""How likely a word is under each subcategory of a tag, however seldom it was seen.

By Bayes' rule P(word | tag, x) / P(word) = P(tag | word) P(x | tag, word) / P(tag, x). A rare
word's tag leans on its spelling, and its subcategory on words that begin or end like it.
"""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spacy_disfl.parsing.kbest import NONE, Floats, Ints
from spacy_disfl.parsing.pcfg.backbone import Backbone
from spacy_disfl.parsing.pcfg.grammar import FLOOR, Grammar
from spacy_disfl.parsing.pcfg.settings import Settings
from spacy_disfl.parsing.pcfg.spelling import Speller

_LEAST_TAG_PROBABILITY = 1e-4
# A class is the words of one tag that share an affix. Both figures count words.
_FULL_CLASS = 10
_CLASS_PRIOR = 5


class Readings(NamedTuple):
    """Pairs of a word and a tag."""

    tags: np.ndarray  # as symbols
    probabilities: Floats  # of the tag, given the word
    entries: Ints  # the pair's place in the backbone's entries, or NONE
    classes: csr_array  # (pairs, classes): 1 where the pair belongs


def _affixes(word: str) -> list[tuple[int, str]]:
    return list(enumerate([word[:1], word[-1:], word[-2:]]))


class Lexicon:
    """What all the grammars of one treebank share."""

    def __init__(self, backbone: Backbone, counts: Floats, settings: Settings) -> None:
        self._settings = settings
        self._tags = np.flatnonzero(backbone.is_tag)
        self._words = _numbered(word for word, _ in backbone.entries)
        self._affixes = _numbered(affix for word in self._words for affix in _affixes(word))
        rows = np.array([self._words[word] for word, _ in backbone.entries])
        tags = np.searchsorted(self._tags, backbone.entry_tags)
        # In these tables, with a column a tag, the last row stands for anything unknown.
        self._counts = np.zeros((len(self._words) + 1, len(self._tags)))
        self._entries = np.full(self._counts.shape, NONE, np.int32)
        self._counts[rows, tags], self._entries[rows, tags] = counts, np.arange(len(counts))
        self._classes = np.full((len(self._affixes) + 1, len(self._tags)), NONE, np.int32)
        self._classes[self._affix_rows(self._words)[rows], tags[:, None]] = 0
        seen = self._classes != NONE
        self._n_classes = seen.sum()
        self._classes[seen] = np.arange(self._n_classes)

        self.seen = self._readings(list(self._words), self._counts[:-1], rows, tags)
        by_tag = np.ones(len(counts)), (backbone.entry_tags, np.arange(len(counts)))
        self._by_tag = csr_array(by_tag, shape=(len(backbone.symbols), len(counts)))
        # A class of many words says little about each, and must not drown out a small one.
        sizes = self.seen.classes.sum(axis=0)
        self._by_class = csr_array((self.seen.classes * (_FULL_CLASS / (_FULL_CLASS + sizes))).T)

    @cached_property
    def _speller(self) -> Speller:
        return Speller(list(self._words), self._counts[:-1])

    def look_up(self, words: Sequence[str]) -> tuple[Readings, Ints]:
        """The words' likely readings, and (words, symbols) of their places there, or NONE."""
        counts = self._counts[[self._words.get(word, NONE) for word in words]]
        counts += self._settings.tag_prior * self._speller.guess(words)
        rows, tags = np.nonzero(_shares(counts) > _LEAST_TAG_PROBABILITY)
        places = np.full((len(words), self._by_tag.shape[0]), NONE, np.int32)
        places[rows, self._tags[tags]] = np.arange(len(tags))
        return self._readings(words, counts, rows, tags), places

    def emitter(self, grammar: Grammar) -> Callable[[Readings], Floats]:
        """The M step for words: a function to (readings, width) of P(word | tag, x) / P(word)."""
        counts = grammar.entry_counts
        exists = np.arange(counts.shape[1]) < grammar.sizes[:, None]
        totals = self._by_tag @ counts + FLOOR * exists
        types = _shares(counts)
        priors = self._by_class @ types, _CLASS_PRIOR * _shares(self._by_tag @ types)
        return partial(self._emissions, counts, totals, *priors)

    def _emissions(
        self, counts: Floats, totals: Floats, of_class: Floats, of_tag: Floats, readings: Readings
    ) -> Floats:
        prior, smoothing = self._settings.word_prior, self._settings.word_smoothing
        alike = _shares(readings.classes @ of_class + of_tag[readings.tags])
        own = counts[readings.entries] * (readings.entries != NONE)[:, None]
        shares = (1 - smoothing) * _shares(own + prior * alike)
        shares += (smoothing * _shares(totals))[readings.tags]
        shares *= (totals.sum() / np.maximum(totals, FLOOR))[readings.tags]
        return shares * readings.probabilities[:, None]

    def _readings(
        self, words: Sequence[str], counts: Floats, rows: np.ndarray, tags: np.ndarray
    ) -> Readings:
        """The cells (`rows`, `tags`) of `counts`, which is (words, tags)."""
        entries = self._entries[[self._words.get(word, NONE) for word in words]][rows, tags]
        classes = self._classes[self._affix_rows(words)[rows], tags[:, None]]
        known = classes != NONE
        ones = np.ones(known.sum()), (np.nonzero(known)[0], classes[known])
        matrix = csr_array(ones, shape=(len(rows), self._n_classes))
        return Readings(self._tags[tags], _shares(counts)[rows, tags], entries, matrix)

    def _affix_rows(self, words: Iterable[str]) -> np.ndarray:
        return np.array([[self._affixes.get(a, NONE) for a in _affixes(word)] for word in words])


def _numbered[Key](keys: Iterable[Key]) -> dict[Key, int]:
    return {key: index for index, key in enumerate(dict.fromkeys(keys))}


def _shares(counts: Floats) -> Floats:
    """Each row over its sum. For short rows a product is much quicker than `sum`."""
    return counts * (1 / np.maximum(counts @ np.ones(counts.shape[1]), FLOOR))[:, None]
