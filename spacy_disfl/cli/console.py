"""Standard output and standard error."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from spacy_disfl.files import atomic_path


def progress[T](files: Sequence[T]) -> Iterable[T]:
    """A progress bar, in a terminal."""
    from tqdm import tqdm  # slow enough to be felt in --help

    return tqdm(files, unit="file", leave=False, disable=None)


def complain(message: str) -> None:
    """One line on standard error, above any progress bar."""
    from tqdm import tqdm

    printable = (c if c.isprintable() else " " if c.isspace() else "?" for c in message)
    tqdm.write(f"spacy-disfl: {''.join(printable)}", file=sys.stderr)


def emit(content: str | bytes, path: Path | None = None) -> None:
    """Write a result atomically to a file, or else to standard output. Text goes as UTF-8."""
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    with emitting(path) as write:
        write(data)


@contextmanager
def emitting(path: Path | None) -> Iterator[Callable[[bytes], None]]:
    """`emit` in parts. Each is flushed, but a file appears only when the block succeeds."""
    with ExitStack() as stack:
        if path is None or str(path) == "-":
            stream = sys.stdout.buffer
        else:
            stream = stack.enter_context(stack.enter_context(atomic_path(path)).open("wb"))

        def write(data: bytes) -> None:
            stream.write(data)
            stream.flush()

        yield write
