"""Edits, spread out so that a text can be cut anywhere: one cell for each of its characters.

A cell holds what its character becomes: itself, nothing, a capital, or itself with the
punctuation that it inherits. The clean form of any cue, line or word is then a slice.
"""

import re
from collections.abc import Sequence

Edit = tuple[int, int, str]

_OPENING_RUN = re.compile(r"\S*")
_LINE = re.compile(r"^.*", re.MULTILINE)


def spread(text: str, edits: Sequence[Edit]) -> list[str]:
    """The cells of `text`. Joined, they are the edited text."""
    cells = list(text)
    for start, end, replacement in edits:
        if start < end:
            cells[start:end] = [replacement] + [""] * (end - start - 1)
    for start, end, replacement in edits:
        if start == end == 0:
            cells[0] = replacement + cells[0]
        elif start == end:
            cells[start - 1] += replacement
    # In `the, um.` the full stop was on `um`, perhaps in the next cue. It now belongs to `the`.
    right = -1
    for start, _, _ in edits:
        if start >= right:
            left, right = _next_letter(cells, start - 1, -1), _next_letter(cells, start, 1)
            if left >= 0:
                _gather(text, cells, range(left, right))
            if right < len(cells):
                _gather(text, cells, range(right, left, -1))
    return cells


def _next_letter(cells: list[str], at: int, step: int) -> int:
    while 0 <= at < len(cells) and not any(map(str.isalnum, cells[at])):
        at += step
    return at


def _gather(text: str, cells: list[str], outwards: range) -> None:
    """Move to a word the punctuation that touches it only because a space was deleted."""
    step, anchor, crossed = outwards.step, outwards.start, False
    for i in outwards[1:]:
        cell = cells[i][::step]
        touching = _OPENING_RUN.findall(cell)[0]
        crossed = crossed or text[i].isspace()
        if crossed:
            cells[anchor] = (cells[anchor][::step] + touching)[::step]
            cells[i] = cell[len(touching) :][::step]
        elif cell:
            anchor = i
        if touching != cell:
            return


def keep_lines(text: str, cells: list[str]) -> None:
    """Put back the line breaks of a text that was edited as one line, but for emptied lines."""
    any_kept = False
    for line in _LINE.finditer(text):
        start, end = line.span()
        for inwards in (range(start, end), range(end - 1, start - 1, -1)):
            for i in inwards:
                cells[i] = cells[i].lstrip() if inwards.step > 0 else cells[i].rstrip()
                if cells[i]:
                    break
        kept = any(cells[start:end])
        if start:
            cells[start - 1] = "\n" if kept and any_kept else ""
        any_kept = any_kept or kept


def to_edits(text: str, cells: Sequence[str]) -> list[Edit]:
    edits: list[Edit] = []
    for i, (old, new) in enumerate(zip(text, cells, strict=True)):
        if old == new:
            continue
        if not new and edits and edits[-1][1] == i:
            edits[-1] = (edits[-1][0], i + 1, edits[-1][2])
        else:
            edits.append((i, i + 1, new))
    return edits
