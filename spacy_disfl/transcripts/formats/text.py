"""Plain text and Markdown, with or without speaker labels and timestamps."""

from spacy_disfl.text.edits import apply
from spacy_disfl.text.layout import turns
from spacy_disfl.transcripts.segments import Passage, Segment
from spacy_disfl.transcripts.transcript import Retime, Transcript


class PlainText(Transcript):
    format = "text"
    extensions = (".txt", ".md", ".markdown", ".text")

    def _read(self) -> list[Segment]:
        self._turns = turns(self.source)
        ends = [turn.time for turn in self._turns[1:]] + [None]
        return [
            Segment(self.source[turn.start : turn.end], turn.speaker, turn.time, end, new_turn=True)
            for turn, end in zip(self._turns, ends, strict=False)
        ]

    def passages(self) -> list[Passage]:
        # The component finds labels, paragraphs and code by itself, so it reads the whole file.
        return [Passage(self.source, self.segments, [turn.start for turn in self._turns])]

    def _write(self, retime: Retime | None) -> str:
        pairs = zip(self._turns, self.segments, strict=True)
        return apply(self.source, [(t.start, t.end, s.fluent_text) for t, s in pairs])
