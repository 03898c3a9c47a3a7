"""Counts and rates of disfluencies, by type and speaker."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from spacy_disfl.errors import DisflError
from spacy_disfl.lookup import find_tagger
from spacy_disfl.scheme import FILLER, REPARANDUM
from spacy_disfl.text.layout import scan
from spacy_disfl.text.lexicon import fold
from spacy_disfl.text.ranges import Range, merged, overlaps
from spacy_disfl.text.words import find_words
from spacy_disfl.transcripts.preview_pieces import TYPES, type_name
from spacy_disfl.transcripts.segments import Segment
from spacy_disfl.transcripts.stats_tables import printable, to_columns, to_csv
from spacy_disfl.transcripts.transcript import Transcript

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Span

REPORTS = ("table", "json", "csv")
TOP = 10
_ALL, _UNNAMED = "(all)", "(unnamed)"
_FIGURES = ("count", "removed", "per_100_words", "per_minute")


@dataclass
class Counts:
    """Of one speaker, or of several together. The counters are by type and wording."""

    words: int = 0
    seconds: float = 0.0  # of speech that has times
    found: Counter[tuple[str, str]] = field(default_factory=Counter)
    removed: Counter[tuple[str, str]] = field(default_factory=Counter)
    timed: Counter[tuple[str, str]] = field(default_factory=Counter)  # found within `seconds`

    def figures(self, type: str | None = None, text: str | None = None) -> dict[str, Any]:
        """The count and rates of all disfluencies, of one type, or of one wording of it."""
        keys = [(type, text)] if type and text else [k for k in self.found if type in (None, k[0])]
        found, removed, timed = (
            sum(counter[key] for key in keys) for counter in (self.found, self.removed, self.timed)
        )
        per_100_words = round(100 * found / self.words, 2) if self.words else None
        per_minute = round(60 * timed / self.seconds, 2) if self.seconds else None
        return dict(zip(_FIGURES, (found, removed, per_100_words, per_minute), strict=True))

    def to_dict(self, top: int = TOP) -> dict[str, Any]:
        """`commonest` has the `top` wordings of fillers, of editing terms and of markers."""
        ranked = sorted(self.found, key=lambda key: (-self.found[key], key))
        types = dict.fromkeys([*TYPES, *(kind for kind, _ in ranked)])
        return {
            "words": self.words,
            "minutes": round(self.seconds / 60, 2) if self.seconds else None,
            **self.figures(),
            "types": {kind: self.figures(kind) for kind in types},
            "commonest": [
                {"type": kind, "text": text, **self.figures(kind, text)}
                for kind in types
                for text in [text for its, text in ranked if its == kind and text][:top]
            ],
        }


def total(parts: Iterable[Counts]) -> Counts:
    whole = Counts()
    for part in parts:
        whole.words += part.words
        whole.seconds += part.seconds
        whole.found.update(part.found)
        whole.removed.update(part.removed)
        whole.timed.update(part.timed)
    return whole


class Stats:
    """Tags a transcript, and counts all that is found, whether or not the settings remove it."""

    def __init__(self, transcript: Transcript, nlp: Language) -> None:
        self.name = transcript.name
        self.speakers = {segment.speaker: Counts() for segment in transcript.segments}
        times = {segment: _times(segment) for segment in transcript.segments}
        spans_key = find_tagger(nlp).spans_key
        for passage, doc in transcript.docs(nlp):
            speech = scan(passage.text).speech
            for segment, start in zip(passage.segments, passage.offsets, strict=True):
                if segment in times:  # A recogniser's runners-up are tagged, but nobody said them.
                    words = find_words(speech, start, start + len(segment.text))
                    self.speakers[segment.speaker].words += len(words)
            removed = [(mark.start, mark.end) for mark in doc._.disfluency_removals]
            for (start, end), key in _items(speech, doc.spans[spans_key]):
                segment = passage.segments[max(bisect_right(passage.offsets, start) - 1, 0)]
                if segment in times:
                    counts = self.speakers[segment.speaker]
                    counts.found[key] += 1
                    counts.removed[key] += overlaps(removed, start, end)
                    counts.timed[key] += times[segment] is not None
        talking: dict[str | None, list[Range]] = defaultdict(list)
        for segment, extent in times.items():
            talking[segment.speaker] += [extent] if extent else []
        for speaker, extents in talking.items():
            self.speakers[speaker].seconds = sum(b - a for a, b in merged(extents)) / 1000
        self.speakers = {name: counts for name, counts in self.speakers.items() if counts.words}
        self.total = total(self.speakers.values())

    def render(self, to: str = "table", *, top: int = TOP) -> str:
        return report([self], to, top=top)


def _times(segment: Segment) -> Range | None:
    """In milliseconds."""
    if segment.start is None or segment.end is None or segment.end <= segment.start:
        return None
    return round(segment.start * 1000), round(segment.end * 1000)


def _items(speech: str, spans: Iterable[Span]) -> Iterator[tuple[Range, tuple[str, str]]]:
    """What is counted, with its type and wording: each filler, and each other span."""
    for span in spans:
        kind, chars = type_name(span.label_, span._.repair_type), (span.start_char, span.end_char)
        words = {word: fold(speech[slice(*word)]) for word in find_words(speech, *chars)}
        if span.label_ == FILLER:
            yield from ((word, (kind, text)) for word, text in words.items())
        else:
            yield chars, (kind, "" if span.label_ == REPARANDUM else " ".join(words.values()))


def report(files: Sequence[Stats], to: str = "table", *, top: int = TOP) -> str:
    """One `table`, `json` or `csv` for any number of transcripts."""
    if top < 0:
        raise DisflError(f"Cannot list the {top} commonest. Give 0 or more.")
    whole = total(stats.total for stats in files)
    if to == "json":
        each = [
            {
                "file": stats.name,
                "total": stats.total.to_dict(top),
                "speakers": [{"speaker": s, **c.to_dict(top)} for s, c in stats.speakers.items()],
            }
            for stats in files
        ]
        data = {"total": whole.to_dict(top), "files": each}
        return json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    # Speakers are not added up across files, where one label may stand for different people.
    sections = [(stats.name, _groups(stats)) for stats in files]
    sections += [(_ALL, [(_ALL, whole)])] if len(files) > 1 else []
    if to == "csv":
        header = ["file", "speaker", "type", "text", *_FIGURES, "words", "minutes"]
        return to_csv([header, *(row for section in sections for row in _rows(*section, top))])
    if to == "table":
        return "\n".join("\n".join(_table(*section, top)) + "\n" for section in sections)
    raise DisflError(f"There is no report {to!r}. Choose from {', '.join(REPORTS)}.")


def _groups(stats: Stats) -> list[tuple[str, Counts]]:
    if list(stats.speakers) == [None]:
        return [(_ALL, stats.total)]
    return [*((s or _UNNAMED, c) for s, c in stats.speakers.items()), (_ALL, stats.total)]


def _rows(name: str, groups: list[tuple[str, Counts]], top: int) -> Iterator[list[Any]]:
    for speaker, counts in groups:
        data = counts.to_dict(top)
        entries = [(_ALL, _ALL, data), *((kind, _ALL, f) for kind, f in data["types"].items())]
        entries += [(entry["type"], entry["text"], entry) for entry in data["commonest"]]
        for kind, text, figures in entries:
            numbers = [*(figures[key] for key in _FIGURES), data["words"], data["minutes"]]
            yield [name, speaker, kind, text, *numbers]


def _table(name: str, groups: list[tuple[str, Counts]], top: int) -> Iterator[str]:
    def row(label: str, *values: Any) -> list[str]:
        cells = (
            "-" if v is None else f"{v:,.1f}" if type(v) is float else f"{v:,}" for v in values
        )
        return [printable(label), *cells]

    rows = [["", "words", "minutes", "count", "removed", "per 100 words", "per minute"]]
    for speaker, counts in groups:
        data = counts.to_dict(top)
        rows.append(row(speaker, data["words"], data["minutes"], *map(data.get, _FIGURES)))
        for kind, figures in data["types"].items():
            if figures["count"]:
                label, *cells = row(f"  {kind}", *figures.values())
                rows.append([label, "", "", *cells])
    yield printable(name)
    yield from to_columns(rows)
    commonest = groups[-1][1].to_dict(top)["commonest"]
    for kind in dict.fromkeys(entry["type"] for entry in commonest):
        listed = (f"{e['text']} ({e['count']:,})" for e in commonest if e["type"] == kind)
        yield f"commonest {kind}: {', '.join(listed)}"
