"""The tagger's n-best analyses.

Analyses differ in which words are abandoned. The network judges each word on its own, so an
analysis's probability is a product over words, and the best ones are the cheapest sets of
changes to the likeliest. Every other word takes the likeliest of the remaining tags.
"""

import heapq
import math
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_disfl.errors import DisflError
from spacy_disfl.lookup import find_tagger
from spacy_disfl.pipeline.extensions import annotate, group_passages
from spacy_disfl.pipeline.outputs import N_OUTPUTS, Floats, tag_probabilities
from spacy_disfl.reranking.lists import Candidate, Sentence
from spacy_disfl.scheme import DISCOURSE, EDIT, FLUENT, IN_REPAIR, REPARANDUM, TAGS, core

# Rerankers never see an analysis whose log-probability is this far below the best one's.
BEAM = 9.0
_R = TAGS.index(REPARANDUM)
_OTHERS = [i for i in range(len(TAGS)) if i != _R]
_SENTENCES_PER_BATCH = 2000


class Tagging(NamedTuple):
    """One analysis of a sentence."""

    words: tuple[str, ...]
    tags: tuple[str, ...]
    repairs: tuple[int | None, ...]  # as in `Word`, and read only where the tag is REPARANDUM


class Beliefs(NamedTuple):
    """What the network says of each word."""

    odds: list[float]  # the log-odds that it is abandoned
    otherwise: list[str]  # its tag if it is not
    repairs: list[int]  # the length of its repair if it is

    def part(self, rows: slice) -> Beliefs:
        return Beliefs(self.odds[rows], self.otherwise[rows], self.repairs[rows])


def nbest(nlp: Language, text: str, k: int = 10) -> list[Candidate[Doc]]:
    """The `k` likeliest analyses of an utterance, as tagged Docs with their log-probabilities.

    They are the network's own: no threshold, caution, guard or reranker has touched them.
    """
    tagger = find_tagger(nlp)
    ((speech, logits),) = tagger.predict([nlp.make_doc(text)])
    temperature = tagger.cfg["temperature"]
    words = [speech.text[start:end] for passage in speech.words for start, end in passage]
    doubts = (1 - tag_probabilities(logits, temperature)[:, 0]).tolist()
    docs = []
    for (_, tags, repairs), logprob in taggings(words, read_beliefs(logits, temperature), k):
        its = speech._replace(doc=nlp.make_doc(text))
        found = group_passages(its, list(tags), list(repairs), doubts)
        language = tagger.cfg["language"]
        annotate(its, found, tagger.policy, spans_key=tagger.spans_key, language=language)
        docs.append(Candidate(its.doc, logprob))
    return docs


def sentence_lists(
    nlp: Language, sentences: Sequence[Sentence], k: int
) -> list[list[Candidate[Tagging]]]:
    """The n-best list of each sentence, as far as `BEAM`."""
    tagger = find_tagger(nlp)
    lists = []
    for first in range(0, len(sentences), _SENTENCES_PER_BATCH):
        batch = sentences[first : first + _SENTENCES_PER_BATCH]
        docs = [nlp.make_doc(" ".join(words)) for words in batch]
        for words, (speech, logits) in zip(batch, tagger.predict(docs), strict=True):
            logits = _by_word(words, speech.starts, logits)
            lists.append(taggings(words, read_beliefs(logits, tagger.cfg["temperature"]), k, BEAM))
    return lists


def _by_word(words: Sentence, starts: list[int], logits: Floats) -> Floats:
    """A word takes the row at its first letter. One that the tagger passes over is fluent."""
    fluent = np.zeros((1, N_OUTPUTS), np.float32)
    fluent[0, TAGS.index(FLUENT)] = 100
    rows = []
    for word, offset in zip(
        words, accumulate((len(w) + 1 for w in words), initial=0), strict=False
    ):
        row = bisect_left(starts, letter := offset + core(word)[0])
        rows.append(row if starts[row : row + 1] == [letter] else len(logits))
    return np.concatenate([logits, fluent])[rows]


def abandoned_odds(logits: Floats, temperature: float) -> Floats:
    scaled = logits[:, : len(TAGS)] / np.float32(temperature)
    return scaled[:, _R] - np.logaddexp.reduce(scaled[:, _OTHERS], axis=1)


def read_beliefs(logits: Floats, temperature: float) -> Beliefs:
    return Beliefs(
        abandoned_odds(logits, temperature).tolist(),
        [TAGS[_OTHERS[i]] for i in logits[:, _OTHERS].argmax(axis=1).tolist()],
        logits[:, len(TAGS) :].argmax(axis=1).tolist(),
    )


def taggings(
    words: Sentence, beliefs: Beliefs, k: int, beam: float = math.inf
) -> list[Candidate[Tagging]]:
    """Exactly the `k` best, but for those whose log-probability is `beam` below the first."""
    if k < 1:
        raise DisflError(f"k is {k}; ask for at least one analysis.")
    words, repairs = tuple(words), tuple(beliefs.repairs)
    costs = list(map(abs, beliefs.odds))
    best = -sum(math.log1p(math.exp(-cost)) for cost in costs)
    candidates = []
    for cost, changed in islice(_cheapest_sets(costs), k):
        if cost > beam:
            break
        abandoned = [odds > 0 for odds in beliefs.odds]
        for i in changed:
            abandoned[i] = not abandoned[i]
        tags = tuple(_tags(abandoned, beliefs.otherwise))
        candidates.append(Candidate(Tagging(words, tags, repairs), best - cost))
    return candidates


def _cheapest_sets(costs: Sequence[float]) -> Iterator[tuple[float, list[int]]]:
    """Every set of indices with its total cost, the cheapest first.

    With the costs in order, a set leads to two others: one adds the index after its last, and
    one moves its last there. That reaches each set once, and never from a dearer one.
    """
    yield 0.0, []
    order = sorted(range(len(costs)), key=costs.__getitem__)
    heap: list[tuple[float, tuple[int, ...]]] = [(costs[i], (0,)) for i in order[:1]]
    while heap:
        total, places = heapq.heappop(heap)
        yield total, [order[place] for place in places]
        if (after := places[-1] + 1) < len(order):
            grown = total + costs[order[after]]
            heapq.heappush(heap, (grown, (*places, after)))
            heapq.heappush(heap, (grown - costs[order[after - 1]], (*places[:-1], after)))


def _tags(abandoned: Sequence[bool], otherwise: Sequence[str]) -> Iterator[str]:
    in_repair = False
    for is_abandoned, tag in zip(abandoned, otherwise, strict=True):
        if is_abandoned:
            tag = REPARANDUM
        elif in_repair and tag == DISCOURSE:
            tag = EDIT
        in_repair = is_abandoned or (in_repair and tag in IN_REPAIR)
        yield tag
