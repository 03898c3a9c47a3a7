"""The capital that a removed word hands on, or that the next word no longer needs."""

import re
from collections.abc import Callable

from spacy_disfl.scheme import REPARANDUM
from spacy_disfl.text.gaps import CLOSE, COMMA, DASH, ELLIPSIS, FIXED, SPACE, STOP, WORD, Gap, Piece
from spacy_disfl.text.layout import Layout
from spacy_disfl.text.lexicon import FUNCTION_WORDS, INTERJECTIONS, fold, stem
from spacy_disfl.text.punctuation import Context
from spacy_disfl.text.ranges import Range, overlaps

_PUNCTUATED = re.compile(r"[.,?!…—]|--")
_LOWER_OPENING = re.compile(r"(?<!\.)[.?!]\s+[a-z]")
_UPPER_OPENING = re.compile(r"[.?!]\s+(?!I\b)[A-Z]")
_COMMON = (FUNCTION_WORDS | INTERJECTIONS) - {"i", "may", "will"}


def has_sentence_case(speech: str, passage: Range) -> bool:
    """False for a recogniser's raw output, in which `I` and names have the only capitals."""
    if _UPPER_OPENING.search(speech, *passage):
        return True
    punctuated = _PUNCTUATED.search(speech, *passage)
    return bool(punctuated) and not _LOWER_OPENING.search(speech, *passage)


def new_initial(
    text: str, layout: Layout, gap: Gap, context: Context, is_cased: Callable[[Range], bool]
) -> str | None:
    """What the first letter after a mended gap becomes, if it changes."""
    at, word = gap.pieces[-1].end, context.right
    if not word or not text.startswith(word, at) or overlaps(layout.protected, at, at + 1):
        return None
    if gap.pieces[-1].kind is FIXED and gap.pieces[-1].text in "#@$":
        return None
    # `certain` after a full stop; not so after a colon, a dash or `p.m.`, where a name may stand.
    opens = certain = not gap.has_left
    heir_of: Piece | None = None
    after_comma = False
    for piece in gap.pieces:
        if piece.kind is WORD:
            if opens and heir_of is None:
                heir_of = piece
        elif not piece.text or piece.kind in (SPACE, CLOSE):
            continue
        elif piece.kind is COMMA:
            after_comma, opens = True, False
        elif piece.kind is STOP:
            opens, certain, heir_of = True, True, None
        elif heir_of is None:
            opens, certain = True, certain or (after_comma and piece.text in '"“')

    removed = [text[piece.start : piece.end] for piece in gap.pieces if piece.kind is WORD]
    if heir_of is not None:
        old = text[heir_of.start : heir_of.end]
        if not old[0].isupper() or not word.islower() or len(word[0].title()) != 1:
            return None
        if old == "I":
            hands_on = certain and is_cased(gap.passage)
        else:
            plain = (
                heir_of.tag != REPARANDUM or fold(old) in _COMMON or word.startswith(old.lower())
            )
            hands_on = certain or plain
        return word[0].title() if hands_on and word[0].islower() else None
    lost_stop = any(p.kind in (STOP, DASH, ELLIPSIS) for p in gap.pieces)
    if not opens and lost_stop and word[0].isupper() and stem(word) != "i":
        is_common = stem(word) in _COMMON or word.lower() in removed or stem(word) in removed
        if is_common and (word[1:].islower() or word == "A"):
            return word[0].lower()
    return None
