"""Plain text and Markdown, with or without speaker labels and timestamps."""

import re

from spacy_disfl.text.edits import apply
from spacy_disfl.text.layout import turns
from spacy_disfl.transcripts.clock import Retime, parse_time, remap
from spacy_disfl.transcripts.segments import Passage, Segment
from spacy_disfl.transcripts.transcript import Transcript

_TIME = re.compile(r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,3})?|\d{1,5}\.\d{1,3}")


class PlainText(Transcript):
    format = "text"
    extensions = (".txt", ".md", ".markdown", ".text")

    def _read(self) -> list[Segment]:
        found, segments = turns(self.source), []
        self._times: list[re.Match[str]] = []
        following = None  # A turn ends where its label says, or else at the next timestamp.
        for turn in reversed(found):
            times = list(_TIME.finditer(self.source, turn.label_start, turn.start))
            self._times += times if turn.time is not None else []
            end = None if turn.time is None else parse_time(times[1][0]) if times[1:] else following
            text = self.source[turn.start : turn.end]
            segments.append(Segment(text, turn.speaker, turn.time, end, new_turn=True))
            following = following if turn.time is None else turn.time
        segments.reverse()
        # The component finds labels, paragraphs and code by itself, so it reads the whole file.
        self._passage = Passage(self.source, segments, [turn.start for turn in found])
        return segments

    def passages(self) -> list[Passage]:
        return [self._passage]

    def _write(self, retime: Retime | None) -> str:
        times = [(*time.span(), remap(time[0], retime)) for time in self._times] if retime else []
        return apply(self.source, sorted([*self._passage.edits, *times]))
