"""Praat's TextGrid, long or short. A removed word leaves its interval, with an empty label."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field

from spacy_disfl.transcripts.align import from_words, interleave, with_words
from spacy_disfl.transcripts.clock import Retime
from spacy_disfl.transcripts.markup import rewrite, strip_markup
from spacy_disfl.transcripts.segments import Segment, TimedWord
from spacy_disfl.transcripts.transcript import Transcript

# Praat reads the free-standing strings, numbers and flags, and skips all else.
_VALUE = re.compile(
    r'"(?P<text>(?:[^"]++|"")*+)(?P<closed>")?|![^\r\n]*'
    r"|(?<![^\s=])(?:(?P<number>-?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d{1,2})?)|<(?P<flag>\w+)>)(?!\S)"
)
# What a tier holds, going by the end of its name: `words`, `Ann - phones`.
_KIND = re.compile(
    r"(?:^|[\s_-]+)(?:(?P<words>words?|ort(?:-mau)?)"
    r"|(?P<sounds>phones?|phonemes?|phonetic|segments?|syllables?|mau|kan(?:-mau)?)"
    r"|(?P<remarks>notes?|comments?|translations?|gloss|pos|tones?|breaks?|misc)"
    r"|phrases?|utterances?|sentences?|transcript(?:ion)?|text)$",
    re.IGNORECASE,
)


@dataclass(slots=True)
class _Mark:
    times: list[str]  # as written: an interval's two, or a point's one
    label: str
    speech: Segment | TimedWord | None = None


@dataclass
class _Tier:
    praat_class: str
    name: str
    times: list[str]
    marks: list[_Mark]
    speaker: str | None = None
    kind: str | None = None
    words: list[TimedWord] = field(default_factory=list)


class TextGrid(Transcript):
    format = "textgrid"
    extensions = (".textgrid",)
    signature = 'File type = "ooTextFile'

    def _read(self) -> list[Segment]:
        self._values = (value for value in _VALUE.finditer(self.source) if value.lastgroup)
        if not self._next("text").startswith("ooTextFile") or self._next("text") != "TextGrid":
            raise self.error("this is no TextGrid. In Praat, use Save as text file.", line=1)
        self._times = [self._next("number"), self._next("number")]
        count = self._count() if self._next("flag") == "exists" else 0
        self._tiers = [self._read_tier() for _ in range(count)]
        if extra := next(self._values, None):
            raise self._unexpected(extra, "the end of the file, going by its sizes")
        del self._values
        return interleave(list(self._tracks()))

    def _next(self, kind: str) -> str:
        value = next(self._values, None)
        if value is None or value[kind] is None or (kind == "text" and not value["closed"]):
            raise self._unexpected(value, f"a {kind}" if kind != "text" else "a quoted text")
        return value[kind].replace('""', '"')

    def _count(self) -> int:
        return int(min(float(self._next("number")), len(self.source)))

    def _unexpected(self, value: re.Match[str] | None, wanted: str) -> Exception:
        line = self.source.count("\n", 0, value.start() if value else None) + 1
        return self.error(f"the TextGrid is cut off or malformed: expected {wanted}.", line=line)

    def _read_tier(self) -> _Tier:
        praat_class, name = self._next("text"), self._next("text")
        tier = _Tier(praat_class, name, [self._next("number"), self._next("number")], [])
        for _ in range(self._count()):
            times = [self._next("number") for _ in range(1 + (praat_class == "IntervalTier"))]
            tier.marks.append(_Mark(times, self._next("text")))
        named = _KIND.search(name[-40:])
        tier.speaker = name.removesuffix(named[0] if named else "") or None
        tier.kind = named and named.lastgroup
        return tier

    def _tracks(self) -> Iterator[list[Segment]]:
        tiers = [tier for tier in self._tiers if tier.praat_class == "IntervalTier"]
        if self.field:
            if not (chosen := [tier for tier in tiers if tier.name == self.field]):
                names = ", ".join(repr(tier.name) for tier in tiers)
                raise self.error(f"no tier {self.field!r}; found {names}. Name one with --field.")
        else:
            chosen = [tier for tier in tiers if tier.kind not in ("sounds", "remarks")]
        phrases = [t for t in chosen if any(strip_markup(m.label).split()[1:] for m in t.marks)]
        phrases = [tier for tier in phrases if tier.kind != "words"]
        singles = [tier for tier in chosen if not any(tier is other for other in phrases)]
        # Beside a tier that is called words, other short labels are about the words.
        singles = [tier for tier in singles if tier.kind == "words"] or singles
        for tier in singles:
            for mark, text, start, end in _spoken(tier):
                tier.words.append(word := TimedWord(text, start, end))
                mark.speech = word
        for tier in phrases:
            partner = next((t for t in singles if _repeats(t, tier)), None)
            words = partner.words if partner else []
            singles = [other for other in singles if other is not partner]
            middles, track = [_middle(word) for word in words], []
            for mark, text, start, end in _spoken(tier):
                own = words[bisect_right(middles, start) : bisect_right(middles, end)]
                segment = mark.speech = Segment(text, tier.speaker, start, end)
                track.append(with_words(segment, own) if own else segment)
            yield track
        yield from (from_words(tier.words, [tier.speaker] * len(tier.words)) for tier in singles)

    def _write(self, retime: Retime | None) -> str:
        def times(written: list[str]) -> list[str]:
            return [repr(round(float(retime(float(t))), 9)) for t in written] if retime else written

        def fields(indent: int, names: str, values: list[str]) -> list[tuple[str, str]]:
            return [
                (f"{'    ' * indent}{n} = ", v)
                for n, v in zip(names.split(","), values, strict=True)
            ]

        rows = fields(0, "xmin,xmax", times(self._times))
        rows += [("tiers? ", "<exists>"), ("size = ", str(len(self._tiers))), ("item []: ", "")]
        for i, tier in enumerate(self._tiers, 1):
            is_points = tier.praat_class != "IntervalTier"
            unit, names = (
                ("points", "number,mark") if is_points else ("intervals", "xmin,xmax,text")
            )
            marks = [[*times(m.times), _quoted(label)] for m, label in self._labels(tier)]
            # An interval that was cut out has no length, which Praat does not allow.
            marks = [mark for mark in marks if is_points or not retime or mark[0] != mark[1]]
            head = [
                _quoted(tier.praat_class),
                _quoted(tier.name),
                *times(tier.times),
                str(len(marks)),
            ]
            rows += [
                (f"    item [{i}]:", ""),
                *fields(2, f"class,name,xmin,xmax,{unit}: size", head),
            ]
            for j, mark in enumerate(marks, 1):
                rows += [(f"        {unit} [{j}]:", ""), *fields(3, names, mark)]
        if re.search(r"tiers\?\s*<exists>", self.source[:1000]):
            lines = [name + (value and f"{value} ") for name, value in rows]
        else:
            lines = [value for _, value in rows if value]
        header = ['File type = "ooTextFile"', 'Object class = "TextGrid"', ""]
        return ("\r\n" if "\r\n" in self.source[:100] else "\n").join([*header, *lines, ""])

    def _labels(self, tier: _Tier) -> Iterator[tuple[_Mark, str]]:
        """Each mark with its clean label. A removed word takes its sounds with it."""
        spoken = [t.words for t in self._tiers if t.words and t.speaker == tier.speaker]
        gone = [w for w in spoken[0] if w.removal] if spoken and tier.kind == "sounds" else []
        starts = [word.start or 0.0 for word in gone]
        for mark in tier.marks:
            label, speech = mark.label, mark.speech
            if speech and speech.fluent_text != speech.text:
                if isinstance(speech, Segment):
                    cells = speech.cells or []
                else:
                    cells = [speech.fluent_text] + [""] * (len(speech.text) - 1)
                before, _, after = strip_markup(label).partition(speech.text)
                label = rewrite(label, [*before, *cells, *after])
                label = label.strip()
            elif gone:
                middle = sum(map(float, mark.times)) / len(mark.times)
                if (i := bisect_right(starts, middle)) and middle < (gone[i - 1].end or 0.0):
                    label = ""
            yield mark, label


def _spoken(tier: _Tier) -> Iterator[tuple[_Mark, str, float, float]]:
    for mark in tier.marks:
        text = strip_markup(mark.label).strip()
        if text and text not in ("sp", "sil", "spn"):  # Aligners' names for silence and noise.
            yield mark, text, float(mark.times[0]), float(mark.times[1])


def _middle(word: TimedWord) -> float:
    return ((word.start or 0.0) + (word.end or 0.0)) / 2


def _repeats(words: _Tier, phrases: _Tier) -> bool:
    """Whether a word tier has the speech of a phrase tier: most words lie in a phrase with them."""
    spoken = [(start, end, text.lower()) for _, text, start, end in _spoken(phrases)]
    starts, found = [start for start, _, _ in spoken], 0
    for word in words.words:
        i = bisect_right(starts, _middle(word))
        found += (
            i > 0 and _middle(word) < spoken[i - 1][1] and word.text.lower() in spoken[i - 1][2]
        )
    return 2 * found > len(words.words)


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
