"""Corpus readers, a module a format. None of them needs spaCy.

A reader takes files (a mapping from name to text) and a counter of what it skips and why. It
yields a `Side`, which is one speaker's units or one document's, for each Doc to be made.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import Word, core

Side = list[list[Word]]
Files = Mapping[str, str]
Skipped = Counter[str]
Reader = Callable[[Files, Skipped], Iterator[Side]]

_CLOSING = re.compile(r"[.,?!;:…]+")


def lines(text: str) -> list[str]:
    """The lines as an editor numbers them, without a byte order mark."""
    return re.split(r"\r\n|\r|\n", text.removeprefix("\ufeff"))


def numbered(files: Files) -> Iterator[tuple[str, str]]:
    """Each line that is not blank, after its place for error messages."""
    for name, text in files.items():
        for number, line in enumerate(lines(text), 1):
            if line.strip():
                yield f"{name}, line {number}", line


def load_json(text: str, place: str) -> Any:
    try:
        return json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise DisflError(f"{place}: not valid JSON ({error}). Check the format.") from None


def attach(words: Iterable[Word]) -> list[Word]:
    """Attach free-standing punctuation to the word before, unless that has its own."""
    unit: list[Word] = []
    for word in words:
        if not _CLOSING.fullmatch(word.text):
            unit.append(word)
        elif unit and not _CLOSING.fullmatch(unit[-1].text[-1]):
            unit[-1] = unit[-1]._replace(text=unit[-1].text + word.text)
    return unit


def plain(text: str) -> list[Word]:
    return [Word(word) for word in text.split()]


def by_speaker(turns: Iterable[tuple[str, list[Word]]], skipped: Skipped) -> Iterator[Side]:
    """Gather (speaker, unit) pairs into a side for each speaker."""
    sides: dict[str, Side] = defaultdict(list)
    for speaker, unit in turns:
        if any(core(word.text)[1] for word in unit):
            sides[speaker].append(unit)
        else:
            skipped["units without a word"] += 1
    return iter(sides.values())
