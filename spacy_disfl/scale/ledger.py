"""Which outputs in a folder are finished."""

import hashlib
from pathlib import Path

from spacy_disfl.errors import DisflError

NAME = ".spacy-disfl-finished"


class Ledger:
    """A hash a line, each of a recipe, an input's name and content, and what they gave.

    An output is finished only if all of those, as they are now, give a hash that is listed. So a
    line that is lost or damaged costs a file's work, and never passes off a stale result.
    """

    def __init__(self, folder: Path, recipe: str) -> None:
        self._path = folder / NAME
        self._recipe = recipe
        self._sources: dict[Path, str | None] = {}
        try:
            self._entries = set(self._path.read_bytes().split())
        except OSError:
            self._entries = set()

    def is_finished(self, source: Path, output: Path) -> bool:
        """Ask this before reading `source`, so that a later change to it is not vouched for."""
        content = _digest(source)
        if content and self._entry(source, content, _digest(output)) in self._entries:
            return True
        self._sources[source] = content
        return False

    def add(self, source: Path, result: str) -> None:
        """Record the SHA-256 of what was written for `source`."""
        if content := self._sources.pop(source, None):
            try:
                with self._path.open("ab") as file:
                    file.write(self._entry(source, content, result) + b"\n")
            except OSError as error:
                raise DisflError(f"Cannot write {self._path}: {error.strerror}.") from None

    def _entry(self, source: Path, content: str, result: str | None) -> bytes:
        # The name counts: it decides the format, and `tag` prints it.
        facts = ascii((self._recipe, str(source), content, result))
        return hashlib.sha256(facts.encode()).hexdigest().encode()


def _digest(path: Path) -> str | None:
    """None for what cannot be read, or cannot be read twice, like a pipe."""
    try:
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        pass
    return None
