"""The gap that a removal leaves between two words, taken apart into pieces."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from spacy_disfl.scheme import Mark, is_unspaced
from spacy_disfl.text.layout import Layout
from spacy_disfl.text.lexicon import is_abbreviation
from spacy_disfl.text.ranges import Range, enclosing


class Kind(Enum):
    WORD = auto()  # removed, with the symbols that cling to it
    SPACE = auto()
    BREAK = auto()  # a line break, or an end of the text
    FIXED = auto()  # markup, a label, an emoji, or the text beyond the gap
    OPEN = auto()
    CLOSE = auto()
    COMMA = auto()
    COLON = auto()  # or a semicolon
    DASH = auto()
    ELLIPSIS = auto()
    STOP = auto()


# Plain names: before Python 3.12, each `Kind.WORD` is a slow look-up.
WORD, SPACE, BREAK, FIXED, OPEN, CLOSE, COMMA, COLON, DASH, ELLIPSIS, STOP = Kind
PAUSES = (COMMA, COLON, DASH, ELLIPSIS, STOP)
_LINE_BREAKS = "\n\r\v\f\x1c\x1d\x1e\x85\u2028\u2029"
_SPACE = rf"[^\S{_LINE_BREAKS}]"
_PIECE = re.compile(
    rf"(?P<BREAK>[{_LINE_BREAKS}]+)|(?P<SPACE>{_SPACE}+)|(?P<WORD>[^\W_]+)"
    r"|(?P<ELLIPSIS>(?:\.{2,}|\.(?: \.){2,}|…+)(?![?!]))|(?P<STOP>[.…?!。？！؟।]+)"
    r"|(?P<COMMA>[,，、،]+)|(?P<COLON>[;:；：])|(?P<DASH>[-‐‑–—―]+)|\*+|_+|~+|."
)
_PAIRS = dict(zip("([{“‘«‹「『（【《〈〔¿¡", ")]}”’»›」』）】》〉〕?!", strict=True))
_ELIDED = re.compile(r"['’‘](?:cause|cos|em|till?|bout|round|kay|tis|\d0s)\b", re.IGNORECASE)
_CLINGING = "%‰#@&+°/*_％～〜"


@dataclass(slots=True)
class Piece:
    kind: Kind
    start: int
    end: int
    # What the fluent text has in its place.
    text: str
    # For a removed word, its tag.
    tag: str = ""


@dataclass(slots=True)
class Gap:
    """Removals with no word between them, and everything up to the words on either side."""

    pieces: list[Piece]
    passage: Range
    # Whether the passage has a word before the gap, and one after it.
    has_left: bool
    has_right: bool


def find_gaps(text: str, layout: Layout, removals: list[Mark]) -> Iterator[Gap]:
    i = 0
    while i < len(removals):
        marks = [removals[i]]
        passage = enclosing(layout.passages, marks[0].start) or (marks[0].start, marks[0].end)
        end = _widen(layout, marks[0].end, passage[1], 1)
        while (i := i + 1) < len(removals) and removals[i].start <= end < passage[1]:
            marks.append(removals[i])
            end = _widen(layout, removals[i].end, passage[1], 1)
        start = _widen(layout, marks[0].start, passage[0], -1)
        has_left, has_right = start > passage[0], end < passage[1]
        # Beyond the passage's speech lie the spaces after a label, and emphasis that may empty.
        while not has_left and start and _is_margin(text[start - 1]):
            start -= 1
        while not has_right and end < len(text) and _is_margin(text[end]):
            end += 1
        pieces = list(_pieces(text, layout.speech, start, end, marks))
        _attach(text, pieces, has_left, has_right)
        yield Gap(pieces, passage, has_left, has_right)


def _is_margin(char: str) -> bool:
    return char in "*_~" or unicodedata.category(char) == "Zs"


def _widen(layout: Layout, at: int, limit: int, step: int) -> int:
    """Move over punctuation and space, up to a word, a protected range or the limit."""
    while (limit - at) * step > 0:
        i = at if step > 0 else at - 1
        char = layout.speech[i]
        if char.isalnum() or (char > "\x7f" and unicodedata.category(char)[0] == "M"):
            break
        if layout.protected and enclosing(layout.protected, i):
            break
        at += step
    return at


def _pieces(text: str, speech: str, start: int, end: int, marks: list[Mark]) -> Iterator[Piece]:
    at, i = start, 0
    while at < end:
        i += i + 1 < len(marks) and marks[i].end <= at
        mark = marks[i]
        inside = mark.start <= at < mark.end
        limit = mark.end if inside else mark.start if at < mark.start else end
        match = _PIECE.match(text, at, limit)
        assert match  # The pattern matches any character.
        stop, kind = match.end(), Kind[match.lastgroup or "FIXED"]
        if text[at] != speech[at] and text[at] not in "*_~":
            kind, stop = FIXED, _unsaid_end(text, speech, at, limit)
        elif kind is FIXED:
            kind = _side(text, speech, at, stop) or (WORD if inside else FIXED)
        elif kind is DASH and inside and stop == at + 1 and text[at - 1].isalnum():
            kind = WORD if match[0] in "-‐‑" else kind
        elif inside and text[at - 1].isalnum() and text[stop : stop + 1].isalnum():
            kind = WORD if match[0] in (".", ",", ":") else kind
        yield Piece(kind, at, stop, text[at:stop], mark.tag if kind is WORD else "")
        at = stop


def _unsaid_end(text: str, speech: str, at: int, limit: int) -> int:
    """The end of a stretch of markup, whose own spaces look like those of the speech."""
    end = at
    while at < limit and speech[at] == " ":
        if text[at] != " ":
            if text[at] in "*_~" and not speech[at : at + 4].isspace():
                break
            end = at + 1
        at += 1
    return end


def _side(text: str, speech: str, start: int, end: int) -> Kind | None:
    """Whether a character opens a pair, closes one, or does neither."""
    char = text[start]
    before, after = text[start - 1 : start] or " ", text[end : end + 1] or " "
    if not (before + after).isascii() and is_unspaced(text[max(start - 2, 0) : end + 2]):
        # No space shows which way a quote faces, and no apostrophe follows a Chinese character.
        if char == '"':
            line = speech[max(start - 300, 0) : start].rpartition("\n")[2]
            return CLOSE if line.count(char) % 2 else OPEN
        if char in "‘’" and is_unspaced(before + after):
            return OPEN if char == "‘" else CLOSE
    if char in "'’‘" and ((before.isalnum() and after.isalnum()) or _ELIDED.match(text, start)):
        return None
    if char in "'’\"" and before.isalnum() and (char != '"' or before.isdigit()):
        # `goin'`, `the boys'` and `5"` close nothing, unless a quotation is open.
        opener = r"(?<!\w)['‘]\w" if char != '"' else r'(?<!\w)"\w'
        return CLOSE if re.search(opener, speech[max(start - 300, 0) : start]) else None
    if char in "\"'" or (char in "*_~" and speech[start] == " "):
        if before.isspace() and after.isspace():
            return FIXED
        opens = after.isalnum() or before.isspace() or before in _PAIRS
        return OPEN if opens and not before.isalnum() else CLOSE
    if char in _PAIRS or char == "„":
        return OPEN
    return CLOSE if char in _PAIRS.values() else None


def closes(opening: str, closing: str) -> bool:
    return _PAIRS.get(opening, opening) == closing or {opening, closing} <= set('"“”')


def _clings(text: str, piece: Piece, *, leading: bool) -> bool:
    """Whether a piece that touches a word is part of it: `$5`, `-3`, `5%`, `goin'`, `Dr.`"""
    char = piece.text[0]
    if piece.kind is FIXED and len(set(piece.text)) == 1:
        return char in _CLINGING or char in "'’‘\"" or unicodedata.category(char) == "Sc"
    if leading:
        signs = piece.text in ("-", ".") and text[piece.end : piece.end + 1].isdigit()
        return signs and not text[piece.start - 1 : piece.start].strip()
    if piece.text != ".":
        return False
    return text.startswith(",", piece.end) or is_abbreviation(text, piece.start)


def _attach(text: str, pieces: list[Piece], has_left: bool, has_right: bool) -> None:
    """Give each word, removed or not, the symbols that belong to it."""
    for leading, order in ((False, pieces), (True, pieces[::-1])):
        neighbour = FIXED if (has_right if leading else has_left) else None
        tag = ""
        for piece in order:
            closing = piece.text == "." and not leading and not has_right and tag
            if neighbour and not closing and _clings(text, piece, leading=leading):
                piece.kind, piece.tag = neighbour, tag
            else:
                neighbour, tag = WORD if piece.kind is WORD else None, piece.tag
