"""A Doc as the models read it."""

from typing import NamedTuple

from spacy.tokens import Doc

from spacy_disfl.nn.windows import Passage
from spacy_disfl.text.layout import Layout, scan
from spacy_disfl.text.words import find_words


class Speech(NamedTuple):
    doc: Doc
    text: str
    layout: Layout
    passages: list[Passage]  # those that have words
    words: list[list[tuple[int, int]]]  # each passage's words, as ranges of `text`

    @property
    def starts(self) -> list[int]:
        return [start for passage in self.words for start, _ in passage]


def read_speech(doc: Doc) -> Speech:
    text = doc.text
    speech = Speech(doc, text, scan(text), [], [])
    for offset, end in speech.layout.passages:
        spoken = speech.layout.speech[offset:end]
        if words := find_words(spoken):
            speech.passages.append(Passage(spoken, words))
            speech.words.append([(offset + first, offset + last) for first, last in words])
    return speech
