"""Files in which each row stands alone: lines of text, JSON Lines, CSV and TSV."""

import csv
import json
from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

from spacy_disfl.errors import DisflError
from spacy_disfl.files import MAX_BYTES
from spacy_disfl.text.edits import apply
from spacy_disfl.transcripts.clock import Retime
from spacy_disfl.transcripts.fields import FieldError, dump, get, load
from spacy_disfl.transcripts.formats.text import PlainText
from spacy_disfl.transcripts.segments import Passage, Segment
from spacy_disfl.transcripts.transcript import Transcript, split_lines

_DEFAULT_FIELD = "text"
_HEADER_ROWS = 20  # A spreadsheet may have titles above its header.
_FORMULA = ("=", "+", "-", "@")

# Where a row's speech is written in the source, and what it says.
Row = tuple[int, int, Segment]


class Lines(Transcript):
    format = "lines"
    extensions: ClassVar[tuple[str, ...]] = PlainText.extensions

    def _read(self) -> list[Segment]:
        self._rows = list(self._find_rows())
        return [segment for _, _, segment in self._rows]

    def _find_rows(self) -> Iterator[Row]:
        at = 0
        for line in split_lines(self.source):
            text = line.rstrip("\r\n")
            yield at, at + len(text), Segment(text, new_turn=True)
            at += len(line)

    def _spell(self, written: str, segment: Segment) -> str:
        """What takes the place of a changed row's `written`."""
        return segment.fluent_text

    def passages(self) -> list[Passage]:
        return [Passage(segment.text, [segment], [0]) for segment in self.segments]

    def _write(self, retime: Retime | None) -> str:
        changed = (row for row in self._rows if row[2].cells is not None)
        return apply(self.source, [(a, b, self._spell(self.source[a:b], s)) for a, b, s in changed])

    def _no_field(self, kind: str, names: list[str], line: int) -> Exception:
        found = ", ".join(repr(name[:30]) for name in names[:12]) or "none"
        wanted = self.field or _DEFAULT_FIELD
        return self.error(f"no {kind} {wanted!r}; found {found}. Name it with --field.", line=line)


class JsonLines(Lines):
    format = "jsonl"
    extensions = (".jsonl", ".ndjson")
    signature = r'\{".*\}\s*\n\{'

    def _find_rows(self) -> Iterator[Row]:
        field = self.field or _DEFAULT_FIELD
        for line, (start, end, segment) in enumerate(super()._find_rows(), 1):
            if not segment.text.strip():
                continue
            try:
                record = load(segment.text)
                if not isinstance(record, dict) or field not in record:
                    raise self._no_field(
                        "field", list(record) if type(record) is dict else [], line
                    )
                text = get(record, field, str, required=False)
            except json.JSONDecodeError as error:
                problem = f"the JSON is cut off or malformed ({error.msg.removesuffix(' at')})."
                raise self.error(f"{problem} Each line must be one object.", line=line) from None
            except FieldError as error:
                raise self.error(f"{error.path} {error.problem}.", line=line) from None
            speaker = None if record.get("speaker") is None else str(record["speaker"])
            yield start, end, Segment(text, speaker, new_turn=True)

    def _spell(self, written: str, segment: Segment) -> str:
        return dump(load(written) | {self.field or _DEFAULT_FIELD: segment.fluent_text}, written)


class Csv(Lines):
    format = "csv"
    extensions: ClassVar[tuple[str, ...]] = (".csv",)
    delimiters: ClassVar[str] = ",;\t|"
    _quote: str | None = '"'

    def _find_rows(self) -> Iterator[Row]:
        lines = split_lines(self.source)
        if not self.source.strip():
            return
        csv.field_size_limit(MAX_BYTES)
        skipped, header, self._delimiter = self._find_header(lines)
        column, speakers = _column(header, self.field or _DEFAULT_FIELD), _column(header, "speaker")
        assert column is not None
        self._is_one_column = len(header) == 1
        reader = csv.reader(
            lines[skipped:], delimiter=self._delimiter, quotechar=self._quote, strict=True
        )
        at, line = sum(map(len, lines[:skipped])), skipped
        try:
            for row in reader:
                if any(cell.strip() for cell in row[len(header) :]):
                    raise csv.Error(f"{len(row)} cells under a header of {len(header)}")
                if column < len(row):
                    start = at
                    for cell in row[:column]:
                        start += self._written_length(cell, start) + 1
                    end = start + self._written_length(row[column], start)
                    speaker = row[speakers] if speakers is not None and speakers < len(row) else ""
                    yield start, end, Segment(row[column], speaker.strip() or None, new_turn=True)
                at += sum(map(len, lines[line : skipped + reader.line_num]))
                line = skipped + reader.line_num
        except csv.Error as error:
            remedy = 'Put a cell that has the delimiter or a " in quotes, and double its own.'
            raise self.error(f"the row is malformed ({error}). {remedy}", line=line + 1) from None

    def _find_header(self, lines: list[str]) -> tuple[int, list[str], str]:
        """How many lines there are up to the header's end, its cells, and the delimiter."""
        found, firsts = [], []
        for delimiter in self.delimiters:
            reader = csv.reader(lines, delimiter=delimiter)
            for i, row in enumerate(islice(filter(None, reader), _HEADER_ROWS)):
                firsts += [(reader.line_num, row)] if not i else []
                if _column(row, self.field or _DEFAULT_FIELD) is not None:
                    found.append((reader.line_num, row, delimiter))
                    break
        if not found:
            line, names = max(firsts, key=lambda first: len(first[1]))
            raise self._no_field("column", names, line)
        return min(found, key=lambda header: (header[0], -len(header[1])))

    def _written_length(self, cell: str, start: int) -> int:
        is_quoted = self._quote and self.source.startswith('"', start)
        return len(cell) + (cell.count('"') + 2 if is_quoted else 0)

    def _spell(self, written: str, segment: Segment) -> str:
        text = segment.fluent_text
        if text.lstrip().startswith(_FORMULA) and not segment.text.lstrip().startswith(_FORMULA):
            text = f"'{text}"  # `um =1+1` must not become a spreadsheet's formula.
        if not text and self._is_one_column and self._quote:
            return '""'  # A blank line would be no row at all.
        quoted = written.startswith('"') or text.startswith('"') or self._delimiter in text
        return '"' + text.replace('"', '""') + '"' if quoted and self._quote else text


class Tsv(Csv):
    format = "tsv"
    extensions = (".tsv", ".tab")
    delimiters = "\t,;|"

    def _read(self) -> list[Segment]:
        # Spreadsheets quote the cells of TSV as in CSV. In its standard, a quote is only text.
        try:
            return super()._read()
        except DisflError:
            self._quote = None
            return super()._read()


def _column(header: list[str], name: str) -> int | None:
    if name in header:
        return header.index(name)
    loosely = [cell.strip().casefold() for cell in header]
    return loosely.index(name.casefold()) if name.casefold() in loosely else None
