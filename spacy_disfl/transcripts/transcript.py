"""A file of transcribed speech, which can be tagged and written back."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar, Self

from spacy_disfl.errors import DisflError
from spacy_disfl.files import atomic_path
from spacy_disfl.transcripts.exports import EXPORTS
from spacy_disfl.transcripts.segments import Passage, Segment, join, speaker_turns

if TYPE_CHECKING:
    from spacy.language import Language

# Seconds in the original recording to seconds in another. It must never decrease.
Retime = Callable[[float], float]

_BOM = "\ufeff"


class Transcript:
    """The segments of one file. A format is a subclass with `_read` and `_write`."""

    format: ClassVar[str]
    extensions: ClassVar[tuple[str, ...]]

    def __init__(
        self, source: str, *, name: str = "text", encoding: str = "utf-8", field: str | None = None
    ) -> None:
        self.source = source.removeprefix(_BOM)
        self.name = name
        self.encoding = encoding
        self.field = field
        self._bom = _BOM if source.startswith(_BOM) else ""
        self.segments: list[Segment] = self._read()

    def _read(self) -> list[Segment]:
        raise NotImplementedError

    def _write(self, retime: Retime | None) -> str:
        """The source with each segment's fluent text, and with every time remapped."""
        raise NotImplementedError

    def error(self, problem: str, *, at: int | None = None) -> DisflError:
        """An error that names this file, and the line of character `at`."""
        line = "" if at is None else ", line " + str(self.source.count("\n", 0, at) + 1)
        return DisflError(f"{self.name}{line}: {problem}")

    def passages(self) -> list[Passage]:
        return [join(turn) for turn in speaker_turns(self.segments)]

    def tag(self, nlp: "Language") -> Self:
        """Find what to remove, with a pipeline that has the `disfluency` component."""
        passages = self.passages()
        # The limit guards spaCy's parser; this component reads any length in windows.
        limit = nlp.max_length
        nlp.max_length = max([limit, *(len(passage.text) + 1 for passage in passages)])
        try:
            for passage, doc in zip(passages, nlp.pipe(p.text for p in passages), strict=True):
                passage.annotate(doc._.disfluency_removals, doc._.disfluency_edits)
        finally:
            nlp.max_length = limit
        return self

    def render(self, to: str | None = None, *, retime: Retime | None = None) -> str:
        """The clean file in its own format, or else as `srt`, `vtt` or `text`."""
        if to is None or to == self.format:
            changed = retime or any(segment.cells is not None for segment in self.segments)
            return self._bom + (self._write(retime) if changed else self.source)
        if to not in EXPORTS:
            raise self.error(f"cannot be written as {to!r}. Choose from {', '.join(EXPORTS)}.")
        kept = [s for s in self.segments if s.fluent_text.strip()]
        if to != "text" and any(s.start is None or s.end is None for s in kept):
            raise self.error(f"not all of its speech has times, which {to} needs. Write text.")
        return EXPORTS[to](kept, retime or float)

    def to_bytes(self, to: str | None = None, *, retime: Retime | None = None) -> bytes:
        """`render`, in the encoding that was read; a converted file is UTF-8."""
        encoding = self.encoding if to in (None, self.format) else "utf-8"
        try:
            return self.render(to, retime=retime).encode(encoding)
        except UnicodeEncodeError as error:
            character = error.object[error.start]
            raise self.error(f"{encoding} cannot hold {character!a}. Save it as UTF-8.") from None

    def write(
        self, path: str | Path, to: str | None = None, *, retime: Retime | None = None
    ) -> None:
        content = self.to_bytes(to, retime=retime)
        with atomic_path(Path(path)) as temporary:
            temporary.write_bytes(content)
