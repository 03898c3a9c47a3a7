"""Which of the spaces in a gap stay, so that none is doubled, leading or trailing."""

import unicodedata

from spacy_disfl.text.gaps import (
    BREAK,
    CLOSE,
    DASH,
    ELLIPSIS,
    FIXED,
    OPEN,
    PAUSES,
    SPACE,
    WORD,
    Gap,
    Piece,
)


def mend_spacing(text: str, gap: Gap) -> None:
    """Leave at most one run of spaces wherever something was taken out."""
    start, end = gap.pieces[0].start, gap.pieces[-1].end
    left = _edge(text[start - 1 : start], start, gap.has_left)
    between: list[Piece] = []
    for piece in [*gap.pieces, _edge(text[end : end + 1], end, gap.has_right)]:
        if piece.kind is SPACE or (not piece.text and piece.kind is not BREAK):
            between.append(piece)
            continue
        if any(inner.kind is not SPACE for inner in between):
            _join(text, left, between, piece)
        left, between = piece, []
    if gap.has_left and gap.has_right:
        _separate(text, gap)


def _edge(char: str, at: int, is_word: bool) -> Piece:
    """The character beyond the gap, as a piece."""
    kind = WORD if is_word else FIXED if char.strip().strip("\ufeff") else BREAK
    return Piece(kind, at, at, char)


def _join(text: str, left: Piece, between: list[Piece], right: Piece) -> None:
    """Each neighbour knows its own spacing: `(` has none after it, `?` none before it."""
    spaces = [piece for piece in between if piece.kind is SPACE]
    after_left = between[0] if between[0].kind is SPACE else None
    before_right = between[-1] if between[-1].kind is SPACE else None
    # `<i>Um, yes` has markup that hugs the removed word; `[laughs], um, yes` has not.
    hugs = left.kind is FIXED and between[0].kind is WORD
    if right.kind is BREAK:
        kept = before_right
    elif left.kind in (BREAK, OPEN) or hugs:
        kept = after_left
    elif right.kind in PAUSES or right.kind in (CLOSE, FIXED):
        kept = before_right
    elif left.kind in (DASH, ELLIPSIS) or (left.kind in PAUSES and _is_wide(left.text[0])):
        kept = after_left
    elif _is_wide(left.text[-1]) and _is_wide(right.text[0]) and _held_latin(text, between):
        kept = None
    else:
        kept = after_left or before_right or next(iter(spaces), None)
    for space in spaces:
        if space is not kept:
            space.text = ""


def _held_latin(text: str, removed: list[Piece]) -> bool:
    """Whether the spaces were there for a Latin word among Chinese ones: `我用 um 这个`."""
    return any(piece.kind is WORD and not _is_wide(text[piece.start]) for piece in removed)


def _separate(text: str, gap: Gap) -> None:
    """Never run two words together, as `was—um—fine` would, but in scripts without spaces."""
    apart = (SPACE, BREAK, DASH, ELLIPSIS)
    if any(piece.text and piece.kind in apart for piece in gap.pieces):
        return
    sides = text[gap.pieces[0].start - 1], text[gap.pieces[-1].end]
    if any(map(_is_wide, sides)):
        return
    # The space goes after what closes the left word, and before what opens the right one.
    closing = [p.end for p in gap.pieces if p.text and (p.kind in PAUSES or p.kind is CLOSE)]
    emptied = [p for p in gap.pieces if not p.text and p.start >= max(closing[-1:], default=0)]
    if emptied:
        emptied[0].text = " "


def _is_wide(char: str) -> bool:
    return unicodedata.east_asian_width(char) in ("W", "F")
