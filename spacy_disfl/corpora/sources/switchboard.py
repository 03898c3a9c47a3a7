"""Switchboard, as SwDA's csv files and as the Penn Treebank's `.dps` files."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Iterator

from spacy_disfl.corpora.markup import parse_markup
from spacy_disfl.corpora.sources import Files, Side, Skipped, attach, by_speaker, lines
from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import FILLER, Word, bare, core

FILLERS = frozenset({"uh", "um"})
# Comments, noises, and the marks for overlap, doubt and a unit that goes on in a later row.
_NOT_WORDS = re.compile(r"\*.*|<+[^<>]*>+|\{(?![A-Z]\s)[^{}]*\}|#|\(\(|\)\)|--|\.\.\.")
_UNIT_END = re.compile(r"(?:(?<!\w)-\s?)?/")
# The Treebank splits `don't`, sometimes with a closing bracket between the halves.
_CLITIC = re.compile(r"((?: [\]}]){0,9}) (n't|'(?:s|re|ve|ll|d|m)?)(?!\S)", re.IGNORECASE)


def _filler(word: Word) -> Word:
    """Some fillers have no braces."""
    return Word(word.text, FILLER) if bare(word.text) in FILLERS else word


def _units(marked: dict[str, list[str]], skipped: Skipped) -> Iterator[tuple[str, list[Word]]]:
    """Parse each speaker's rows as one text, since brackets run on across the other's."""
    for speaker, rows in sorted(marked.items()):
        for text in filter(str.strip, _UNIT_END.split(" ".join(rows))):
            try:
                words = attach(parse_markup(text, fillers=FILLERS))
            except DisflError:
                skipped["units whose markup does not balance"] += 1
            else:
                yield speaker, [_filler(word) for word in words if core(word.text)[1]]


def read_swda(files: Files, skipped: Skipped) -> Iterator[Side]:
    for name, text in files.items():
        marked = defaultdict(list)
        try:
            file = io.StringIO(text.removeprefix("\ufeff"), newline=None)
            rows = list(csv.DictReader(file, strict=True))
        except csv.Error as error:
            raise DisflError(f"{name} is not SwDA's csv: {error}.") from None
        for row in rows:
            if row.get("caller") is None or row.get("text") is None:
                raise DisflError(f"{name} is not SwDA's csv: each row needs a caller and a text.")
            marked[row["caller"]].append(_NOT_WORDS.sub(" ", row["text"]))
        yield from by_speaker(_units(marked, skipped), skipped)


def read_annotated(files: Files, skipped: Skipped) -> Iterator[Side]:
    """SwDA without the conversations that nobody marked, whose repairs would pass for fluent."""
    marked = {name: text for name, text in files.items() if re.search(r"\{[FD] ", text)}
    skipped["conversations without disfluency markup"] += len(files) - len(marked)
    return read_swda(marked, skipped)


def _untagged(token: str) -> str:
    if token in ("E_S", "N_S"):
        return "/"
    word = token.rpartition("/")[0] or token
    return "" if word in ("MUMBLEx", "--") else word.replace("\\/", " ").replace("/", " ")


def read_dps(files: Files, skipped: Skipped) -> Iterator[Side]:
    """After a header, each turn is a line `SpeakerA1/SYM ./.` and then lines of `word/POS`."""
    for name, text in files.items():
        marked: dict[str, list[str]] = defaultdict(list)
        speaker = None
        for line in lines(text):
            if turn := re.match(r"\s*Speaker([AB])\d+/", line):
                speaker = turn[1]
            elif speaker:
                row = " ".join(filter(None, map(_untagged, line.split())))
                marked[speaker].append(_CLITIC.sub(r"\2\1", row))
        if not marked:
            raise DisflError(f"{name} is not a .dps file: no line starts like SpeakerA1/SYM.")
        yield from by_speaker(_units(marked, skipped), skipped)
