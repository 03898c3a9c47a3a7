"""Which of the punctuation in a gap stays: rule 4 of the fluent text."""

import re
from typing import NamedTuple

from spacy_disfl.scheme import DISCOURSE, EDIT, REPARANDUM
from spacy_disfl.text.chinese import ASKING
from spacy_disfl.text.commas import REACH, binds, needs_comma
from spacy_disfl.text.gaps import (
    BREAK,
    CLOSE,
    COLON,
    COMMA,
    DASH,
    ELLIPSIS,
    FIXED,
    OPEN,
    PAUSES,
    SPACE,
    STOP,
    WORD,
    Gap,
    Kind,
    Piece,
    closes,
)
from spacy_disfl.text.lexicon import (
    AUXILIARIES,
    COORDINATORS,
    FUNCTION_WORDS,
    QUESTION_WORDS,
    SUBJECTS,
    UNFINISHED,
    fold,
    stem,
)
from spacy_disfl.text.words import find_words, iter_words

_SENTENCE_END = re.compile(r"[.?!]\s")


class Context(NamedTuple):
    """The speech on either side of a gap, and the nearest word of each."""

    before: str
    after: str
    left: str
    right: str


def read_context(speech: str, gap: Gap) -> Context:
    start, end = gap.pieces[0].start, gap.pieces[-1].end
    before = speech[max(start - REACH, gap.passage[0]) : start]
    after = speech[end : min(end + REACH, gap.passage[1])]
    left = (find_words(before, max(len(before) - 30, 0)) or [(0, 0)])[-1]
    right = next(iter_words(after, 0, 30), (0, 0))
    return Context(before, after, before[slice(*left)], after[slice(*right)])


def mend_punctuation(text: str, gap: Gap, context: Context) -> None:
    """Empty the removed words, and the punctuation that they leave without a purpose."""
    pieces = gap.pieces
    _drop_emptied_pairs(pieces)
    words = [i for i, piece in enumerate(pieces) if piece.kind is WORD]
    first, last = words[0], words[-1]
    paired = [i for i, p in enumerate(pieces) if p.kind in (OPEN, CLOSE) and p.text]
    # Punctuation beyond a surviving quote or bracket belongs to the words beyond it.
    start = max((i + 1 for i in paired if i < first), default=0)
    end = min((i for i in paired if i > last), default=len(pieces))
    opened = bool(start) and pieces[start - 1].kind is OPEN
    closed = end < len(pieces) and pieces[end].kind is CLOSE
    outer = [piece for piece in pieces[:start] if piece.kind in PAUSES]
    left = [piece for piece in pieces[start:first] if piece.kind in PAUSES]
    rest = [piece for piece in pieces[first:end] if piece.kind in PAUSES]
    if opening := [pieces[i].text for i in paired if i > first and pieces[i].kind is OPEN]:
        context = context._replace(after="".join(opening) + context.after)

    keep: list[Piece]
    if opened or not gap.has_left:
        keep = left if gap.has_right else []
    elif any(piece.kind is STOP for piece in outer + left) or (outer and not left):
        keep = left
    elif pieces[0].text == "." and not left and gap.has_right and _opens_sentence(pieces[first]):
        keep = []  # The full stop of `p.m.` ended the sentence too.
    elif closed or not gap.has_right:
        keep = _at_end(left, rest, pieces[last], context, closed)
    else:
        keep = _in_sentence(text, left, rest, [pieces[i] for i in words], context)
    kept = set(map(id, keep))
    for piece in left + rest + [pieces[i] for i in words]:
        if id(piece) not in kept:
            piece.text = ""
    if len(keep) == 1 and keep[0].start > pieces[first].start:
        _settle(keep[0], pieces, pieces[last], context)


def _drop_emptied_pairs(pieces: list[Piece]) -> None:
    opened: list[Piece] = []
    removed = -1  # Where the latest removed word starts.
    for piece in pieces:
        if piece.kind is OPEN:
            opened.append(piece)
        elif piece.kind is WORD:
            removed = piece.start
        elif piece.kind is FIXED:
            opened.clear()
        elif opened and closes(opened[-1].text, piece.text):
            opening = opened.pop()
            if opening.start < removed:
                opening.text = piece.text = ""


def _opens_sentence(word: Piece) -> bool:
    return word.tag != REPARANDUM and word.text.istitle() and word.text != "I"


def _first(pieces: list[Piece], *kinds: Kind) -> list[Piece]:
    return [piece for piece in pieces if piece.kind in kinds][:1]


def _at_end(
    left: list[Piece], rest: list[Piece], last: Piece, context: Context, closed: bool
) -> list[Piece]:
    """The removal ends a passage, a quotation or a bracket."""
    trailing = [piece for piece in rest if piece.start >= last.end]
    trails_off = _first(left, ELLIPSIS)
    if closing := _first(rest, STOP) or _first(trailing, ELLIPSIS, DASH, COLON):
        return trails_off if trails_off and closing[0].text == "." else closing
    if trailing and (closed or needs_comma(context.before, "")):
        return trailing[:1]
    return trails_off


def _in_sentence(
    text: str, left: list[Piece], rest: list[Piece], words: list[Piece], context: Context
) -> list[Piece]:
    abandoned = [word for word in words if word.tag == REPARANDUM]
    # What follows a reparandum marks the interruption, and goes with it.
    free = [piece for piece in rest if not abandoned or piece.start < abandoned[0].start]
    if stop := _first(free, STOP):
        return stop
    if (stop := _first(rest, STOP)) and _is_restart(text, abandoned, words, left, context):
        return stop
    if colon := _first(left, COLON) or _first(free, COLON):
        return colon

    new_sentence = context.right.istitle() and stem(context.right) in FUNCTION_WORDS - {"i"}
    if long := _first(left, DASH, ELLIPSIS):
        # A pair only sets the removal off: `It was—um—fine`.
        is_pair = bool(_first(free[-1:], long[0].kind))
        return (
            left
            if not is_pair or new_sentence or needs_comma(context.before, context.after)
            else []
        )
    if long := _first(free, DASH, ELLIPSIS):
        joins = long[0].kind is DASH and not binds(context.left)
        if new_sentence or (joins and not (left and needs_comma(context.before, context.after))):
            return long
    comma = left[:1] or _first(free, COMMA)
    if comma and comma[0].text[0] in "，、":
        # Chinese joins whole clauses with commas: losing one costs more than keeping a pause.
        return comma
    if not comma or not context.left.isascii():
        return comma[: len(left)]
    if left and not free:
        # The comma is no half of a pair, so it is the sentence's own.
        hesitant = fold(context.left) in UNFINISHED if abandoned else binds(context.left)
        if not hesitant or (abandoned and not rest):
            return comma
    return comma if needs_comma(context.before, context.after) else []


def _is_restart(
    text: str, abandoned: list[Piece], words: list[Piece], left: list[Piece], context: Context
) -> bool:
    """Whether a whole new sentence follows the reparandum, so that the one before it is over."""
    first = fold(text[abandoned[0].start : abandoned[0].end])
    if first == stem(context.right) or any(word.tag == EDIT for word in words):
        return False
    return not binds(context.left) and (bool(left) or first in COORDINATORS | SUBJECTS)


def _settle(mark: Piece, pieces: list[Piece], last: Piece, context: Context) -> None:
    """Fit a mark from after the removal to the word that it now follows."""
    if mark.text == "?" and last.tag == DISCOURSE and not _is_question(context.before):
        mark.text = "."  # `It was good, you know?` asks nothing without its marker.
    if mark.text == "？" and last.tag == DISCOURSE and _is_tag_question(pieces, context.before):
        mark.text = "。"
    if mark.text == "." and pieces[0].text == ".":
        mark.text = ""  # The full stop of `p.m.` closes the sentence too.
    for i, piece in enumerate(pieces):
        if piece is mark:
            return
        if piece.kind is BREAK:
            # No line may start with the mark, so it moves up to its word.
            while i and (pieces[i - 1].kind is SPACE or not pieces[i - 1].text):
                i -= 1
            at = pieces[i].start
            pieces.insert(i, Piece(mark.kind, at, at, mark.text))
            mark.text = ""
            return


def _is_tag_question(pieces: list[Piece], before: str) -> bool:
    """Whether a comma parts a Chinese marker from a sentence that asks nothing: `很好，是吧？`"""
    return pieces[0].kind is COMMA and not ASKING.search(re.split("[。？！]", before)[-1])


def _is_question(before: str) -> bool:
    phrases = _SENTENCE_END.split(before)[-1].split(",")
    openers = [fold(word) for phrase in phrases for word in phrase.split()[:1]]
    return any(word in AUXILIARIES or stem(word) in QUESTION_WORDS for word in openers)
