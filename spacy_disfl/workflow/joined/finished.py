"""Rerankers for a tagger that is already trained."""

import time
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from spacy_disfl.corpora.docs import read_spans
from spacy_disfl.lookup import find_tagger
from spacy_disfl.pipeline import copies
from spacy_disfl.pipeline.component import Prediction
from spacy_disfl.pipeline.nbest import Tagging, sentence_lists
from spacy_disfl.pipeline.ngrams import LanguageModel
from spacy_disfl.pipeline.reranker import K, TagReranker
from spacy_disfl.reranking import overlap
from spacy_disfl.reranking.learners import learner_named
from spacy_disfl.reranking.lists import oracle
from spacy_disfl.workflow.joined import scores
from spacy_disfl.workflow.joined.scores import Row

_BATCH = 500


class Graded:
    """A tagger's n-best lists, with how right each candidate is."""

    def __init__(self, nlp: Language, gold: Sequence[Tagging]) -> None:
        self.lists = sentence_lists(nlp, [analysis.words for analysis in gold], K)
        self.starts = np.fromiter(accumulate(map(len, self.lists[:-1]), initial=0), int)
        self.tallies = scores.tallies(
            (right for right, row in zip(gold, self.lists, strict=True) for _ in row),
            (candidate.analysis for row in self.lists for candidate in row),
        )

    @property
    def quality(self) -> list[list[float]]:
        return [row.tolist() for row in np.split(overlap.quality(self.tallies), self.starts[1:])]

    def f1(self, places: np.ndarray) -> float:
        return overlap.corpus_f1(self.tallies[self.starts + places])

    def best(self) -> list[Tagging]:
        return [row[i].analysis for row, i in zip(self.lists, oracle(self.quality), strict=True)]


def fit(method: str, language_model: LanguageModel, train: Graded, dev: Graded) -> TagReranker:
    """`train` is from a tagger that has not seen its sentences. `dev` only picks the settings."""
    learner = learner_named(method)
    lists, dev_lists = (copies.featurise(method, language_model, g.lists) for g in (train, dev))
    model = learner.tune(lists, train.quality, dev_lists, dev.f1)
    return TagReranker(method, language_model, model)


def compare(nlp: Language, rerankers: Sequence[TagReranker], gold: Sequence[Tagging]) -> list[Row]:
    """What the component tags without a reranker and with each, and how fast.

    The network runs once, and its time counts towards every row.
    """
    tagger, size = find_tagger(nlp), sum(len(analysis.words) for analysis in gold)
    began = time.process_time()
    docs = [nlp.make_doc(" ".join(analysis.words)) for analysis in gold]
    batches = [docs[start : start + _BATCH] for start in range(0, len(docs), _BATCH)]
    predictions: list[list[Prediction]] = [tagger.predict(batch) for batch in batches]
    shared, rows = time.process_time() - began, []
    for tagger.reranker in (None, *rerankers):
        began = time.process_time()
        for batch, its_predictions in zip(batches, predictions, strict=True):
            tagger.set_annotations(batch, its_predictions)
        speed = size / (shared + time.process_time() - began)
        found = [_read(doc, right, tagger.spans_key) for doc, right in zip(docs, gold, strict=True)]
        name = tagger.reranker.method if tagger.reranker else "No reranker"
        rows.append(Row(name, found, f"{round(speed, -2):,.0f}"))
    tagger.reranker = None
    return rows


def _read(doc: Doc, gold: Tagging, spans_key: str) -> Tagging:
    starts = list(accumulate((len(word) + 1 for word in gold.words[:-1]), initial=0))
    tags, repairs = read_spans(doc, starts, spans_key)
    return Tagging(gold.words, tuple(tags), tuple(repairs))
