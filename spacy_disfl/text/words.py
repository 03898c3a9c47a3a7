"""The words that the model reads. They depend on the text alone, never on a tokeniser."""

import re
from collections.abc import Iterator

from spacy_disfl.scheme import UNSPACED

_LETTERS = rf"(?:[^\W{UNSPACED}]++|[\u0300-\u036f\u00ad])+"
_JOINER = r"(?:['’\-‐‑&/@]|\.(?=[a-z\d]|[A-Z]\.)|(?<=\d)[,:](?=\d))"
# A single hyphen after a word marks a fragment; two are a dash.
_WORD = re.compile(rf"(?=[^\W_])(?:[{UNSPACED}]|{_LETTERS}(?:{_JOINER}{_LETTERS})*(?:-(?!-))?)")
_STUTTER = re.compile(r"([^\W\d_]+(?:['’][^\W\d_]+)?)-(?=\1)", re.IGNORECASE)


def find_words(text: str, start: int = 0, end: int | None = None) -> list[tuple[int, int]]:
    """The character range of each word, without its punctuation.

    A compound (`well-known`, `uh-huh`, `3:30`) is one word, so half of it can never go. It is
    split only where it might be a stutter (`b-b-but`, but also `re-read`): the model decides.
    """
    end = len(text) if end is None else end
    if text.find("-", start, end) < 0:
        return [match.span() for match in _WORD.finditer(text, start, end)]
    return list(iter_words(text, start, end))


def iter_words(text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[int, int]]:
    """`find_words`, for a reader that may stop early."""
    for match in _WORD.finditer(text, start, len(text) if end is None else end):
        first, last = match.span()
        if "-" in match[0]:
            while stutter := _STUTTER.match(text, first, last):
                yield stutter.span()
                first = stutter.end()
        yield first, last
