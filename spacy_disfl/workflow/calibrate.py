"""Settles a trained model's temperature and default threshold on development data."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_disfl.corpora.docs import read_spans
from spacy_disfl.lookup import find_tagger
from spacy_disfl.nn.shim import Passage
from spacy_disfl.pipeline.component import Prediction
from spacy_disfl.pipeline.measures import gold_view, words_lost
from spacy_disfl.pipeline.outputs import tag_probabilities
from spacy_disfl.pipeline.speech import read_speech
from spacy_disfl.scheme import TAGS

TEMPERATURES = np.arange(0.7, 2.55, 0.05).round(2).tolist()
THRESHOLDS = (0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95)


class Trial(NamedTuple):
    threshold: float
    f1: float  # on reparandum words, over the views `units` and `written`
    lost: float  # fluent words per 10,000


def typical_passages(nlp: Language, speech: Sequence[Doc], fluent: Sequence[Doc]) -> list[Passage]:
    """A few thousand words in every style, to find the ranges of the network's values in."""
    rng = Random(0)
    sides = rng.sample(speech, min(len(speech), 12))
    passages = []
    for docs in (*(gold_view(nlp, sides, view) for view in ("units", "stream", "written")), fluent):
        for doc in rng.sample(docs, min(len(docs), 100)):
            passages += read_speech(nlp.make_doc(doc[:200].text)).passages
    return passages


def calibrate(nlp: Language, speech: Sequence[Doc], fluent: Sequence[Doc]) -> Iterator[Trial]:
    """Set the temperature that best fits `speech`, then try each threshold."""
    tagger = find_tagger(nlp)
    gold = gold_view(nlp, speech, "units") + gold_view(nlp, speech, "written")
    docs = [nlp.make_doc(doc.text) for doc in (*gold, *fluent)]
    predictions = tagger.predict(docs)
    tagger.cfg["temperature"] = _best_temperature(gold, predictions, tagger.spans_key)
    for threshold in THRESHOLDS:
        tagger.cfg["threshold"] = threshold
        tagger.set_annotations(docs, predictions)
        scores = tagger.score(map(Example, docs, gold))
        yield Trial(threshold, scores["reparandum_f"], words_lost(docs[len(gold) :]))


def choose(trials: Sequence[Trial], max_lost: float) -> Trial:
    """The most accurate of the safe thresholds or, if none is safe, the safest."""
    return min(trials, key=lambda trial: (max(trial.lost, max_lost), -trial.f1))


def _best_temperature(gold: Sequence[Doc], predictions: Sequence[Prediction], key: str) -> float:
    pairs = list(zip(gold, predictions, strict=False))
    logits = np.concatenate([logits for _, (_, logits) in pairs])
    right = [
        TAGS.index(t) for doc, (speech, _) in pairs for t in read_spans(doc, speech.starts, key)[0]
    ]

    def likelihood(temperature: float) -> float:
        return np.log(tag_probabilities(logits, temperature)[range(len(right)), right] + 1e-9).sum()

    return max(TEMPERATURES, key=likelihood)
