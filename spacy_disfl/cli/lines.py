"""Input for `--lines`, in blocks of as many whole lines as have come."""

import select
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from io import BufferedReader
from pathlib import Path
from typing import cast

from spacy_disfl.cli.batch import STDIN
from spacy_disfl.errors import DisflError
from spacy_disfl.files import MAX_BYTES, decode, name_of

_BLOCK = 2**16
# Time for a fast writer to refill the pipe, so that only a real pause leaves workers idle.
_PATIENCE_SECONDS = 0.02


def read_blocks(path: Path, encoding: str) -> Iterator[str | None]:
    """Blocks that end in a line break, and None before each wait for more input."""
    name = name_of(path)
    decode(b"", name, encoding)
    # In UTF-16 a line's end cannot be told from its bytes, so such input is read to its end.
    splits = "\n".encode(encoding) == b"\n"
    if path == STDIN and splits:
        yield ""  # Loads the model, so that the first line does not wait for it.
    waiting, line = bytearray(), 1
    for chunk in _chunks(path):
        if chunk is None:
            yield None
            continue
        whole, newline, rest = chunk.rpartition(b"\n") if splits else (b"", b"", chunk)
        if newline:
            yield from _decoded(bytes(waiting) + whole + newline, name, line, encoding)
            line += chunk.count(b"\n")
            waiting.clear()
        waiting += rest
        if len(waiting) > MAX_BYTES:
            break
    if waiting:
        where = f"{name}, line {line}" if splits else name
        yield decode(bytes(waiting), where, encoding).removesuffix("\n") + "\n"


def _decoded(block: bytes, name: str, first_line: int, encoding: str) -> Iterator[str]:
    try:
        yield decode(block, name, encoding)
    except DisflError:  # Answer the lines before the bad one, and name it.
        for line, data in enumerate(block.split(b"\n")[:-1], first_line):
            yield decode(data + b"\n", f"{name}, line {line}", encoding)


def _chunks(path: Path) -> Iterator[bytes | None]:
    try:
        with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
            stream = cast(BufferedReader, file)
            while True:
                if not _is_ready(stream):
                    yield None
                if not (chunk := stream.read1(_BLOCK)):
                    return
                yield chunk
    except OSError as error:
        raise DisflError(
            f"Cannot read {name_of(path)}: {error.strerror}. Check the path."
        ) from None


def _is_ready(stream: BufferedReader) -> bool:
    try:
        return stream.seekable() or bool(select.select([stream], [], [], _PATIENCE_SECONDS)[0])
    except OSError:  # Windows cannot ask this of a pipe.
        return False
