"""Sorted, disjoint character ranges: looking them up, and replacing them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter

Range = tuple[int, int]
# A range, and what replaces it.
Edit = tuple[int, int, str]


def overlaps(ranges: Sequence[Range], start: int, end: int) -> bool:
    i = bisect_right(ranges, start, key=itemgetter(1))
    return i < len(ranges) and ranges[i][0] < end


def enclosing(ranges: Sequence[Range], offset: int) -> Range | None:
    i = bisect_right(ranges, offset, key=itemgetter(1))
    return ranges[i] if i < len(ranges) and ranges[i][0] <= offset else None


def merged(ranges: Iterable[Range]) -> list[Range]:
    """Sort ranges and join those that overlap."""
    result: list[Range] = []
    for start, end in sorted(ranges):
        if result and start < result[-1][1]:
            result[-1] = result[-1][0], max(end, result[-1][1])
        else:
            result.append((start, end))
    return result


def apply(text: str, edits: Iterable[Edit]) -> str:
    """The text after ordered, disjoint edits."""
    parts: list[str] = []
    done = 0
    for start, end, replacement in edits:
        parts += text[done:start], replacement
        done = end
    return "".join(parts) + text[done:]


def blanked(text: str, ranges: Iterable[Range]) -> str:
    """The text with spaces in place of the ranges."""
    if not ranges:
        return text
    return apply(text, ((start, end, " " * (end - start)) for start, end in merged(ranges)))
