"""Lays passages of any length out as the rectangles that the network takes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

ROW = 80  # positions in a row: a start mark and up to 79 words
WINDOW = ROW - 1
# Words read but not tagged at a window's edges. The evidence for a reparandum follows it.
LEFT_CONTEXT, RIGHT_CONTEXT = 4, 8
_WIDTHS = (*range(2, 8), *range(8, 24, 2), *range(24, 40, 4), *range(40, ROW + 1, 8))
_PADDED = [next(width for width in _WIDTHS if width >= size) for size in range(ROW + 1)]
_POSITIONS_PER_BATCH = 1024


class Passage(NamedTuple):
    text: str
    words: Sequence[tuple[int, int]]  # character ranges in `text`; at least one
    # In training: whether it takes the encoder for unlabelled text, and which words are E.
    unlabelled: bool = False
    dropped: Sequence[bool] | None = None


class Window(NamedTuple):
    """Reads words `start:end`, and answers for `first:last`, of all passages laid end to end."""

    start: int
    end: int
    first: int
    last: int

    @property
    def size(self) -> int:
        return self.end - self.start + 1


class Batch(NamedTuple):
    words: NDArray[np.int64]  # (rows, positions, N_COLUMNS); zeros at start marks and padding
    positions: NDArray[np.int64]  # (rows, positions): 0 at a start mark, then 1, 2, ...
    windows: NDArray[np.int64]  # (rows, positions): which of the row's windows; 0 at padding
    answers: NDArray[np.int64]  # indices into the flattened rows of the words answered for
    targets: NDArray[np.int64]  # the same words' indices among all passages

    @property
    def inputs(self) -> tuple[NDArray[np.int64], ...]:
        return self.words, self.positions, self.windows


def cut(start: int, end: int) -> Iterator[Window]:
    """Cover the passage at `start:end`, answering for each word once."""
    first = start
    while first < end:
        left = max(start, min(first - LEFT_CONTEXT, end - WINDOW))
        right = min(end, left + WINDOW)
        last = end if right == end else right - RIGHT_CONTEXT
        yield Window(left, right, first, last)
        first = last


def packed(words: NDArray[np.int64], windows: Iterable[Window]) -> Batch:
    """For training: several windows share a row, so that little of it is padding."""
    rows: list[list[Window]] = []
    free: list[int] = []
    for size, equals in groupby(sorted(windows, key=lambda w: -w.size), lambda w: w.size):
        row = 0
        for window in equals:
            while row < len(rows) and free[row] < size:
                row += 1
            if row == len(rows):
                rows.append([])
                free.append(ROW)
            rows[row].append(window)
            free[row] -= size
    return _lay_out(words, rows, ROW)


def bucketed(words: NDArray[np.int64], windows: Iterable[Window]) -> Iterator[Batch]:
    """For prediction: a window has its own row, padded by its own length and not its mates'."""
    by_width = defaultdict(list)
    for window in windows:
        by_width[_PADDED[window.size]].append([window])
    for width, rows in by_width.items():
        step = _POSITIONS_PER_BATCH // width
        for i in range(0, len(rows), step):
            yield _lay_out(words, rows[i : i + step], width)


def _lay_out(words: NDArray[np.int64], rows: Sequence[Sequence[Window]], width: int) -> Batch:
    laid = np.zeros((len(rows), width, words.shape[1]), dtype=np.int64)
    positions, numbers = np.zeros((2, len(rows), width), dtype=np.int64)
    answers: list[int] = []
    targets: list[int] = []
    for i, row in enumerate(rows):
        at = 0
        for number, window in enumerate(row, 1):
            stop = at + window.size
            laid[i, at + 1 : stop] = words[window.start : window.end]
            positions[i, at:stop] = np.arange(window.size)
            numbers[i, at:stop] = number
            shift = i * width + at + 1 - window.start
            answers += range(window.first + shift, window.last + shift)
            targets += range(window.first, window.last)
            at = stop
    return Batch(laid, positions, numbers, np.array(answers), np.array(targets))
