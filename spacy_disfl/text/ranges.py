"""Look-ups in sorted, disjoint character ranges."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from operator import itemgetter

Range = tuple[int, int]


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


def blanked(text: str, ranges: Iterable[Range]) -> str:
    """The text with spaces in place of the ranges."""
    parts, done = [], 0
    for start, end in merged(ranges):
        parts += text[done:start], " " * (end - start)
        done = end
    return "".join(parts) + text[done:]
