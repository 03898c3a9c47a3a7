"""SubRip and WebVTT. Only the lines that lose words are rewritten."""

import html
import re
from dataclasses import dataclass, field
from itertools import pairwise

from spacy_disfl.text.labels import read_opening
from spacy_disfl.transcripts.clock import TIME, Retime, parse_time, remap
from spacy_disfl.transcripts.markup import STAMP, rewrite, stamps, strip_markup
from spacy_disfl.transcripts.segments import Segment, TimedWord
from spacy_disfl.transcripts.transcript import Transcript, split_lines

_TIMING = re.compile(rf"\s*({TIME})[ \t]*-->[ \t]*({TIME})(?!\S)")
_BROKEN_TIMING = re.compile(
    r"\s*(?:\d[\d:.,]*\s*-*>|\d+:\d\d:\d\d[.,]\d*\s*-|\d+:\d\d:[\d.,]*\s*$)"
)
_BLOCK = re.compile(r"(?:NOTE|STYLE|REGION)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?[ \t]++([^<>]*)>")
_VOICE_TAGS = re.compile(r"</?v(?:[.\s][^<>]*)?>")
_NEXT_VOICE = re.compile(r"(?<=.)(?=<v[ .])|(?<=\s)(?=(?:>>|&gt;&gt;)\s)")


@dataclass(slots=True, eq=False)
class _Run:
    """A line of a cue, or one speaker's part of a line."""

    marked: str
    ending: str
    plain: str
    label: int = 0  # how much of `plain` stands before the speech
    place: tuple[Segment, int, int] | None = None  # its speech, as a range of a segment
    echoes: _Run | None = None  # In rolling captions, the line that this one shows again.
    inherited: str = ""  # the label of a line that was dropped

    def rewritten(self) -> str | None:
        """The line without what is removed, or None if that changes nothing."""
        origin = self.echoes or self
        if not origin.place or not (cells := origin.place[0].cells):
            return None
        own = cells[origin.place[1] : origin.place[2]]
        start = origin.label - _indent(origin.plain) + _indent(self.plain)
        if "".join(own) == self.plain[start : start + len(own)]:
            return None
        if not any(own):
            return rewrite(self.marked, [""] * len(self.plain))
        return rewrite(self.marked, [*self.plain[:start], *own, *self.plain[start + len(own) :]])


@dataclass(slots=True)
class _Cue:
    head: str  # its number or identifier, if it has one
    timing: str
    start: float
    end: float
    runs: list[_Run] = field(default_factory=list)
    gap: str = ""  # the blank lines after it
    notes: str = ""  # and the comments and styles after those


class SubRip(Transcript):
    format = "srt"
    extensions = (".srt",)
    signature = rf"\d+\s+{TIME} *-->"

    def _read(self) -> list[Segment]:
        self._header, self._cues = self._read_cues(split_lines(self.source))
        _find_echoes(self._cues)
        return _read_speech(self._cues)

    def _read_cues(self, lines: list[str]) -> tuple[str, list[_Cue]]:
        timings = {
            i: m for i, line in enumerate(lines) if "-->" in line and (m := _TIMING.match(line))
        }
        heads = [self._head(lines, i) for i in timings] + [len(lines)]
        self._check_header(lines[: heads[0]])
        cues = []
        for (i, timing), (head, stop) in zip(timings.items(), pairwise(heads), strict=True):
            cue = _Cue(
                "".join(lines[head:i]), lines[i], parse_time(timing[1]), parse_time(timing[2])
            )
            end = notes = i + 1
            for j in range(i + 1, stop):
                line, apart = lines[j], not lines[j - 1].strip()
                if apart and self.format == "vtt" and _BLOCK.match(line):
                    break
                if line.strip():
                    stray = apart and end > i + 1 and self._is_stray(line, lines[j - 1])
                    if stray or ((apart or "->" in line) and _BROKEN_TIMING.match(line)):
                        raise self._no_timing(j)
                    end = j + 1
                notes = j + 1
            if end == len(lines) == i + 1 and lines[i] == lines[i].rstrip("\r\n"):
                raise self.error("the file is cut off before this cue's text.", line=i + 1)
            for j in range(notes, stop):
                if _BROKEN_TIMING.match(lines[j]) and "-->" in lines[j]:
                    raise self._no_timing(j)
            cue.runs = [run for line in lines[i + 1 : end] for run in _runs(line)]
            cue.gap, cue.notes = "".join(lines[end:notes]), "".join(lines[notes:stop])
            cues.append(cue)
        return "".join(lines[: heads[0]]), cues

    def _head(self, lines: list[str], timing: int) -> int:
        """The first line of a cue: that of its number, if it has one."""
        i = timing - 1
        while i > 0 and not lines[i].strip():
            i -= 1
        apart = i <= 0 or not lines[i - 1].strip()
        if i < 0 or not lines[i].strip().isdigit() or not (apart or i == timing - 1):
            return timing
        return timing if i and "-->" in lines[i - 1] else i

    def _is_stray(self, line: str, above: str) -> bool:
        """Whether a line after a cue's text and a blank line must be a broken cue's."""
        return line.strip().isdigit()

    def _check_header(self, lines: list[str]) -> None:
        for i, line in enumerate(lines):
            if line.strip():
                raise self._no_timing(i + (line.strip().isdigit() and i + 1 < len(lines)))

    def _no_timing(self, index: int) -> Exception:
        point = "," if self.format == "srt" else "."
        example = f"00:00:01{point}000 --> 00:00:02{point}500"
        problem = f"a cue is cut off or malformed here. Each needs a timing such as {example}."
        return self.error(problem, line=index + 1)

    def _write(self, retime: Retime | None) -> str:
        kept = _write_texts(self._cues)
        is_renumbered = self.format == "srt" and None in kept
        parts, number = [self._header], 0
        for cue, text in zip(self._cues, kept, strict=True):
            if text is not None:
                number += 1
                head = re.sub(r"\d+", str(number), cue.head) if is_renumbered else cue.head
                timing = cue.timing
                if retime:
                    timing = re.sub(TIME, lambda time: remap(time[0], retime), timing, count=2)
                    text = STAMP.sub(lambda stamp: f"<{remap(stamp[1], retime)}>", text)
                parts += head, timing, text, cue.gap
            parts.append(cue.notes)
        return "".join(parts)


class WebVtt(SubRip):
    format = "vtt"
    extensions = (".vtt",)
    signature = "WEBVTT"

    def _head(self, lines: list[str], timing: int) -> int:
        named = timing > 1 and lines[timing - 1].strip() and not lines[timing - 2].strip("\r\n")
        return timing - 1 if named else super()._head(lines, timing)

    def _is_stray(self, line: str, above: str) -> bool:
        return not above.strip("\r\n")  # A line of spaces does not end a cue.

    def _check_header(self, lines: list[str]) -> None:
        if self.source.strip() and not self.source.lstrip().startswith("WEBVTT"):
            raise self.error("WebVTT opens with WEBVTT. Add that, or pass --format.", line=1)
        for i, line in enumerate(lines):
            if _BROKEN_TIMING.match(line):
                raise self._no_timing(i)


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip())


def _runs(line: str) -> list[_Run]:
    marked = line.rstrip("\r\n")
    runs = [_Run(part, "", strip_markup(part)) for part in _NEXT_VOICE.split(marked)]
    runs[-1].ending = line[len(marked) :]
    return runs


def _find_echoes(cues: list[_Cue]) -> None:
    """In rolling captions, cues open with the last lines of the one before, and add to them."""
    echoes: list[tuple[_Run, _Run]] = []
    rolling, grows = 0, False
    spoken = [[run for run in cue.runs if run.plain.strip()] for cue in cues]
    for before, after in pairwise(runs for runs in spoken if runs):
        old, new = (
            [run.plain.replace("\xa0", " ").strip() for run in runs]
            for runs in (before[-8:], after)
        )
        count = next((n for n in range(len(old), 0, -1) if old[-n:] == new[:n]), 0)
        echoes += zip(after[:count], before[len(before) - count :], strict=True)
        rolling, grows = rolling + bool(count), grows or 0 < count < len(after)
    has_stamps = any(STAMP.search(run.marked) for runs in spoken for run in runs)
    if grows and (has_stamps or 2 * rolling >= len(cues) - 1):
        for run, earlier in echoes:
            run.echoes = earlier.echoes or earlier


def _read_speech(cues: list[_Cue]) -> list[Segment]:
    segments: list[Segment] = []
    speaker, new_turn, above = None, False, ""
    for cue in cues:
        segment = None
        for run in cue.runs:
            if run.echoes:
                continue
            opening = read_opening(
                run.plain, mid_sentence=above[-1:].isalnum() or above[-1:] == ","
            )
            run.label = _indent(run.plain)
            if voice := _VOICE.search(run.marked):
                speaker, segment = html.unescape(voice[1]).strip() or None, None
            if opening.kind == "turn" and opening.time is None and not (voice and opening.speaker):
                # A dash or `>>` says that someone else speaks, but not who.
                speaker = speaker if voice else opening.speaker
                run.label, segment, new_turn = opening.end, None, not opening.speaker
            if not (above := run.plain[run.label :].rstrip()):
                continue
            if segment is None:
                segment = Segment("", speaker, cue.start, cue.end, new_turn=new_turn)
                segments.append(segment)
            offset, new_turn = len(segment.text) + bool(segment.text), False
            segment.text += f"\n{above}" if segment.text else above
            run.place = (segment, offset, len(segment.text))
            segment.words += _timed_words(run, offset, cue) if STAMP.search(run.marked) else []
    return segments


def _timed_words(run: _Run, offset: int, cue: _Cue) -> list[TimedWord]:
    """An inline time starts a word and ends the one before it."""
    words: list[TimedWord] = []
    times, at = stamps(run.marked), 0
    for word in re.compile(r"\S+").finditer(run.plain, run.label):
        written = [times[i] for i in range(at, word.start() + 1) if i in times]
        start = parse_time(written[-1]) if written else None if words else cue.start
        first, at = offset + word.start() - run.label, word.end()
        words.append(TimedWord(word[0], start, cue.end, chars=(first, first + len(word[0]))))
    for before, after in pairwise(words):
        before.end = after.start
    return words


def _write_texts(cues: list[_Cue]) -> list[str | None]:
    """Each cue's text, or None if it lost all of it. A dropped label passes to the next line."""
    texts: list[str | None] = []
    voice = label = ""
    for cue in cues:
        lines: list[list[str]] = []  # of text and ending
        tags, is_emptied = "", False
        for run in cue.runs:
            own_voice, own_label = _VOICE.search(run.marked), run.plain[: run.label].lstrip()
            if (own_voice or own_label) and not run.echoes:
                voice = label = ""
            new = run.rewritten()
            if new is not None and not strip_markup(new).strip():
                is_emptied = True
                if not run.echoes:
                    voice, label = own_voice[0] if own_voice else voice, own_label or label
                    label = html.escape(label, quote=False) if "&gt;" in run.marked else label
                # Its tags may open or close around other lines.
                if lines and new.startswith("</") and not (own_voice or voice):
                    lines[-1][0] += new
                else:
                    tags += _VOICE_TAGS.sub("", new)
                if lines and not lines[-1][1]:
                    lines[-1] = [lines[-1][0].rstrip(" "), run.ending]
                continue
            if run.place:
                run.inherited, voice, label = voice + label, "", ""
            text = run.marked if new is None else new
            lines.append([(run.echoes or run).inherited + tags + text, run.ending])
            tags = ""
        if is_emptied and not any(strip_markup(text).strip() for text, _ in lines):
            texts.append(None)
            continue
        if lines:
            lines[-1] = [lines[-1][0] + tags, cue.runs[-1].ending]
        texts.append("".join(text + ending for text, ending in lines))
    return texts
