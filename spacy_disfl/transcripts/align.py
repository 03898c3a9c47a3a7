"""Keep the copies of a transcript's words in step, even where they do not quite agree."""

import heapq
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from itertools import accumulate

from spacy_disfl.text.words import find_words
from spacy_disfl.transcripts.segments import Segment, TimedWord

# How many words ahead to look for agreement after a difference. It keeps the work linear.
_WINDOW = 40
_PAUSE = 1.0  # seconds


def pair_up(left: Sequence[str], right: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The indices of the items that two nearly equal sequences have in common."""
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            yield i, j
            i, j = i + 1, j + 1
        else:
            ahead = SequenceMatcher(None, left[i : i + _WINDOW], right[j : j + _WINDOW], False)
            agreement = ahead.get_matching_blocks()[0]
            i, j = i + agreement.a, j + agreement.b


def locate(text: str, pieces: Sequence[str]) -> list[tuple[int, int] | None]:
    """Where each piece lies in a text that is made of them, more or less."""
    ranges: list[tuple[int, int] | None] = []
    at = 0
    for piece in pieces:
        start = text.find(piece, at)
        if start < 0 or text[at:start].strip():
            return _locate_loosely(text, pieces)
        at = start + len(piece)
        ranges.append((start, at))
    return ranges if not text[at:].strip() else _locate_loosely(text, pieces)


def _locate_loosely(text: str, pieces: Sequence[str]) -> list[tuple[int, int] | None]:
    bounds = find_words(text)
    words = [(i, piece, *span) for i, piece in enumerate(pieces) for span in find_words(piece)]
    ranges: list[tuple[int, int] | None] = [None] * len(pieces)
    spelt = [piece[a:b].lower() for _, piece, a, b in words]
    for j, k in pair_up(spelt, [text[a:b].lower() for a, b in bounds]):
        (i, piece, offset, _), (start, end) = words[j], bounds[k]
        if start >= offset and text.startswith(piece, start - offset):
            start, end = start - offset, start - offset + len(piece)
        earlier = ranges[i]
        ranges[i] = (earlier[0] if earlier else start, end)
    return ranges


def with_words(segment: Segment, words: list[TimedWord]) -> Segment:
    """Give a segment the word list that a file holds beside its text."""
    for word, chars in zip(words, locate(segment.text, [w.text for w in words]), strict=True):
        word.chars = chars
    segment.words = words
    return segment


def from_words(
    words: Sequence[TimedWord], speakers: Sequence[str | None] | None = None
) -> list[Segment]:
    """The segments of a bare word list. A pause or another speaker starts a new one."""
    speakers = speakers or [None] * len(words)
    segments, first = [], 0
    for i, word in enumerate(words, 1):
        if i < len(words) and speakers[i] == speakers[first]:
            start = words[i].start
            if start is None or word.end is None or start - word.end < _PAUSE:
                continue
        segments.append(spell_out(list(words[first:i]), speakers[first]))
        first = i
    return segments


def spell_out(words: list[TimedWord], speaker: str | None = None) -> Segment:
    at = 0
    for word in words:
        word.chars = (at, at + len(word.text))
        at += len(word.text) + 1
    start = next((word.start for word in words if word.start is not None), None)
    end = next((word.end for word in reversed(words) if word.end is not None), None)
    return Segment(" ".join(word.text for word in words), speaker, start, end, words)


def interleave(tracks: Sequence[list[Segment]]) -> list[Segment]:
    """The segments of channels or tiers that were recorded side by side, in order of time."""
    return list(heapq.merge(*tracks, key=lambda segment: segment.start or 0.0))


def mirror(copies: Sequence[str], changes: Sequence[tuple[str, str]]) -> list[str]:
    """Make changes in texts that, read in turn, are another copy of the same words.

    `changes` has every word as it was and as it is now: empty, if it was removed.
    """
    if all(old == new for old, new in changes):
        return list(copies)
    text = "\n".join(copies)
    cells = list(text)
    for (old, new), chars in zip(changes, locate(text, [c[0] for c in changes]), strict=True):
        if old == new or chars is None:
            continue
        start, end = chars
        if not new:
            # A copy that is punctuated otherwise loses what clings to the word, too.
            while end < len(text) and not (text[end].isspace() or text[end].isalnum()):
                end += 1
            while text[end : end + 1] == " ":
                end += 1
            if text[end : end + 1] in ("", "\n"):
                while start and cells[start - 1] in ("", " "):
                    start -= 1
        if not new or text[start:end] == old:
            cells[start:end] = [new] + [""] * (end - start - 1)
    ends = accumulate(len(copy) + 1 for copy in copies)
    return ["".join(cells[e - len(c) - 1 : e - 1]) for c, e in zip(copies, ends, strict=True)]


def changes_of(words: Sequence[TimedWord]) -> list[tuple[str, str]]:
    return [(word.text, word.fluent_text) for word in words]
