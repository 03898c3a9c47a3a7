"""From the sides that readers yield to DocBin files."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import spacy
from spacy.language import Language
from spacy.tokens import DocBin

from spacy_disfl.corpora.docs import to_doc
from spacy_disfl.corpora.sources import Side, Skipped
from spacy_disfl.errors import DisflError
from spacy_disfl.files import atomic_path, make_room
from spacy_disfl.scheme import count_words


class Written(NamedTuple):
    path: Path
    docs: int
    units: int
    words: int
    skipped: Skipped

    def __str__(self) -> str:
        size = f"{self.path}: {self.docs:,} docs, {self.units:,} units, {self.words:,} words"
        return "\n  ".join([size, *_describe(self.skipped)])


def _describe(skipped: Skipped) -> list[str]:
    return [f"skipped {what}: {count:,}" for what, count in skipped.most_common() if count]


def blank(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        cause = "".join(str(error).splitlines()[:1])
        raise DisflError(f"Cannot tokenise --lang {lang!r} (xx suits most): {cause}") from None


def pack(sides: Iterable[Side], size: int) -> Iterator[Side]:
    """Independent lines, `size` to a side: a Doc for each would be slow to read back."""
    units = (unit for side in sides for unit in side)
    while packed := list(islice(units, size)):
        yield packed


def write(
    nlp: Language, sides: Iterable[Side], path: Path, skipped: Skipped, *, labelled: bool = True
) -> Written:
    """Write a Doc for each side. `skipped` is the counter that their reader fills."""
    docs = DocBin(attrs=["ORTH", "SENT_START"])
    units = words = 0
    for side in sides:
        docs.add(to_doc(nlp, side, labelled=labelled))
        units += len(side)
        words += sum(count_words(word.text) for unit in side for word in unit)
    return save(docs, Written(path, len(docs), units, words, skipped))


def save(docs: DocBin, written: Written) -> Written:
    path = written.path
    if not written.words:
        cause = "; ".join(_describe(written.skipped)) or "the input holds no words"
        raise DisflError(f"Nothing to write to {path} ({cause}). Check the input and its format.")
    with atomic_path(make_room(path)) as temporary:
        docs.to_disk(temporary)
    return written
