"""The AMI Meeting Corpus: NXT stand-off XML, a file for each layer, meeting and speaker."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from xml.etree.ElementTree import Element, ParseError, fromstring

from spacy_disfl.corpora.sources import Files, Side, Skipped, by_speaker
from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import (
    DISCOURSE,
    EDIT,
    FILLER,
    FLUENT,
    IN_REPAIR,
    REPARANDUM,
    Word,
)

LAYERS = (".words.xml", ".segments.xml", ".dialog-act.xml", ".disfluency.xml")
_NITE = "{http://nite.sourceforge.net/}"
_FILLERS = ("uh", "um")
# Ids in ontologies/dsfl-types.xml, weakest tag first.
_REPARANDUM, _REPARANS = "ami_dsfl_19", "ami_dsfl_18"
_TAGS = {
    "ami_dsfl_3": DISCOURSE,
    "ami_dsfl_4": EDIT,
    "ami_dsfl_15": REPARANDUM,  # a slip of the tongue
    "ami_dsfl_16": REPARANDUM,  # a stutter
    _REPARANDUM: REPARANDUM,
}


def _ids(pointer: Element) -> list[str]:
    return re.findall(r"id\(([^()]+)\)", pointer.get("href", ""))


def _type(dsfl: Element) -> str:
    pointer = dsfl.find(f"{_NITE}pointer[@role='dsfl-type']")
    return "" if pointer is None else "".join(_ids(pointer))


def _combine(old: str, new: str) -> str:
    """As in Switchboard, a discourse marker inside a reparandum is an editing term."""
    if old == DISCOURSE and new != DISCOURSE:
        return EDIT
    return new if old == FLUENT else old


def _word(element: Element) -> Word:
    text = (element.text or "").replace("_", "")
    text += "-" if element.get("trunc") else ""
    return Word(text, FILLER if text.lower() in _FILLERS else FLUENT)


class _Speaker:
    """One speaker's stream of words, punctuation and noises, which the other layers point into."""

    def __init__(self, stream: Element) -> None:
        self.stream = stream
        self.places = {element.get(f"{_NITE}id"): i for i, element in enumerate(stream)}
        self.words = {
            i: _word(element)
            for i, element in enumerate(stream)
            if element.tag == "w" and not element.get("punc") and element.text
        }

    def covered(self, element: Element) -> list[int]:
        ranges = [
            [self.places[id_] for id_ in _ids(child) if id_ in self.places]
            for child in element.iter(f"{_NITE}child")
        ]
        return [i for ends in ranges if ends for i in range(ends[0], ends[-1] + 1)]

    def tag(self, layer: Element) -> None:
        words = self.words
        for kind, tag in _TAGS.items():
            for dsfl in layer.iter("dsfl"):
                for i in self.covered(dsfl) if _type(dsfl) == kind else ():
                    if i in words:
                        words[i] = words[i]._replace(tag=_combine(words[i].tag, tag))
        # Outer repairs come first in the file and decide the length.
        for repair in layer.iter("dsfl"):
            parts = {_type(dsfl): self.covered(dsfl) for dsfl in repair.findall("dsfl")}
            kept = [i for i in parts.get(_REPARANS, ()) if i in words]
            abandoned = parts.get(_REPARANDUM)
            if kept and abandoned and max(kept) > max(abandoned):
                between = range(max(abandoned) + 1, max(kept) + 1)
                length = sum(i in words and words[i].tag not in IN_REPAIR for i in between)
                for i in abandoned:
                    if i in words and words[i].tag == REPARANDUM and words[i].repair is None:
                        words[i] = words[i]._replace(repair=length)

    def unit(self, element: Element) -> list[Word]:
        unit: list[Word] = []
        for i in self.covered(element):
            if i in self.words:
                unit.append(self.words[i])
            elif unit and self.stream[i].get("punc"):
                unit[-1] = unit[-1]._replace(text=unit[-1].text + (self.stream[i].text or ""))
        return unit


def read_ami(files: Files, skipped: Skipped, *, labelled: bool = True) -> Iterator[Side]:
    """A unit is a dialogue act or, in a meeting that has none, a transcriber's segment."""
    names = {PurePath(name).name: name for name in files}

    def layer(speaker: str, kind: str) -> Element | None:
        name = names.get(f"{speaker}.{kind}.xml")
        try:
            return fromstring(files[name]) if name else None
        except ParseError as error:
            raise DisflError(f"{name} is not valid XML ({error}). Fetch it again.") from None

    for side in dict.fromkeys(name.rsplit(".", 2)[0] for name in names):
        stream, units = layer(side, "words"), layer(side, "dialog-act")
        units = layer(side, "segments") if units is None else units
        marks = layer(side, "disfluency") if labelled else Element("none")
        if stream is None or units is None or marks is None:
            skipped["speakers without words, units or disfluency labels"] += 1
            continue
        speaker = _Speaker(stream)
        speaker.tag(marks)
        yield from by_speaker(((side, speaker.unit(unit)) for unit in units), skipped)
