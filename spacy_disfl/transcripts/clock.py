"""Times as files write them."""

import re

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


def format_time(seconds: float, point: str = ".") -> str:
    minutes, milliseconds = divmod(round(max(seconds, 0) * 1000), 60_000)
    whole = f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02}"
    return f"{whole}{point}{milliseconds % 1000:03}"


def format_like(seconds: float, written: str) -> str:
    """A time in the notation of another."""
    if ":" in written:
        return format_time(seconds, "," if "," in written else ".")
    return str(round(seconds, 6))
