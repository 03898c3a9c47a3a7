"""Choose a file's format and read it."""

import re
from pathlib import Path

from spacy_disfl.errors import DisflError
from spacy_disfl.files import name_of, read_text
from spacy_disfl.transcripts.formats import FORMATS
from spacy_disfl.transcripts.transcript import Transcript

_SIGNATURE_LENGTH = 2**16


def read(
    path: str | Path,
    format: str | None = None,
    *,
    encoding: str = "utf-8",
    field: str | None = None,
) -> Transcript:
    """Read a file, or standard input for `-`. `field` names the speech in a table's rows."""
    name = name_of(path)
    return parse(read_text(path, encoding), format, name=name, encoding=encoding, field=field)


def parse(
    source: str,
    format: str | None = None,
    *,
    name: str = "text",
    encoding: str = "utf-8",
    field: str | None = None,
) -> Transcript:
    format = format or format_of(name) or _format_by_signature(source)
    if format not in FORMATS:
        raise DisflError(f"There is no format {format!r}. Choose from {', '.join(FORMATS)}.")
    return FORMATS[format].open(source, name=name, encoding=encoding, field=field)


def format_of(path: str | Path) -> str | None:
    """The format that a file name's extension stands for."""
    suffix = Path(path).suffix.lower()
    return next((name for name, cls in FORMATS.items() if suffix in cls.extensions), None)


def _format_by_signature(source: str) -> str:
    opening = source[:_SIGNATURE_LENGTH].lstrip("\ufeff \t\r\n")
    signed = (name for name, cls in FORMATS.items() if re.match(cls.signature or "(?!)", opening))
    return next(signed, "text")
