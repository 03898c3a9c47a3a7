"""Speech with tags and character references in it, as subtitles and transcribers write it."""

import html
import re
from collections.abc import Sequence

from spacy_disfl.transcripts.clock import TIME

STAMP = re.compile(rf"<(?=\d+:)({TIME})>")
# <i>, </v>, <00:01.500>, {\an8}, &amp;. But <br> and <UNIN/> stand between words, so they are text.
_MARKUP = re.compile(r"(<(?!br>)/?[A-Za-z][^<>\n]*(?<!/)>|<\d[\d:.,]*>|\{\\[^{}\n]*\}|&#?\w{1,8};)")
_EMPTY_PAIR = re.compile(r"<([A-Za-z]+)(?:[ .][^<>]*)?>(\s*)</\1>")
_IDLE_STAMP = re.compile(rf"<{TIME}>(?=(?:\s|</[A-Za-z]+>)*(?:<\d|$))")
_DEEPEST_NESTING = 8


def _spoken(markup: str) -> str:
    return html.unescape(markup) if markup[0] == "&" else ""


def strip_markup(marked: str) -> str:
    return _MARKUP.sub(lambda match: _spoken(match[0]), marked)


def rewrite(marked: str, cells: Sequence[str]) -> str:
    """`marked` with the cells of `strip_markup(marked)`. Tags around nothing any more go."""
    parts, at = [], 0
    for i, part in enumerate(_MARKUP.split(marked)):
        old = _spoken(part) if i % 2 else part
        new = "".join(cells[at : at + len(old)])
        parts.append(new.replace(old, part, 1) if old else part)
        at += len(old)
    rewritten = "".join(parts)
    for _ in range(_DEEPEST_NESTING if len(parts) > 1 else 0):
        rewritten, count = _EMPTY_PAIR.subn(r"\2", rewritten)
        if not count:
            break
    return _IDLE_STAMP.sub("", rewritten)


def stamps(marked: str) -> dict[int, str]:
    """The inline times, by their place in `strip_markup(marked)`."""
    found, at = {}, 0
    for i, part in enumerate(STAMP.split(marked)):
        if i % 2:
            found[at] = part
        else:
            at += len(strip_markup(part))
    return found
