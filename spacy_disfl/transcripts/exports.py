"""The formats that any transcript can be converted to."""

import html
import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from spacy_disfl.transcripts.clock import Retime, format_like
from spacy_disfl.transcripts.segments import Segment

# Two lines of 42 characters and seven seconds are the usual limits of a subtitle.
_LINE_LENGTH = 42
_CUE_SECONDS = 7.0
_PARAGRAPH_PAUSE = 2.0  # seconds


class Cue(NamedTuple):
    start: float
    end: float
    speaker: str | None
    text: str


def to_text(segments: Sequence[Segment], retime: Retime) -> str:
    """One line a turn, after its speaker's name. A pause between sentences starts another."""
    lines: list[list[str]] = []
    for before, segment in zip([None, *segments], segments, strict=False):
        if before is None or segment.speaker != before.speaker or _is_apart(before, segment):
            lines.append([f"{segment.speaker}:"] if segment.speaker else [])
        lines[-1] += segment.fluent_text.split()
    return "".join(" ".join(line) + "\n" for line in lines)


def _is_apart(before: Segment, after: Segment) -> bool:
    if after.new_turn or before.end is None or after.start is None:
        return after.new_turn
    return after.start - before.end >= _PARAGRAPH_PAUSE and _ends_sentence(before.fluent_text)


def _ends_sentence(text: str) -> bool:
    return text.rstrip("\"'”’)").endswith(tuple(".?!…。？！"))


def to_srt(segments: Sequence[Segment], retime: Retime) -> str:
    named: str | None = None

    def spell(cue: Cue) -> str:
        nonlocal named
        label = f"{cue.speaker}: " if cue.speaker and cue.speaker != named else ""
        named = cue.speaker
        # SubRip has no escapes. A word joiner, which is invisible, keeps text from being markup.
        return re.sub(r"<(?=[/\w])|\{(?=\\)|--(?=>)", "\\g<0>\u2060", label + cue.text)

    blocks = _blocks(segments, retime, "00:00:00,000", spell)
    return "".join(f"{number}\n{block}\n\n" for number, block in enumerate(blocks, 1))


def to_vtt(segments: Sequence[Segment], retime: Retime) -> str:
    def spell(cue: Cue) -> str:
        voice = f"<v {html.escape(cue.speaker, quote=False)}>" if cue.speaker else ""
        return voice + html.escape(cue.text, quote=False)

    blocks = _blocks(segments, retime, "00:00:00.000", spell)
    return "WEBVTT\n" + "".join(f"\n{block}\n" for block in blocks)


def _blocks(
    segments: Sequence[Segment], retime: Retime, notation: str, spell: Callable[[Cue], str]
) -> Iterator[str]:
    cues = sorted((cue for s in segments for cue in _cues(s)), key=lambda cue: cue.start)
    for times, together in groupby(cues, lambda cue: (cue.start, cue.end)):
        timing = " --> ".join(format_like(retime(time), notation) for time in times)
        yield "\n".join([timing, *map(spell, together)])


def _cues(segment: Segment) -> Iterator[Cue]:
    """A segment as subtitles: several, if it is long and its words' times allow."""
    cells = segment.cells or segment.text
    speaker = segment.speaker and " ".join(segment.speaker.split())
    start = segment.start or 0.0
    end = start + _CUE_SECONDS if segment.end is None else segment.end

    def cue(first: int, last: int, start: float, end: float) -> Cue:
        lines = [line.split() for line in "".join(cells[first:last]).splitlines()]
        text = "\n".join(" ".join(line) for line in lines if line)
        if "\n" not in text and len(text) > _LINE_LENGTH:
            text = _wrap(text)
        return Cue(start, max(start, end), speaker, text)

    first = 0
    if len(cells) > 2 * _LINE_LENGTH or end - start > _CUE_SECONDS:
        for before, word in pairwise(w for w in segment.words if w.chars and not w.removal):
            if before.end is None or word.start is None or word.end is None or not word.chars:
                continue
            length = sum(map(len, cells[first : word.chars[1]]))
            is_full = length > 2 * _LINE_LENGTH or word.end - start > _CUE_SECONDS
            if is_full or (length > _LINE_LENGTH // 2 and _ends_sentence(before.fluent_text)):
                yield cue(first, word.chars[0], start, before.end)
                first, start = word.chars[0], word.start
    yield cue(first, len(cells), start, end)


def _wrap(text: str) -> str:
    """Two lines of about the same length, or as many as it takes."""
    spaces = [i for i, character in enumerate(text) if character == " "]
    if len(text) > 2 * _LINE_LENGTH or not spaces:
        return textwrap.fill(text, _LINE_LENGTH, break_long_words=False, break_on_hyphens=False)
    middle = min(spaces, key=lambda i: abs(2 * i - len(text)))
    return f"{text[:middle]}\n{text[middle + 1 :]}"


EXPORTS = {"srt": to_srt, "vtt": to_vtt, "text": to_text}
