"""Checkpoints, each named by a hash of all that went into it."""

import dataclasses
import hashlib
import inspect
import zipfile
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from spacy_disfl import __version__
from spacy_disfl.errors import DisflError, one_line
from spacy_disfl.files import atomic_path, make_room

Key = str


def fingerprint(*values: object) -> Key:
    """The same in every process. A `Path` stands for its contents."""
    digest = hashlib.sha256(__version__.encode())
    for piece in _spell(values):
        digest.update(b"%d:%s" % (len(piece), piece))
    return digest.hexdigest()[:32]


def _spell(value: Any) -> Iterator[bytes]:
    if value is None or isinstance(value, str | int | float):
        yield ascii(value).encode()
    elif isinstance(value, bytes):
        yield value
    else:
        pieces = _pieces(value)
        yield b"(%d" % len(pieces)
        for piece in pieces:
            yield from _spell(piece)


def _pieces(value: Any) -> list[Any] | tuple[Any, ...]:
    if isinstance(value, list | tuple):
        return value
    if isinstance(value, Mapping):
        return sorted(map(fingerprint, value.items()))
    if isinstance(value, set | frozenset):
        return sorted(map(fingerprint, value))
    if isinstance(value, np.ndarray | np.generic):
        return [value.dtype.str, value.shape, value.tobytes()]
    if isinstance(value, Path):
        if value.is_dir():
            return [{path.name: path for path in value.iterdir()}]
        return [value.read_bytes()]
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if "<" not in getattr(value, "__qualname__", "<"):  # A lambda's name says nothing of it.
        return [getattr(value, "__module__", ""), value.__qualname__]
    if dataclasses.is_dataclass(value):
        return [type(value), *(getattr(value, field.name) for field in dataclasses.fields(value))]
    raise DisflError(
        f"Cannot name a checkpoint after {value!r:.80}. Use plain data, dataclasses, a module's "
        "own functions and functools.partial."
    )


@dataclasses.dataclass(frozen=True)
class Store:
    """A folder of zip files. Each appears whole or not at all."""

    folder: Path

    def _path(self, key: Key) -> Path:
        return self.folder / f"{key}.zip"

    def __contains__(self, key: Key) -> bool:
        return self._path(key).exists()

    def write(self, key: Key, files: Mapping[str, bytes]) -> None:
        with (
            atomic_path(make_room(self._path(key))) as temporary,
            zipfile.ZipFile(temporary, "w") as archive,
        ):
            for name, content in files.items():
                method = zipfile.ZIP_DEFLATED if name.endswith(".json") else zipfile.ZIP_STORED
                archive.writestr(name, content, method, compresslevel=1)

    def read(self, key: Key, *names: str) -> dict[str, bytes]:
        """The files named, or all of them."""
        try:
            with zipfile.ZipFile(self._path(key)) as archive:
                return {name: archive.read(name) for name in names or archive.namelist()}
        except (OSError, KeyError, zipfile.BadZipFile) as error:
            raise DisflError(
                f"The checkpoint {self._path(key)} is damaged: {one_line(error)}. "
                "Delete it and run again."
            ) from None
