"""What a line holds besides speech: markup and annotations, and text that must stay as written."""

import re
from collections.abc import Iterator

from spacy_disfl.scheme import FILLED_PAUSE
from spacy_disfl.text.ranges import Range, blanked, merged, overlaps

SOUND = re.compile(
    r"\b(?:laugh(?:s|ing|ter)?|chuckl(?:es?|ing)|giggl(?:es?|ing)|applau(?:se|ds|ding)|music"
    r"|cheer(?:s|ing)|cough(?:s|ing)?|sigh(?:s|ing)?|gasps?|sniffs?|groans?|clears throat|pauses?"
    r"|silence|noise|inaudible|unintelligible|indistinct|indiscernible|cross-?talk|phonetic|sic"
    r"|blank_audio)\b",
    re.IGNORECASE,
)
# Every repeat is bounded or stops at its own opening character, so a search is linear.
_INLINE = re.compile(
    r"(?P<code>(?<!`)(?P<ticks>`{1,3})[^`]++(?P=ticks)|<(?P<tag>code|kbd|tt)>[^<]*+</(?P=tag)>"
    r"|<[^\s<>@:]++(?:@|://)[^\s<>]++>)"
    r"|(?P<link>!?\[)[^\[\]]*+(?P<target>\]\((?:[^\s()]|\([^\s()]*+\))++(?: \"[^\"]*+\")?\))"
    r"|(?P<aside>\([^()]{1,40}\)|\*[a-z ]{1,30}\*)"
    r"|\[(?P<note>[^\[\]]{0,200})\]"
    r"|<!--[^<>]*+>|</?[A-Za-z\d][^<>]*+>|\{[\\{][^{}]*+\}+|\{\w{1,30}\}|&(?:nbsp|lrm|rlm);|[♪♫]"
)
_STAMP = re.compile(r"\(\d+(?::\d\d){2}(?:[.,]\d+)?\)|\(0\d?:\d\d\)|\([\d.]+\)(?<=\.\))")
_EMPHASIS = re.compile(r"\*++|_++|~~")
_CHUNK = re.compile(r"[^\s—–…“”\u3000-\u9fff\uff00-\uffef]+")
TECHNICAL = re.compile(
    r"://|\w@\w|[^\W_]_+[^\W_]|\\\w|\w=|\w\(\)|\w::\w|[a-z\d]\.[a-z]{2}|\b[a-z]{2,}[A-Z][a-z]"
    r"|(?<![^\s(\"'])(?:(?:~|\.\.?)?/\w|--[a-z]+-[a-z]|[@#$][A-Za-z]|www\.[a-z])|[a-z]/\w++/"
)
# Each of those has one of these, which are far quicker to look for.
_TECHNICAL_SIGN = re.compile(r"[/@_\\=#$]|\(\)|::|--[a-z]|\.[a-z]|[A-Z](?<=[a-z].)")
_CODE_LINE = re.compile(
    r"\s*+(?:(?:\$|>>>) \S|#!|#include\b|(?:def|function|fn) \w+\(|class \w+[(:]"
    r"|import [\w.]+(?: as \w+)?;?$|from [\w.]+ import \w|(?:(?:let|var|const|int) )?"
    r"[\w.\[\]]++(?:, \w+)* [-+*/:]?= \S+(?:$| [^a-z]| \S+$)|[\w.]++\(.*\);?$|[{}\])]+[;,]?$"
    r"|(?:if|for|while|elif) [^=<>(\[]*+[=<>(\[].*:$|SELECT .* FROM [a-z])"
)


def is_code(line: str) -> bool:
    line = line.rstrip()
    return line.endswith(("{", ");", "];")) or bool(_CODE_LINE.match(line))


def read_inline(line: str) -> tuple[str, list[Range]]:
    """The line with spaces for what nobody said, and its protected ranges."""
    unsaid: list[Range] = []
    protected: list[Range] = []
    at = 0
    while match := _INLINE.search(line, at):
        start, at = match.span()
        if match["code"]:
            protected.append(match.span())
        elif match["link"]:
            unsaid += match.span("link"), match.span("target")
        elif match["aside"] and not _is_annotation(match[0]):
            at = start + 1
        elif not FILLED_PAUSE.fullmatch(match["note"] or ""):
            unsaid.append(match.span())
    line = blanked(line, unsaid)
    if _TECHNICAL_SIGN.search(line) and TECHNICAL.search(line):
        protected = merged([*protected, *_technical(line)])
    return blanked(line, _emphasis(line, protected)), protected


def _is_annotation(aside: str) -> bool:
    return bool(_STAMP.fullmatch(aside) or (SOUND.search(aside) and aside.count(" ") <= 2))


def _technical(line: str) -> Iterator[Range]:
    """URLs, addresses, paths and identifiers, without the sentence's punctuation around them."""
    for chunk in _CHUNK.finditer(line):
        opened = chunk[0].lstrip("\"'‘([*_")
        if TECHNICAL.search(opened):
            word = opened.rstrip("\"'’)]*_.,;:!?")
            closing = min(word.count("(") - word.count(")"), opened.count(")", len(word)))
            start = chunk.end() - len(opened)
            yield start, start + len(word) + max(closing, 0)


def _emphasis(line: str, protected: list[Range]) -> Iterator[Range]:
    """Markdown's paired `*`, `_` and `~~`. A lone run, as in `f***`, is part of its word."""
    opened: dict[str, Range] = {}
    for run in _EMPHASIS.finditer(line):
        start, end = run.span()
        before, after = line[start - 1 : start] or " ", line[end : end + 1] or " "
        if overlaps(protected, start, end):
            continue
        if run[0] in opened and not before.isspace() and not after.isalnum():
            yield opened.pop(run[0])
            yield start, end
        elif not after.isspace() and not before.isalnum():
            opened[run[0]] = start, end
