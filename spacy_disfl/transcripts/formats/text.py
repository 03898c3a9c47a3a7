"""Plain text and Markdown, with or without speaker labels and timestamps."""

import re
from collections.abc import Iterator

from spacy_disfl.text.layout import turns
from spacy_disfl.transcripts.cells import spread
from spacy_disfl.transcripts.clock import Retime, parse_time, remap
from spacy_disfl.transcripts.segments import Passage, Segment
from spacy_disfl.transcripts.transcript import Transcript

_TIME = re.compile(r"\d{1,3}(?::\d\d){1,2}(?:[.,]\d{1,3})?|\d{1,5}\.\d{1,3}")


class PlainText(Transcript):
    format = "text"
    extensions = (".txt", ".md", ".markdown", ".text")

    def _read(self) -> list[Segment]:
        self._turns = turns(self.source)
        self._times: list[re.Match[str]] = []
        segments: list[Segment] = []
        unended: Segment | None = None  # A turn ends where its label says, or at the next time.
        for turn in self._turns:
            segment = Segment(self.source[turn.start : turn.end], turn.speaker, new_turn=True)
            if turn.time is not None:
                times = list(_TIME.finditer(self.source, turn.label_start, turn.start))
                self._times += times
                segment.speaker = turn.speaker or (segments[-1].speaker if segments else None)
                segment.start, segment.end = (
                    turn.time,
                    parse_time(times[1][0]) if times[1:] else None,
                )
                if unended:
                    unended.end = turn.time
                unended = None if times[1:] else segment
            segments.append(segment)
        # The component finds labels, paragraphs and code by itself, so it reads the whole file.
        self._passage = Passage(self.source, segments, [turn.start for turn in self._turns])
        return segments

    def passages(self) -> list[Passage]:
        return [self._passage]

    def _write(self, retime: Retime | None) -> str:
        times = [(*time.span(), remap(time[0], retime)) for time in self._times] if retime else []
        cells = spread(self.source, self._passage.edits)
        for start, end, new in [*times, *((start, end, "") for start, end in self._dropped())]:
            cells[start:end] = [new, *[""] * (end - start)][: end - start]
        return "".join(cells)

    def _dropped(self) -> Iterator[tuple[int, int]]:
        """Each turn that has only its label left, and the lesser of the gaps around it."""
        found, source = self._turns, self.source
        before, is_needed = None, False
        dropped = set()
        for turn, segment in zip(reversed(found), reversed(self.segments), strict=True):
            # A name stays for the sake of later turns that have only a timestamp.
            if segment.is_emptied and turn.label_start < turn.start:
                dropped.update([] if turn.speaker and is_needed else [turn])
                is_needed = is_needed and not turn.speaker
            else:
                is_needed = segment.speaker != turn.speaker
        for turn, following in zip(found, [*found[1:], None], strict=False):
            after = (turn.end, following.label_start if following else len(source))
            if turn not in dropped:
                before = after
                continue
            yield turn.label_start, turn.end
            if before and (
                not following or source.count("\n", *before) < source.count("\n", *after)
            ):
                before, after = after, before
            yield after
