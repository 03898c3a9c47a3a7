"""A trained model picks the next stage's data: labels for speech, and its own mistakes."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from random import Random

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_disfl.corpora.docs import Unit, from_doc, join, to_doc
from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.lookup import find_tagger
from spacy_disfl.pipeline.outputs import tag_probabilities
from spacy_disfl.scheme import REPARANDUM, TAGS

# Fluent text in which a word seems this likely to be abandoned is worth training on again.
_HARD = 0.02


def sample(path: Path, words: int) -> Iterator[list[Unit]]:
    """Docs in a random order, without their spans, until about this many words are read."""
    docs = read_docs(str(path))
    for doc in Random(0).sample(docs, len(docs)):
        if words <= 0:
            return
        units = from_doc(doc, spans_key="")
        words -= sum(map(len, units))
        yield units


def label(nlp: Language, sides: Iterable[list[Unit]]) -> Iterator[Doc]:
    """Tag speech as it was transcribed.

    Training also shows it without the punctuation, dashes and fragments that gave the repairs
    away, so the student learns what its teacher could not have done.
    """
    return nlp.pipe(to_doc(nlp, units, labelled=False) for units in sides if units)


def mine(nlp: Language, texts: Iterable[list[Unit]]) -> Iterator[Doc]:
    """The fluent lines that the model is tempted to cut, labelled as fluent."""
    tagger = find_tagger(nlp)
    for units in minibatch(chain.from_iterable(texts), 2000):
        predictions = tagger.predict(nlp.make_doc(join(unit)) for unit in units)
        for unit, (_, logits) in zip(units, predictions, strict=True):
            if (tag_probabilities(logits)[:, TAGS.index(REPARANDUM)] > _HARD).any():
                yield to_doc(nlp, [unit])
