"""A training example as the models read it."""

from itertools import islice
from typing import NamedTuple

from spacy.training import Example

from spacy_disfl.corpora.docs import read_spans
from spacy_disfl.corpora.mixture import UNLABELLED
from spacy_disfl.errors import DisflError
from spacy_disfl.nn.windows import Passage
from spacy_disfl.pipeline.speech import Speech, read_speech
from spacy_disfl.scheme import FLUENT, IN_REPAIR, REPARANDUM, TAGS


class Lesson(NamedTuple):
    """The gold has an entry a word, or none where the example has no gold spans."""

    speech: Speech
    tags: list[str]
    repairs: list[int | None]


def read_lesson(example: Example, spans_key: str, two_labels: bool) -> Lesson:
    gold, speech = example.reference, read_speech(example.predicted)
    if spans_key not in gold.spans:
        return Lesson(speech, [], [])
    if gold.text.rstrip() != speech.text.rstrip():
        raise DisflError(f"An example's two texts differ: {gold.text[:60]!r}.")
    tags, repairs = read_spans(gold, speech.starts, spans_key)
    if unknown := set(tags).difference(TAGS):
        raise DisflError(f"Gold spans are labelled {sorted(unknown)}. Use {TAGS[1:]}.")
    dropped, unlabelled = (tag in IN_REPAIR for tag in tags), UNLABELLED in gold.user_data
    speech.passages[:] = [
        Passage(text, words, unlabelled, list(islice(dropped, len(words))))
        for text, words, *_ in speech.passages
    ]
    if two_labels:
        tags = [REPARANDUM if tag in IN_REPAIR else FLUENT for tag in tags]
        repairs = [None] * len(tags)
    return Lesson(speech, tags, repairs)
