"""Between tagged words and Docs, where annotation lives in two span groups."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import accumulate, pairwise
from operator import add
from typing import Any, cast

import numpy as np
from spacy.attrs import IDX, LENGTH, SENT_START
from spacy.language import Language
from spacy.tokens import Doc, Span

from spacy_disfl.scheme import (
    FLUENT,
    IN_REPAIR,
    REPARANDUM,
    SPANS_KEY,
    WRITTEN_WORD,
    Disfluency,
    Word,
    core,
    group,
    repairs_key,
    stretches,
)

Unit = list[Word]


class TokenOffsets:
    """Finds the tokens behind a range of characters."""

    def __init__(self, doc: Doc) -> None:
        starts, lengths = doc.to_array([IDX, LENGTH]).T.tolist()
        self.starts: list[int] = starts
        self.ends: list[int] = list(map(add, starts, lengths, strict=True))

    def touching(self, start: int, end: int) -> range:
        return range(bisect_right(self.ends, start), bisect_left(self.starts, end))


def join(words: Iterable[Word]) -> str:
    return "".join(word.text + " " if word.space else word.text for word in words).rstrip(" ")


def write_spans(
    doc: Doc, found: Iterable[Disfluency], spans_key: str, offsets: TokenOffsets
) -> None:
    """Replace both span groups."""

    def span(start: int, end: int, label: str) -> Span:
        tokens = offsets.touching(start, end)
        return Span(doc, tokens.start, tokens.stop, label)

    marks, repairs = [], []
    for disfluency in found:
        marks += [span(mark.start, mark.end, mark.tag) for mark in disfluency.marks]
        if disfluency.repair_type and disfluency.repair_end:
            start = disfluency.marks[0].start
            repairs.append(span(start, disfluency.repair_end, disfluency.repair_type))
    doc.spans[spans_key] = marks
    doc.spans[repairs_key(spans_key)] = repairs


def read_spans(
    doc: Doc, starts: Sequence[int], spans_key: str = SPANS_KEY
) -> tuple[list[str], list[int | None]]:
    """The tag and repair length (see `Word`) of the words that begin at these characters."""

    def inside(span: Span) -> range:
        return range(bisect_left(starts, span.start_char), bisect_left(starts, span.end_char))

    tags = [FLUENT] * len(starts)
    for span in doc.spans.get(spans_key, ()):
        for i in inside(span):
            tags[i] = span.label_
    repair_ends = {
        (w := inside(span)).start: w.stop for span in doc.spans.get(repairs_key(spans_key), ())
    }
    repairs: list[int | None] = [None] * len(starts)
    for start, end in stretches(tags):
        if start in repair_ends:
            length = sum(tag not in IN_REPAIR for tag in tags[end : repair_ends[start]])
            for i in range(start, end):
                repairs[i] = length if tags[i] == REPARANDUM else None
    return tags, repairs


def to_doc(
    nlp: Language, units: Sequence[Unit], *, labelled: bool = True, spans_key: str = SPANS_KEY
) -> Doc:
    """One speaker's units as one Doc, with a sentence a unit. An unlabelled Doc has no spans."""
    words = [word for unit in units for word in unit]
    text = join(words)
    doc = nlp.tokenizer(text)
    offsets = TokenOffsets(doc)
    starts = [0, *accumulate(len(word.text) + word.space for word in words)]
    if len(doc):
        boundaries = np.full(len(doc), -1, dtype=np.int64)
        for first in accumulate((len(unit) for unit in units[:-1]), initial=0):
            boundaries[min(bisect_right(offsets.ends, starts[first]), len(doc) - 1)] = 1
        doc.from_array([SENT_START], cast(Any, boundaries.astype(np.uint64)))
    if labelled:
        spoken = [
            ((start + inner[0], start + inner[1]), word)
            for start, word in zip(starts, words, strict=False)
            if (inner := core(word.text))[1]
        ]
        bounds = [bound for bound, _ in spoken]
        found = group(text, bounds, [w.tag for _, w in spoken], [w.repair for _, w in spoken])
        write_spans(doc, found, spans_key, offsets)
    return doc


def from_doc(doc: Doc, spans_key: str = SPANS_KEY) -> list[Unit]:
    """A Doc's words, a unit a sentence. A tag's edge inside a written word ends it."""
    text = doc.text
    cuts = {
        edge
        for span in doc.spans.get(spans_key, ())
        for edge in (span.start_char, span.end_char)
        if text[edge : edge + 1].isalnum()
        and core(text[max(edge - 2, 0) : edge].rpartition(" ")[2])[1]
    }
    starts = doc.to_array([IDX, SENT_START]).reshape(-1, 2)
    openers = starts[starts[:, 1] == 1, 0].tolist()
    edges = sorted(cuts.union(openers, (match.start() for match in WRITTEN_WORD.finditer(text))))
    pieces = [
        (start, written, len(written) < end - start or end == len(text))
        for start, end in pairwise([*edges, len(text)])
        if (written := text[start:end].rstrip())
    ]
    spoken = {
        i: start + c[0] for i, (start, written, _) in enumerate(pieces) if (c := core(written))[1]
    }
    tags, repairs = read_spans(doc, list(spoken.values()), spans_key)
    marks = dict(zip(spoken, zip(tags, repairs, strict=True), strict=True))
    units: dict[int, Unit] = defaultdict(list)
    for i, (start, written, space) in enumerate(pieces):
        word = Word(written, *marks.get(i, (FLUENT, None)), space)
        units[bisect_right(openers, start)].append(word)
    return list(units.values())
