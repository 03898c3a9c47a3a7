"""Speech as every format gives it: segments of one speaker, with or without timed words."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from spacy_disfl.scheme import Mark, core
from spacy_disfl.transcripts.cells import Edit, keep_lines, spread, to_edits

# Seconds. No repair is looked for across a longer silence.
_LONGEST_PAUSE = 5.0
# Seconds. Whoever goes on this soon was talking over the other speaker, not interrupted.
_UNBROKEN = 0.5


class Tag(NamedTuple):
    """A `Mark` that the model found, whether or not the settings remove it."""

    start: int
    end: int
    tag: str
    score: float
    repair_type: str | None
    repair: str | None


@dataclass(slots=True, eq=False)
class TimedWord:
    """An entry of a file's word list, with the punctuation that clings to it."""

    text: str
    start: float | None = None  # seconds
    end: float | None = None
    confidence: float | None = None
    # Where it lies in its segment's text. None if the word list has it and the text does not.
    chars: tuple[int, int] | None = None
    # Set by tagging: what takes the word out, or else how it is now written if that changed.
    removal: Mark | None = None
    mended: str | None = None

    @property
    def fluent_text(self) -> str:
        return "" if self.removal else self.text if self.mended is None else self.mended


@dataclass(slots=True, eq=False)
class Segment:
    """A cue, utterance, row or turn: one speaker's words without their label."""

    text: str
    speaker: str | None = None
    start: float | None = None  # seconds
    end: float | None = None
    words: list[TimedWord] = field(default_factory=list)  # empty unless the file lists them
    new_turn: bool = False  # true where it cannot continue what came before, whoever speaks
    # Set by tagging, in characters of `text`. A removal that crosses segments is in each.
    removals: list[Mark] = field(default_factory=list)
    cells: list[str] | None = None  # None where nothing changes
    _placed: list[tuple[tuple[int, int], TimedWord]] | None = field(
        default=None, init=False, repr=False
    )

    @property
    def fluent_text(self) -> str:
        return self.text if self.cells is None else "".join(self.cells)

    @property
    def edits(self) -> list[Edit]:
        """Ordered, disjoint `(start, end, replacement)` that turn `text` into `fluent_text`."""
        return [] if self.cells is None else to_edits(self.text, self.cells)

    @property
    def is_emptied(self) -> bool:
        return self.cells is not None and not self.fluent_text.strip()

    def times(self, start_char: int, end_char: int) -> tuple[float | None, float | None]:
        """When a range of `text` was said: by its words' times, or else by the segment's."""
        if self._placed is None:
            self._placed = [(w.chars, w) for w in self.words if w.chars]
        first = bisect_right(self._placed, start_char, key=lambda placed: placed[0][1])
        last = bisect_left(self._placed, end_char, key=lambda placed: placed[0][0])
        inside = [word for _, word in self._placed[first:last]]
        start, end = (inside[0].start, inside[-1].end) if inside else (None, None)
        return self.start if start is None else start, self.end if end is None else end

    def annotate(self, removals: list[Mark], cells: list[str] | None) -> None:
        self.removals, self.cells = removals, cells
        ends = [mark.end for mark in removals]
        for word in self.words:
            word.removal = word.mended = None
            if word.chars is None or self.cells is None:
                continue
            start, end = word.chars
            old, new = self.text[start:end], "".join(self.cells[start:end]).strip()
            if new == old:
                continue
            i = bisect_right(ends, start)
            if i < len(ends) and removals[i].start < end and not core(new)[1]:
                word.removal = removals[i]
            elif old == word.text:
                word.mended = new


@dataclass(slots=True)
class Passage:
    """A text that is tagged as one, and where each segment starts in it."""

    text: str
    segments: list[Segment]
    offsets: list[int]
    # Whether `text` has spaces for the segments' line breaks, which fall in mid-sentence.
    is_unwrapped: bool = False
    edits: Sequence[Edit] = ()

    def annotate(self, removals: Sequence[Mark], edits: Sequence[Edit]) -> None:
        """Share out removals and edits of `text` among the segments, replacing earlier ones."""
        self.edits = edits
        cells = spread(self.text, edits) if edits else None
        for segment, start, own in zip(
            self.segments, self.offsets, self.share(removals), strict=True
        ):
            end = start + len(segment.text)
            part = cells[start:end] if cells else None
            if part and "".join(part) == self.text[start:end]:
                part = None
            if part and self.is_unwrapped:
                keep_lines(segment.text, part)
            segment.annotate(own, part)

    def share[R: (Mark, Tag)](self, ranges: Sequence[R]) -> Iterator[list[R]]:
        """Each segment's part of some ordered, disjoint ranges of `text`, in its own offsets."""
        ends = [each.end for each in ranges]
        for segment, start in zip(self.segments, self.offsets, strict=True):
            end, own = start + len(segment.text), []
            i = bisect_right(ends, start)
            while i < len(ends) and ranges[i].start < end:
                first, last = max(ranges[i].start, start), min(ends[i], end)
                own.append(ranges[i]._replace(start=first - start, end=last - start))
                i += 1
            yield own


def join(segments: list[Segment]) -> Passage:
    """One passage of segments that follow on."""
    offsets, at = [], 0
    for segment in segments:
        offsets.append(at)
        at += len(segment.text) + 1
    text = " ".join(segment.text for segment in segments)
    return Passage(text.replace("\n", " ").replace("\r", " "), segments, offsets, True)


def speaker_turns(segments: Iterable[Segment]) -> list[list[Segment]]:
    """Group the segments that a repair may cross."""
    turns: list[list[Segment]] = []
    latest: dict[str | None, list[Segment]] = {}
    speaking = None
    for segment in segments:
        turn = latest.get(segment.speaker)
        if turn is None or not _follows(turn[-1], segment, interrupted=turn is not speaking):
            turn = latest[segment.speaker] = []
            turns.append(turn)
        turn.append(segment)
        speaking = turn
    return turns


def _follows(before: Segment, after: Segment, *, interrupted: bool) -> bool:
    if after.new_turn:
        return False
    if before.end is None or after.start is None:
        return not interrupted
    pause = after.start - before.end
    return 0 <= pause < _UNBROKEN if interrupted else pause < _LONGEST_PAUSE
