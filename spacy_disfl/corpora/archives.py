"""Finds a corpus's files in folders and archives, without unpacking them."""

import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

from spacy_disfl.errors import DisflError
from spacy_disfl.files import MAX_BYTES, decode, read_text

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.xz", ".tar.bz2")
MAX_CHARACTERS = 2**31
# zipfile raises RuntimeError for encrypted members and unknown compression.
_DAMAGED = (OSError, EOFError, RuntimeError, tarfile.TarError, zipfile.BadZipFile)
# What macOS leaves beside the files of a folder that it packs.
_LITTER = re.compile(r"/(?:__MACOSX/|\._)")


def find(root: Path, pattern: str, encoding: str = "utf-8") -> dict[str, str]:
    """The text of each file whose path, from `root` down, matches, in order of file name.

    `root` is a folder or an archive. Archives in a folder are searched too, and their members
    are named `archive/member`.
    """

    def wanted(name: str) -> bool:
        below = "/" + root.name + name.removeprefix(root.as_posix())
        return bool(re.search(pattern, below)) and not _LITTER.search(below)

    found, size = {}, 0
    for path in root.rglob("*") if root.is_dir() else [root]:
        for name, text in _texts(path, wanted, encoding):
            found[name] = text
            if (size := size + len(text)) > MAX_CHARACTERS:
                raise DisflError(f"{root} holds over 2 GB of text. Convert it in parts.")
    return dict(sorted(found.items(), key=lambda file: (Path(file[0]).name, file[0])))


def _texts(path: Path, wanted: Callable[[str], bool], encoding: str) -> Iterator[tuple[str, str]]:
    if path.is_dir():
        return
    if path.name.endswith(ARCHIVES) and not _LITTER.search(path.as_posix()):
        try:
            for name, data in _members(path, wanted):
                yield name, decode(data, name, encoding)
        except (*_DAMAGED, lzma.LZMAError, zlib.error) as error:
            cause = str(error).partition("\n")[0].rstrip(":")
            raise DisflError(f"Cannot read {path}: {cause}. Fetch it again.") from None
    elif wanted(path.as_posix()):
        yield path.as_posix(), read_text(path, encoding)


def _members(path: Path, wanted: Callable[[str], bool]) -> Iterator[tuple[str, bytes]]:
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                if not entry.is_dir() and wanted(name := f"{path.as_posix()}/{entry.filename}"):
                    with zipped.open(entry) as packed:
                        yield name, packed.read(MAX_BYTES + 1)
    else:
        with tarfile.open(path) as tar:
            for member in tar:
                name = f"{path.as_posix()}/{member.name}"
                if member.isfile() and wanted(name) and (file := tar.extractfile(member)):
                    yield name, file.read(min(member.size, MAX_BYTES + 1))
