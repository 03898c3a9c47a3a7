"""Every word that a transcript says was spoken, and what is known of when."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from spacy_disfl.scheme import Mark, core
from spacy_disfl.text.ranges import Range, merged, overlaps
from spacy_disfl.text.words import find_words
from spacy_disfl.transcripts.segments import Segment, TimedWord


@dataclass(slots=True, eq=False)
class Spoken:
    """Times are milliseconds. A word without its own has the whole gap in which it must lie."""

    segment: Segment
    text: str
    chars: Range | None  # of its letters, in the segment's text
    confidence: float | None
    is_timed: bool
    start: int
    end: int


def spoken_words(segments: Sequence[Segment]) -> dict[Segment, list[Spoken]]:
    """Each segment's words: those of its word list, and those that only its text has."""
    found: dict[Segment, list[Spoken]] = {}
    waiting: list[Spoken] = []  # for the next known time, which ends their gap
    last = 0

    def reach(start: float | None, end: float | None) -> None:
        nonlocal last
        if start is not None and end is not None:
            for word in waiting:
                word.end = max(word.start, round(start * 1000))
            waiting.clear()
            last = round(end * 1000)

    for segment in segments:
        reach(segment.start, segment.start)
        found[segment] = []
        for word, chars in _words(segment):
            spoken = Spoken(segment, word.text, chars, word.confidence, False, last, last)
            if word.start is None or word.end is None:
                waiting.append(spoken)
            else:
                reach(word.start, word.end)
                spoken.is_timed, spoken.start, spoken.end = True, round(word.start * 1000), last
            found[segment].append(spoken)
        reach(segment.end, segment.end)
    return found


def _words(segment: Segment) -> Iterator[tuple[TimedWord, Range | None]]:
    listed = merged(word.chars for word in segment.words if word.chars)
    unlisted = [chars for chars in find_words(segment.text) if not overlaps(listed, *chars)][::-1]

    def unlisted_before(offset: int) -> Iterator[tuple[TimedWord, Range]]:
        while unlisted and unlisted[-1][0] < offset:
            start, end = unlisted.pop()
            yield TimedWord(segment.text[start:end]), (start, end)

    for word in segment.words:
        if word.chars is None:
            yield word, None
            continue
        offset = word.chars[0]
        yield from unlisted_before(offset)
        start, end = core(segment.text[slice(*word.chars)])
        if end or word.start != word.end:  # Punctuation that takes no time was not said.
            yield word, (offset + start, offset + end) if end else None
    yield from unlisted_before(len(segment.text))


def removal_of(word: Spoken) -> Mark | None:
    """The removal that takes any of a word."""
    removals = word.segment.removals
    if word.chars is None:
        return None
    i = bisect_right(removals, word.chars[0], key=lambda mark: mark.end)
    return removals[i] if i < len(removals) and removals[i].start < word.chars[1] else None
