"""Standard output and standard error."""

import sys
from pathlib import Path

from tqdm import tqdm

from spacy_disfl.files import atomic_path


def complain(message: str) -> None:
    """One line on standard error, above any progress bar."""
    printable = (c if c.isprintable() else " " if c.isspace() else "?" for c in message)
    tqdm.write(f"spacy-disfl: {''.join(printable)}", file=sys.stderr)


def emit(content: str | bytes, path: Path | None = None) -> None:
    """Write a result atomically to a file, or else to standard output. Text goes as UTF-8."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if path is None or str(path) == "-":
        sys.stdout.buffer.write(data)
        sys.stdout.buffer.flush()
    else:
        with atomic_path(path) as temporary:
            temporary.write_bytes(data)
