"""The shape of a plain text: which parts are speech, where passages end, and who speaks."""

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from spacy_disfl.scheme import FILLED_PAUSE
from spacy_disfl.text.labels import Opening, read_opening
from spacy_disfl.text.lexicon import AUXILIARIES, UNFINISHED, fold, is_abbreviation, stem
from spacy_disfl.text.markup import is_code, read_inline
from spacy_disfl.text.ranges import Range, blanked

# One line of words and ordinary punctuation, in which the rest of this module finds nothing.
_PLAIN = re.compile(
    r"(?![a-z]\)|[QA]\. |import |from |SELECT )(?=[A-Za-z])"
    r"(?:[a-z]++(?![A-Z])|[A-Z\d ,'’?!\"“”%…—-]++(?<!--)|\.(?![a-z]))*+(?<! )"
)
_FENCE = re.compile(r"[\s>\ufeff]*+(?:(`{3,}+)[^`]*$|(~{3,})|<(pre|script|style)\b)")
_RULE = re.compile(r"[\s|:=*_+-]*")
_CELL = re.compile(r"(?<!\\)\||\t|</(?:p|li|t[dh]|h[1-6]|div)>")
_NEXT_TURN = re.compile(r"(?<=[.?!…—\"”-])\s++(?=[^\sa-z])|\s(?=>> |<v[ .]|\[(?i:speaker))")
_CLOSERS = "\"'”’)]»」』"
# A line of at least this many characters may have been broken for its width.
_SUBTITLE_WIDTH, _PROSE_WIDTH = 32, 60


class Layout(NamedTuple):
    """Offsets count characters of the text. Both lists are sorted and disjoint."""

    # The text, with spaces in place of everything that nobody said.
    speech: str
    # What the model reads separately, and a repair never crosses.
    passages: list[Range]
    # What the model reads but never removes.
    protected: list[Range]


class Turn(NamedTuple):
    """One speaker's stretch: its label or timestamp from `label_start`, its speech from `start`."""

    speaker: str | None
    label_start: int
    start: int
    end: int
    time: float | None = None


class _Line(NamedTuple):
    """A line without its break, or one of several turns on a line."""

    start: int
    text: str
    opening: Opening


def scan(text: str) -> Layout:
    """Find the speech in a text, its passages, and the ranges that must stay as written."""
    if _PLAIN.fullmatch(text):
        return Layout(text, [(0, len(text))], [])
    parts: list[str] = []
    passages: list[Range] = []
    protected: list[Range] = []
    done, above = 0, ""  # `above` is the speech of the last line, if this one may continue it.
    for start, line, opening in _lines(text):
        cuts: list[Range] = []
        if opening.kind == "code":
            speech, kept = line, [_trimmed(line, 0, len(line))]
        else:
            speech, kept = read_inline(blanked(line, [(0, opening.end)]))
            cuts = [cut.span() for cut in _CELL.finditer(line, opening.end, len(line.rstrip()))]
            speech = blanked(speech, cuts)
        parts += text[done:start], speech
        done = start + len(line)
        protected += [(start + first, start + last) for first, last in kept]
        joins = not opening.kind and not cuts and _continues(above, speech.strip())
        edges = [0, *(end for _, end in cuts), len(line)]
        for cell in itertools.pairwise(edges):
            first, last = _trimmed(speech, *cell)
            if first < last:
                passages.append((passages.pop()[0] if joins else start + first, start + last))
        above = "" if cuts or opening.kind in ("heading", "code") else speech.strip()
    return Layout("".join(parts) + text[done:], passages, protected)


def turns(text: str) -> list[Turn]:
    """Split a text at each speaker label, timestamp, `>>` and dialogue dash.

    A turn runs on to the next of these, over any number of lines. `speaker` is None where no
    name is given, as for text before the first label.
    """
    found: list[Turn] = []
    for start, line, opening in _lines(text):
        first, last = (start + i for i in _trimmed(line, opening.end, len(line)))
        if opening.kind == "turn":
            turn = Turn(opening.speaker, start + _trimmed(line, 0, len(line))[0], first, last)
            time = opening.time
            if found and _is_header(found[-1], opening):
                header = found.pop()
                turn = Turn(header.speaker or turn.speaker, header.label_start, first, last)
                time = header.time if time is None else time
            found.append(turn._replace(time=time))
        elif line.strip():
            first, last = (start + i for i in _trimmed(line, 0, len(line)))
            turn = found.pop() if found else Turn(None, first, first, first)
            found.append(
                turn._replace(start=turn.start if turn.start < turn.end else first, end=last)
            )
    return found


def _is_header(turn: Turn, below: Opening) -> bool:
    """Whether a turn is only the time, or only the name, of the one that opens below it."""
    if turn.start < turn.end:
        return False
    if turn.speaker is None:
        return turn.time is not None and below.time is None
    return turn.time is None and below.speaker is None and below.time is not None


def _lines(text: str) -> Iterator[_Line]:
    start, fence, mid_sentence = 0, "", False
    for whole, line in zip(text.splitlines(keepends=True), text.splitlines(), strict=True):
        if fence:
            opening = Opening(len(line), "fenced")
            fence = "" if fence in line else fence
        elif match := _FENCE.match(line):
            opening = Opening(len(line), "fenced")
            fence = match[1] or match[2] or f"</{match[3]}>"
            fence = "" if match[3] and fence in line else fence
        elif _RULE.fullmatch(line):
            opening = Opening(len(line))
        elif is_code(line):
            opening = Opening(0, "code")
        else:
            opening = read_opening(line, mid_sentence=mid_sentence)
        if opening.kind == "turn":
            yield from _split_turns(start, line, opening)
        else:
            yield _Line(start, line, opening)
        mid_sentence = not opening.kind and (line[-1:].isalnum() or line.endswith(","))
        start += len(whole)


def _split_turns(start: int, line: str, opening: Opening) -> Iterator[_Line]:
    """A line that opens with a turn may hold more: `Ann: Ready? Bob: Yes.`, `- Ready? - Yes.`"""
    done = 0
    for gap in _NEXT_TURN.finditer(line, opening.end):
        if gap.start() <= done + opening.end or is_abbreviation(line, gap.start() - 1):
            continue
        # A label is short, and slicing keeps a long line linear.
        following = read_opening(line[gap.end() : gap.end() + 200], mid_sentence=True)
        unnamed = following.time is None and (opening.speaker is None or line[gap.end()] == ">")
        if following.kind == "turn" and (following.speaker or unnamed):
            yield _Line(start + done, line[done : gap.end()], opening)
            done, opening = gap.end(), following
    yield _Line(start + done, line[done:], opening)


def _trimmed(text: str, start: int, end: int) -> Range:
    part = text[start:end].lstrip().lstrip("\ufeff")
    return end - len(part), end - len(part) + len(part.rstrip())


def _continues(above: str, below: str) -> bool:
    """Whether a line break falls inside a sentence.

    In doubt it does not: a false boundary misses one repair, whereas a title or a list read as
    running text looks like a repetition, and loses real words.
    """
    if not above or not below:
        return False
    words, first = above.split(), below.split(maxsplit=1)[0]
    ending = above.rstrip(_CLOSERS)
    runs_on = first[0].islower() or stem(first).strip(",-") == "i"
    if ending.endswith(("...", "…", "-", "—", "–")):
        return runs_on
    if ending.endswith((".", "?", "!", ":", "。", "？", "！")):
        return is_abbreviation(ending, len(ending) - 1) and first[0].islower()
    last = fold(words[-1])
    if ending.endswith((",", ";", "，", "、")) or FILLED_PAUSE.fullmatch(last):
        return True
    if last in UNFINISHED and len(words) > 1 and (runs_on or words[-1].islower()):
        return True
    if fold(words[0]) == fold(first) and len(above) < _PROSE_WIDTH:
        return False
    if not runs_on:
        return len(above) >= _PROSE_WIDTH and not above.istitle()
    in_sentence = above[0].isupper() != first[0].isupper() or below.endswith((".", "?", "!", ","))
    return len(above) >= _SUBTITLE_WIDTH or (
        len(words) > 2 and (in_sentence or last in AUXILIARIES)
    )
