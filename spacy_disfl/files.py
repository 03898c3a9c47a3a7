"""Reading text and writing files, with one-line errors."""

import codecs
import gzip
import secrets
import shutil
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from spacy_disfl.errors import DisflError

MAX_BYTES = 256 * 2**20


def name_of(path: str | Path) -> str:
    return "standard input" if str(path) == "-" else str(path)


def make_room(path: Path) -> Path:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DisflError(f"Cannot make the folder {path.parent}: {error.strerror}.") from None
    return path


def read_text(path: str | Path, encoding: str = "utf-8") -> str:
    """The text of a file, or of standard input for `-`.

    Line endings and a byte order mark stay, so that encoding it again gives the same bytes.
    """
    piped = str(path) == "-"
    name = name_of(path)
    try:
        with nullcontext(sys.stdin.buffer) if piped else Path(path).open("rb") as file:
            return decode(file.read(MAX_BYTES + 1), name, encoding)
    except OSError as error:
        raise DisflError(f"Cannot read {name}: {error.strerror}. Check the path.") from None


def read_maybe_gzipped(path: Path) -> str:
    if path.suffix != ".gz":
        return read_text(path)
    try:
        with gzip.open(path) as file:
            return decode(file.read(MAX_BYTES + 1), str(path))
    except (OSError, EOFError, zlib.error) as error:
        raise DisflError(f"Cannot read {path}: {error}. Check the path.") from None


def decode(data: bytes, name: str, encoding: str = "utf-8") -> str:
    if len(data) > MAX_BYTES:
        raise DisflError(f"{name} is over the limit of {MAX_BYTES >> 20} MB. Split it up.")
    try:
        codecs.lookup(encoding)  # Empty data would never look it up.
        text = data.decode(encoding)
    except LookupError:
        raise DisflError(f"Unknown --encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError:
        raise DisflError(
            f"{name} is not {encoding} text. If it is text, name its encoding with --encoding, "
            "such as cp1252 or utf-16."
        ) from None
    if "\0" in text:
        raise DisflError(f"{name} is binary, not text. If it is UTF-16, pass --encoding utf-16.")
    return text


@contextmanager
def atomic_path(path: str | Path) -> Iterator[Path]:
    """Yield an empty temporary sibling with the same suffix, which becomes `path` on success.

    An existing file keeps its mode, and a symbolic link is written through. A device or a
    pipe, such as /dev/stdout, cannot be replaced, so it is yielded itself.
    """
    target = Path(path)
    try:
        if target.is_dir():
            raise DisflError(f"Cannot write {path}: it is a folder. Name a file.")
        if target.exists() and not target.is_file():
            yield target
            return
        suffix, target = target.suffix, target.resolve()
        temporary = target.with_name(f".{secrets.token_hex(8)}{suffix}")
        temporary.touch(0o600 if target.exists() else 0o666, exist_ok=False)
        try:
            yield temporary
            if target.exists():
                shutil.copymode(target, temporary)
            temporary.replace(target)
        finally:
            temporary.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise DisflError(f"Cannot write {path}: {error.strerror or error}.") from None
