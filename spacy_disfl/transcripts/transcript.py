"""A file of transcribed speech, which can be tagged and written back."""

from __future__ import annotations

import io
import re
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from spacy_disfl.errors import DisflError
from spacy_disfl.files import atomic_path
from spacy_disfl.lookup import find_tagger
from spacy_disfl.transcripts.clock import Retime
from spacy_disfl.transcripts.exports import EXPORTS
from spacy_disfl.transcripts.fluent import FluentText
from spacy_disfl.transcripts.segments import Passage, Segment, join, speaker_turns

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Doc

_BOM = "\ufeff"
_SURROGATE = re.compile("[\ud800-\udfff]")


class Transcript:
    """The segments of one file. A format is a subclass with `_read` and `_write`."""

    format: ClassVar[str]
    extensions: ClassVar[tuple[str, ...]]
    # A regex for how such a file opens. It is used where no extension tells.
    signature: ClassVar[str | None] = None

    def __init__(
        self, source: str, *, name: str = "text", encoding: str = "utf-8", field: str | None = None
    ) -> None:
        self.source = source.removeprefix(_BOM)
        self.name = name
        self.encoding = encoding
        self.field = field
        self._bom = _BOM if source.startswith(_BOM) else ""
        # A recogniser's runners-up. They are cleaned too, but were not said.
        self._alternatives: list[Segment] = []
        self.segments: list[Segment] = self._read()

    @classmethod
    def open(cls, source: str, **options: Any) -> Transcript:
        return cls(source, **options)

    def _read(self) -> list[Segment]:
        raise NotImplementedError

    def _write(self, retime: Retime | None) -> str:
        """The source with each segment's fluent text, and with every time remapped."""
        raise NotImplementedError

    def error(self, problem: str, *, line: int | None = None) -> DisflError:
        return DisflError(f"{self.name}{f', line {line}' if line else ''}: {problem}")

    def passages(self) -> list[Passage]:
        turns = speaker_turns(self.segments) + [[other] for other in self._alternatives]
        return [join(turn) for turn in turns]

    def tag(self, nlp: Language) -> Self:
        """Find what to remove, with a pipeline that has the `disfluency` component."""
        deque(self.docs(nlp), maxlen=0)
        return self

    def docs(self, nlp: Language) -> Iterator[tuple[Passage, Doc]]:
        """`tag`, which also yields each passage with its Doc."""
        find_tagger(nlp)
        for passage, doc in self.read_with(nlp):
            passage.annotate(doc._.disfluency_removals, doc._.disfluency_edits)
            yield passage, doc

    def read_with(self, nlp: Language) -> Iterator[tuple[Passage, Doc]]:
        """Each passage with its Doc, from any pipeline."""
        passages, limit = self.passages(), nlp.max_length
        for passage in passages:
            # JSON can spell half of a surrogate pair, which spaCy cannot store.
            if half := _SURROGATE.search(passage.text):
                raise self.error(f"{half[0]!a} is only half of a character. Remove it.")
        # The limit guards spaCy's parser; our components read any length in pieces.
        nlp.max_length = max([limit, *(len(passage.text) + 1 for passage in passages)])
        try:
            yield from zip(passages, nlp.pipe(p.text for p in passages), strict=True)
        finally:
            nlp.max_length = limit

    def fluent(self) -> FluentText:
        """The clean speech alone, with the way back to its speakers and times."""
        return FluentText(self.segments)

    def render(self, to: str | None = None, *, retime: Retime | None = None) -> str:
        """The clean file in its own format, or else as `srt`, `vtt` or `text`."""
        if to is None or to == self.format:
            changed = retime or any(segment.cells is not None for segment in self.segments)
            return self._bom + (self._write(retime) if changed else self.source)
        if to not in EXPORTS:
            raise self.error(f"cannot be written as {to!r}. Choose from {', '.join(EXPORTS)}.")
        kept = [s for s in self.segments if s.fluent_text.strip()]
        if to != "text" and any(s.start is None for s in kept):
            raise self.error(f"not all of its speech has times, which {to} needs. Write text.")
        return EXPORTS[to](kept, retime or float)

    def to_bytes(self, to: str | None = None, *, retime: Retime | None = None) -> bytes:
        """`render`, in the encoding that was read; a converted file is UTF-8."""
        return self.encode(self.render(to, retime=retime), to not in (None, self.format))

    def encode(self, text: str, is_converted: bool = False) -> bytes:
        encoding = "utf-8" if is_converted else self.encoding
        try:
            return text.encode(encoding)
        except UnicodeEncodeError as error:
            raise self.error(
                f"{error.object[error.start]!a} cannot be written in {encoding}."
            ) from None

    def write(
        self, path: str | Path, to: str | None = None, *, retime: Retime | None = None
    ) -> None:
        content = self.to_bytes(to, retime=retime)
        with atomic_path(Path(path)) as temporary:
            temporary.write_bytes(content)


def split_lines(source: str) -> list[str]:
    """Lines with their ends. Unlike `splitlines`, it ends them only at CR and LF."""
    return io.StringIO(source, newline="").readlines()
