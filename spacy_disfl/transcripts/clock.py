"""Times as files write them."""

import re
from collections.abc import Callable

# Seconds in the original recording to seconds in another. It must never decrease.
Retime = Callable[[float], float]

# 1:02:03.450, 02:03,450 or 3.45
TIME = r"(?:\d{1,4}:){0,2}\d{1,9}(?:[.,]\d{1,9})?"
_TIME = re.compile(TIME)


def parse_time(written: str) -> float:
    if not _TIME.fullmatch(written):
        raise ValueError(f"{written!r} is not a time")
    seconds = 0.0
    for part in written.replace(",", ".").split(":"):
        seconds = seconds * 60 + float(part)
    return round(seconds, 9)


def format_like(seconds: float, written: str) -> str:
    """A time in the notation of another, to the millisecond if that has a fraction."""
    point = "," if "," in written else "." if "." in written else ""
    whole, milliseconds = divmod(round(max(seconds, 0) * 1000), 1000)
    if ":" not in written:
        return f"{whole}{point or '.'}{milliseconds:03}"
    fields = [whole // 3600, whole // 60 % 60, whole % 60]
    shown = fields if fields[0] else fields[2 - written.count(":") :]
    return ":".join(f"{n:02}" for n in shown) + (point and f"{point}{milliseconds:03}")


def remap(written: str, retime: Retime) -> str:
    return format_like(retime(parse_time(written)), written)
