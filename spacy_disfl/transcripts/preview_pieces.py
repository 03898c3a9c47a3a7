"""A transcript's text, taken apart by what becomes of it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from spacy_disfl.scheme import Mark
from spacy_disfl.transcripts.segments import Segment, Tag

# As reports name them: a reparandum by its repair's type, and the rest by their tags.
TYPES = ("filler", "repetition", "correction", "restart", "fragment", "edit", "discourse")


class Piece(NamedTuple):
    text: str
    fluent: str  # what the clean text has in its place
    type: str | None = None
    score: float | None = None
    is_removed: bool = False


def type_name(tag: str, repair_type: str | None) -> str:
    return repair_type or tag.lower()


def type_of(mark: Mark, tags: Sequence[Tag]) -> str:
    """The type of a removal, which may be a phrase that the model never tagged."""
    i = bisect_right(tags, mark.start, key=lambda tag: tag.end)
    is_tagged = i < len(tags) and tags[i].start < mark.end and tags[i].tag == mark.tag
    return type_name(mark.tag, tags[i].repair_type if is_tagged else None)


def pieces(segment: Segment, tags: Sequence[Tag]) -> Iterator[Piece]:
    """Removals, disfluencies that stay, mended characters, and the plain text between them."""
    text, cells = segment.text, segment.cells or segment.text
    notes: list[tuple[str, float, bool] | None] = [None] * len(text)
    for start, end, tag, score, repair_type, _ in tags:
        notes[start:end] = [(type_name(tag, repair_type), score, False)] * (end - start)
    for mark in segment.removals:
        start, end, _, score = mark
        notes[start:end] = [(type_of(mark, tags), score, True)] * (end - start)
    fates = (
        None if note or old == new else "respelt" if new.strip() else "dropped"
        for note, old, new in zip(notes, text, cells, strict=True)
    )
    at = 0
    for (note, _), run in groupby(zip(notes, fates, strict=True)):
        end = at + sum(1 for _ in run)
        yield Piece(text[at:end], "".join(cells[at:end]), *note or ())
        at = end
