"""Settles a trained model's temperature, default threshold and caution on development data."""

from collections.abc import Sequence
from random import Random

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from spacy_disfl.corpora.docs import read_spans
from spacy_disfl.lookup import find_tagger
from spacy_disfl.nn.windows import Passage
from spacy_disfl.pipeline.component import Prediction
from spacy_disfl.pipeline.measures import VIEWS, gold_view, words_lost
from spacy_disfl.pipeline.outputs import tag_probabilities
from spacy_disfl.pipeline.speech import read_speech
from spacy_disfl.scheme import TAGS

TEMPERATURES = np.arange(0.7, 2.55, 0.05).round(2).tolist()
THRESHOLDS = (0.5, 0.6, 0.7, 0.8)
CAUTIONS = (1.0, 2.0, 3.0, 5.0, 8.0, 12.0, 20.0, 30.0, 50.0, 80.0, 120.0, 200.0)


def typical_passages(nlp: Language, speech: Sequence[Doc], fluent: Sequence[Doc]) -> list[Passage]:
    """A few thousand words in every style, to find the ranges of the network's values in."""
    rng = Random(0)
    # A dozen sides, or more where they are single sentences.
    enough = max(12, 2000 * len(speech) // max(sum(map(len, speech)), 1))
    sides = rng.sample(speech, min(len(speech), enough))
    passages = []
    for docs in (*(gold_view(nlp, sides, view) for view in VIEWS), fluent):
        for doc in rng.sample(docs, min(len(docs), 100)):
            passages += read_speech(nlp.make_doc(doc[:200].text)).passages
    return passages


def fit_speech(nlp: Language, speech: Sequence[Doc]) -> dict[float, float]:
    """Set the temperature and the threshold that fit best. Returns each threshold's F1.

    That is the F1 of reparanda, or of all that is removed if the model has only two labels.
    """
    tagger = find_tagger(nlp)
    gold = gold_view(nlp, speech, "units") + gold_view(nlp, speech, "written")
    docs = [nlp.make_doc(doc.text) for doc in gold]
    predictions = tagger.predict(docs)
    temperature = _best_temperature(gold, predictions, tagger.spans_key)
    # A fine-tuned model inherits its caution, which is to ask for the same logits as before.
    odds = (2 * tagger.cfg["caution"] - 1) ** (tagger.cfg["temperature"] / temperature)
    tagger.cfg |= {"temperature": temperature, "caution": round((odds + 1) / 2, 1)}
    scores, measure = {}, "removed_f" if tagger.two_labels else "reparandum_f"
    for threshold in THRESHOLDS:
        tagger.cfg["threshold"] = threshold
        tagger.set_annotations(docs, predictions)
        scores[threshold] = tagger.score(map(Example, docs, gold, strict=True))[measure]
    tagger.cfg["threshold"] = max(reversed(THRESHOLDS), key=scores.__getitem__)
    return scores


def make_safe(nlp: Language, fluent: Sequence[Doc], max_lost: float) -> dict[float, float]:
    """Raise the caution until `fluent` loses at most so many words in 10,000, if it can.

    Returns the loss at each caution tried.
    """
    tagger = find_tagger(nlp)
    docs = [nlp.make_doc(doc.text) for doc in fluent]
    predictions = tagger.predict(docs)
    losses = {}
    for caution in CAUTIONS:
        tagger.cfg["caution"] = caution
        tagger.set_annotations(docs, predictions)
        losses[caution] = words_lost(docs)
        if losses[caution] <= max_lost:
            break
    return losses


def _best_temperature(gold: Sequence[Doc], predictions: Sequence[Prediction], key: str) -> float:
    pairs = list(zip(gold, predictions, strict=True))
    logits = np.concatenate([logits for _, (_, logits) in pairs])
    right = [
        TAGS.index(t) for doc, (speech, _) in pairs for t in read_spans(doc, speech.starts, key)[0]
    ]

    def likelihood(temperature: float) -> float:
        return np.log(tag_probabilities(logits, temperature)[range(len(right)), right] + 1e-9).sum()

    return max(TEMPERATURES, key=likelihood)
