"""Rows of a report as CSV or as aligned columns, in which a transcript's text stays text."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any

_FORMULA = ("=", "+", "-", "@")
_CONTROL = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f\ud800-\udfff]")


def printable(text: str) -> str:
    """Without the control characters by which a file could drive a terminal."""
    return _CONTROL.sub("\ufffd", text)


def to_csv(rows: Iterable[Sequence[Any]]) -> str:
    """Text that a spreadsheet would take for a formula gets an apostrophe before it."""
    output = io.StringIO()
    csv.writer(output).writerows(
        [f"'{c}" if isinstance(c, str) and c.lstrip().startswith(_FORMULA) else c for c in row]
        for row in rows
    )
    return output.getvalue()


def to_columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column to the left, and the others to the right."""
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    lines = []
    for name, *cells in rows:
        padded = (" " * (w - _width(c)) + c for c, w in zip(cells, widths[1:], strict=True))
        lines.append("  ".join([name + " " * (widths[0] - _width(name)), *padded]).rstrip())
    return lines


def _width(text: str) -> int:
    wide = sum(unicodedata.east_asian_width(c) in "WF" for c in text)
    return len(text) + wide - sum(map(bool, map(unicodedata.combining, text)))
