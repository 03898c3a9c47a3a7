"""From removals to edits, from edits to the fluent text, and the way back."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import groupby

from spacy_disfl.scheme import Mark
from spacy_disfl.text.capitals import has_sentence_case, new_initial
from spacy_disfl.text.gaps import Piece, find_gaps
from spacy_disfl.text.layout import Layout
from spacy_disfl.text.punctuation import mend_punctuation, read_context
from spacy_disfl.text.ranges import Edit, apply
from spacy_disfl.text.spacing import mend_spacing

__all__ = ["Edit", "OffsetMap", "apply", "mend"]


def mend(text: str, layout: Layout, removals: list[Mark]) -> list[Edit]:
    """The ordered, disjoint edits that take the removals out and mend what lies next to them.

    An edit deletes, or leaves a space or one punctuation mark. A change of case is an edit of its
    own, one character long.
    """
    if not removals:
        return []
    edits: list[Edit] = []
    is_cased = cache(partial(has_sentence_case, layout.speech))
    for gap in find_gaps(text, layout, removals):
        context = read_context(layout.speech, gap)
        mend_punctuation(text, gap, context)
        mend_spacing(text, gap)
        edits += _changes(text, gap.pieces)
        if initial := new_initial(text, layout, gap, context, is_cased):
            at = gap.pieces[-1].end
            edits.append((at, at + 1, initial))
    return edits


def _changes(text: str, pieces: list[Piece]) -> Iterator[Edit]:
    """One edit for each run of changed pieces."""
    for changed, group in groupby(
        pieces, lambda piece: piece.text != text[piece.start : piece.end]
    ):
        if changed:
            run = list(group)
            yield run[0].start, run[-1].end, "".join(piece.text for piece in run)


class OffsetMap:
    """Character offsets between a text and what `apply` makes of it."""

    def __init__(self, edits: Sequence[Edit]) -> None:
        # Each edit's range in the original, and that of its replacement in the fluent text.
        self._starts = [start for start, _, _ in edits]
        self._ends = [end for _, end, _ in edits]
        self._fluent_starts: list[int] = []
        self._fluent_ends: list[int] = []
        shift = 0
        for start, end, replacement in edits:
            self._fluent_starts.append(start + shift)
            shift += len(replacement) - (end - start)
            self._fluent_ends.append(end + shift)

    def to_original(self, start: int, end: int) -> tuple[int, int]:
        """The tightest range of the original that holds a range of the fluent text."""
        i = bisect_right(self._fluent_starts, start) - 1
        if i < 0:
            first = start
        elif start < self._fluent_ends[i]:
            first = self._starts[i]
        else:
            first = self._ends[i] + start - self._fluent_ends[i]
        if end <= start:
            return first, first
        i = bisect_left(self._fluent_starts, end) - 1
        return first, end if i < 0 else self._ends[i] + max(end - self._fluent_ends[i], 0)

    def to_fluent(self, offset: int) -> int:
        """Where an offset of the original lands; inside an edit, at the start of its result."""
        i = bisect_right(self._starts, offset) - 1
        if i < 0:
            return offset
        if offset < self._ends[i]:
            return self._fluent_starts[i]
        return self._fluent_ends[i] + offset - self._ends[i]
