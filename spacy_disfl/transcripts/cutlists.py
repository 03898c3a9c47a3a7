"""Ranges of a recording to take out, and the files that list them."""

import csv
import io
import json
import math
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

from spacy_disfl.errors import DisflError
from spacy_disfl.files import atomic_path, read_text
from spacy_disfl.transcripts.clock import parse_time
from spacy_disfl.transcripts.fields import load
from spacy_disfl.transcripts.stats_tables import to_csv

LISTS = {".json": "json", ".csv": "csv", ".txt": "labels"}
MAX_SECONDS = 1000 * 3600
_HEADER_ROWS = 20  # A spreadsheet may have titles above its header.


class Cut(NamedTuple):
    """Times are seconds of the original recording."""

    start: float
    end: float
    words: str = ""
    type: str = ""
    score: float | None = None  # that of its least certain part
    speaker: str | None = None


class CutList(Sequence[Cut]):
    """Ordered cuts, joined where they touch. `skipped` has those not made, each with its reason."""

    def __init__(self, cuts: Iterable[Cut] = (), skipped: Iterable[tuple[Cut, str]] = ()) -> None:
        groups: list[list[Cut]] = []
        reach = -1.0
        for cut in sorted(cuts, key=lambda cut: cut[:2]):
            if not 0 <= cut.start < cut.end <= MAX_SECONDS:
                raise DisflError(f"{cut.start} to {cut.end} s is no range of a recording.")
            if cut.start > reach:
                groups.append([])
            groups[-1].append(cut)
            reach = max(reach, cut.end)
        self._cuts = [combine(group) for group in groups]
        self._gone = [0.0, *accumulate(cut.end - cut.start for cut in self._cuts)]
        self.skipped = list(skipped)

    def __getitem__(self, index: Any) -> Any:
        return self._cuts[index]

    def __len__(self) -> int:
        return len(self._cuts)

    def __repr__(self) -> str:
        return f"CutList({self._cuts})"

    @property
    def seconds(self) -> float:
        """How much shorter the recording gets."""
        return self._gone[-1]

    def covering(self, start: float, end: float) -> Cut | None:
        """The cut that holds all of a range of time."""
        i = bisect_right(self._cuts, start, key=lambda cut: cut.start)
        return self._cuts[i - 1] if i and end <= self._cuts[i - 1].end else None

    def retime(self, seconds: float) -> float:
        """When a moment of the original comes in the shortened recording."""
        i = bisect_right(self._cuts, seconds, key=lambda cut: cut.end)
        seconds = min(seconds, self._cuts[i].start) if i < len(self._cuts) else seconds
        return round(seconds - self._gone[i], 9)

    def render(self, to: str = "json") -> str:
        """The list as `json`, `csv` or Audacity's `labels`."""
        if to == "json":
            skipped = [cut._asdict() | {"reason": reason} for cut, reason in self.skipped]
            lists = {"cuts": [cut._asdict() for cut in self], "skipped": skipped}
            # One cut a line, so that deleting a line deletes a cut.
            parts = (f'  "{key}": [{_json_lines(entries)}]' for key, entries in lists.items())
            return "{\n" + ",\n".join(parts) + "\n}\n"
        if to == "csv":
            return to_csv([Cut._fields, *self])
        if to == "labels":
            return "".join(f"{c.start:.6f}\t{c.end:.6f}\t{describe(c)}\n" for c in self)
        raise DisflError(f"There is no cut list {to!r}. Choose from {', '.join(LISTS.values())}.")

    def write(self, path: str | Path, to: str | None = None) -> None:
        """`render`, by default as the extension says: .json, .csv, or .txt for labels."""
        suffix = Path(path).suffix.lower()
        text = self.render(to or LISTS.get(suffix, suffix))
        with atomic_path(path) as temporary:
            temporary.write_bytes(text.encode(errors="backslashreplace"))


def combine(cuts: Sequence[Cut]) -> Cut:
    """One cut in place of several in a row."""
    types = dict.fromkeys(kind for cut in cuts for kind in cut.type.split("+") if kind)
    return Cut(
        cuts[0].start,
        max(cut.end for cut in cuts),
        " ".join(cut.words for cut in cuts if cut.words),
        "+".join(types),
        min((cut.score for cut in cuts if cut.score is not None), default=None),
        " + ".join(dict.fromkeys(cut.speaker for cut in cuts if cut.speaker)) or None,
    )


def describe(cut: Cut) -> str:
    """`um, I [filler+repetition 0.97]`, on one line."""
    note = f"{cut.type} {'' if cut.score is None else f'{cut.score:.2f}'}".strip()
    return " ".join(f"{cut.words} {note and f'[{note}]'}".split())


def _json_lines(entries: list[dict[str, Any]]) -> str:
    lines = ",".join(f"\n    {json.dumps(entry, ensure_ascii=False)}" for entry in entries)
    return lines and f"{lines}\n  "


# Where an entry stands in its file, and its fields.
_Entries = Iterator[tuple[str, dict[str, Any]]]


def read_cuts(path: str | Path, *, encoding: str = "utf-8") -> CutList:
    """Read a list, as written or as edited since. Only `start` and `end` are needed."""
    reader = _READERS.get(LISTS.get(Path(path).suffix.lower(), ""))
    if not reader:
        raise DisflError(f"{path} is no cut list. Give a .json, a .csv, or Audacity's .txt labels.")
    source, cuts = read_text(path, encoding).removeprefix("\ufeff"), []
    try:
        for place, entry in reader(source):
            start, end = (_seconds(entry, key, place) for key in ("start", "end"))
            if end < start:
                raise ValueError(f"{place}: it ends at {end}, before its start at {start}")
            if start < end:  # A point label marks a place, and cuts nothing.
                words, kind, speaker = (str(entry.get(k) or "") for k in _DESCRIPTIONS)
                cuts.append(Cut(start, end, words, kind, _score(entry), speaker or None))
    except json.JSONDecodeError as error:
        problem = f"the JSON is cut off or malformed ({error.msg.removesuffix(' at')})"
        raise DisflError(f"{path}, line {error.lineno}: {problem}. Check its commas.") from None
    except ValueError as error:
        raise DisflError(f"{path}, {error}. Mend the list.") from None
    return CutList(cuts)


def _seconds(entry: dict[str, Any], key: str, place: str) -> float:
    seconds = value = entry.get(key)
    if isinstance(value, str):
        with suppress(ValueError):
            seconds = parse_time(value.strip()) if ":" in value else float(value.replace(",", "."))
    if isinstance(seconds, bool) or not isinstance(seconds, int | float):
        found = "missing" if value in (None, "") else json.dumps(value)[:40]
        raise ValueError(f"{place}: {key} should be seconds, as 61.5 or 1:01.5, but is {found}")
    if not 0 <= seconds <= MAX_SECONDS:
        raise ValueError(f"{place}: {key} is not between 0 and {MAX_SECONDS // 3600} hours")
    return float(seconds)


def _score(entry: dict[str, Any]) -> float | None:
    try:
        score = float(str(entry.get("score")).replace(",", "."))
    except ValueError:
        return None
    return score if math.isfinite(score) else None


def _from_json(source: str) -> _Entries:
    data = load(source)
    entries = data.get("cuts") if isinstance(data, dict) else data
    if not isinstance(entries, list):
        raise ValueError('"cuts": expected a list of objects with "start" and "end"')
    for i, entry in enumerate(entries):
        yield f"cuts[{i}]", entry if isinstance(entry, dict) else {}


def _from_csv(source: str) -> _Entries:
    try:
        for delimiter in ",;\t":
            rows = csv.reader(io.StringIO(source, newline=""), delimiter=delimiter)
            for _, row in zip(range(_HEADER_ROWS), rows, strict=False):
                header = [cell.strip().lower() for cell in row]
                if "start" in header and "end" in header:
                    return _rows(source, delimiter, header, rows.line_num)
    except csv.Error:
        pass
    raise ValueError("line 1: expected a header with the columns start and end")


def _rows(source: str, delimiter: str, header: list[str], skip: int) -> _Entries:
    lines = io.StringIO(source, newline="").readlines()[skip:]
    rows = csv.reader(lines, delimiter=delimiter, strict=True)
    try:
        for row in rows:
            # An unquoted `1,5` would shift every later cell into the wrong column.
            if any(cell.strip() for cell in row[len(header) :]):
                raise csv.Error(f"{len(row)} cells under a header of {len(header)}")
            if any(cell.strip() for cell in row):
                yield f"line {skip + rows.line_num}", dict(zip(header, row, strict=False))
    except csv.Error as error:
        raise ValueError(f"line {skip + rows.line_num}: the row is malformed ({error})") from None


def _from_labels(source: str) -> _Entries:
    for number, line in enumerate(io.StringIO(source, newline=None), 1):
        # A line that opens with a backslash holds the frequencies of the label above.
        if line.strip() and not line.startswith("\\"):
            fields = line.strip().split(maxsplit=2)
            yield f"line {number}", dict(zip(("start", "end", "words"), fields, strict=False))


_DESCRIPTIONS = ("words", "type", "speaker")
_READERS: dict[str, Callable[[str], _Entries]] = {
    "json": _from_json,
    "csv": _from_csv,
    "labels": _from_labels,
}
