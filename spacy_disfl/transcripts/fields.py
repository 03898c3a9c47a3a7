"""JSON in and out, with errors that name the line or the field."""

import json
import math
import re
from collections.abc import Callable
from itertools import accumulate
from typing import Any

import ujson

from spacy_disfl.transcripts.clock import parse_time

Entry = dict[str, Any]

MAX_DEPTH = 100
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'[]{}"'))
_KINDS: dict[type, str] = {str: "text", list: "a list", dict: "an object"}


class FieldError(Exception):
    """`path` grows as the error leaves each container."""

    def __init__(self, path: str, problem: str) -> None:
        self.path, self.problem = path, problem


def load(source: str) -> Any:
    """`json.loads`, which also raises JSONDecodeError past the limits."""
    if source.count("[") + source.count("{") > MAX_DEPTH:
        unescaped = source.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
        brackets = b"".join(unescaped.translate(None, _NOT_STRUCTURE).split(b'"')[::2])
        if any(
            depth > MAX_DEPTH for depth in accumulate(1 if b in b"[{" else -1 for b in brackets)
        ):
            raise json.JSONDecodeError(f"Nested beyond the limit of {MAX_DEPTH} levels", source, 0)
    try:
        return json.loads(source)
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise json.JSONDecodeError("A number has thousands of digits", source, 0) from None


def dump(data: Any, like: str) -> str:
    """JSON with the indentation, line ends and escapes of another document."""
    start, end = len(like) - len(like.lstrip()), len(like.rstrip())
    opening = like[start : start + 1000]
    indented = re.match(r".[ \t]*(\r\n?|\n)\s*?([ \t]*)\S", opening)
    colon = ": " if '": ' in opening else ":"
    # The standard library indents in pure Python, which takes half as long as tagging.
    text = ujson.dumps(
        data,
        indent=len(indented[2]) if indented else 0,
        separators=("," if indented or colon == ":" else ", ", colon),
        ensure_ascii=like.isascii(),
        escape_forward_slashes=False,
    )
    return like[:start] + text.replace("\n", indented[1] if indented else "\n") + like[end:]


def get[T](entry: Entry, key: str, kind: type[T], *, required: bool = True) -> T:
    value = entry.get(key)
    if isinstance(value, kind):
        return value
    if value is None and not required:
        return kind()
    raise FieldError(key, f"should be {_KINDS[kind]}, but is {_describe(value)}")


def each[T](
    entry: Entry, key: str, read: Callable[[Entry], T], *, required: bool = True
) -> list[T]:
    """Read every object of a list."""
    found: list[T] = []
    for item in get(entry, key, list, required=required):
        if not isinstance(item, dict):
            raise FieldError(f"{key}[{len(found)}]", f"should be an object, not {_describe(item)}")
        try:
            found.append(read(item))
        except FieldError as error:
            raise FieldError(f"{key}[{len(found)}].{error.path}", error.problem) from None
    return found


def inside[T](entry: Entry, key: str, read: Callable[[Entry], T], *, required: bool = True) -> T:
    child = get(entry, key, dict, required=required)
    try:
        return read(child)
    except FieldError as error:
        raise FieldError(f"{key}.{error.path}", error.problem) from None


def number(entry: Entry, key: str, unit: float = 1) -> float | None:
    """A time or a confidence, which may be missing, NaN, or written as a string."""
    value: Any = entry.get(key)
    try:
        if type(value) is str:
            value = parse_time(value) if ":" in value else float(value)
        if type(value) in (float, int):
            return value / unit if math.isfinite(value) else None
    except ValueError, OverflowError:
        pass
    if value is None:
        return None
    raise FieldError(key, f"should be a number, but is {_describe(value)}")


def _describe(value: Any) -> str:
    return "missing" if value is None else json.dumps(value)[:40]
