"""The clean speech of a transcript as one text, and the way back from it."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

from spacy_disfl.text.edits import OffsetMap
from spacy_disfl.transcripts.segments import Segment, speaker_turns


class Location(NamedTuple):
    speaker: str | None
    start: float | None  # seconds
    end: float | None


class FluentText:
    """`text` has a paragraph for each turn, without labels, times or subtitles' markup."""

    def __init__(self, segments: Sequence[Segment]) -> None:
        self._segments: list[Segment] = []
        self._starts: list[int] = []
        self._maps: dict[Segment, OffsetMap] = {}
        parts: list[str] = []
        at = 0
        for turn in speaker_turns(segments):
            joiner = "\n\n" if parts else ""
            for segment in turn:
                if text := segment.fluent_text:
                    self._segments.append(segment)
                    self._starts.append(at + len(joiner))
                    parts.append(joiner + text)
                    at, joiner = at + len(parts[-1]), " "
        self.text = "".join(parts)

    def locate(self, start_char: int, end_char: int) -> Location:
        """Who began `text[start_char:end_char]`, and when it was said."""
        if not 0 <= start_char < end_char <= len(self.text):
            raise IndexError(
                f"({start_char}, {end_char}) is no range of {len(self.text)} characters."
            )
        first, last = (
            bisect_right(self._starts, start_char) - 1,
            bisect_left(self._starts, end_char) - 1,
        )
        start, end = self._times(first, start_char)[0], self._times(last, end_char - 1)[1]
        return Location(self._segments[first].speaker, start, end)

    def _times(self, index: int, char: int) -> tuple[float | None, float | None]:
        segment, char = self._segments[index], char - self._starts[index]
        if segment not in self._maps:
            self._maps[segment] = OffsetMap(segment.edits)
        start, end = self._maps[segment].to_original(char, char + 1)
        return segment.times(start, max(end, start + 1))
