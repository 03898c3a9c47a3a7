r"""Switchboard's bracket markup: `[ reparandum + {F uh} repair ]`.

Brackets nest, and the repair may be empty. `{F }` holds fillers, `{E }` editing terms and `{D }`
discourse markers; `{C }` (conjunctions) and `{A }` (asides) are fluent. A backslash makes any
of `[ ] { } + # \` literal.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import (
    DISCOURSE,
    EDIT,
    FILLER,
    FLUENT,
    IN_REPAIR,
    REPARANDUM,
    Word,
    bare,
    core,
)

BRACES = {"F": FILLER, "E": EDIT, "D": DISCOURSE, "C": FLUENT, "A": FLUENT}
MAX_DEPTH = 100
_LETTERS = {tag: letter for letter, tag in BRACES.items() if tag != FLUENT}
_TOKEN = re.compile(r"(\s+)|(\{(?:[A-Z](?=\s))?|[\[\]}+])|((?:\\\S|[^\s\[\]{}+])+)")
_ESCAPED = re.compile(r"\\([\[\]{}+#\\])")
_SPECIAL = re.compile(r"[\[\]{}+\\]|^#")
_CLOSING = re.compile(r"[.,?!;:…]+")
_LEADING = re.compile(r"[.,?!;:…)”\-–—]*")
_GLUED_PLUS = re.compile(r"-\+\S")
_FRAGMENT_END = re.compile(r"(?<=\w-)(?=\w)")


@dataclass
class _Bracket:
    # Indices of the words that it abandons, and how many words replace them (None before `+`).
    abandoned: list[int] = field(default_factory=list)
    length: int | None = None


class _Parser:
    def __init__(self, fillers: frozenset[str] | None) -> None:
        self.fillers = fillers
        self.words: list[Word] = []
        self.brackets: list[_Bracket] = []
        self.braces: list[str] = []

    def mark(self, mark: str) -> None:
        if mark == "[":
            self.brackets.append(_Bracket())
        elif mark[1:] in BRACES:
            self.braces.append(BRACES[mark[1:]])
        elif mark[0] == "{":
            raise _malformed("{", "must be followed by F, E, D, C or A and a space")
        elif mark == "}":
            if not self.braces:
                raise _malformed("}", "closes nothing")
            self.braces.pop()
        elif not self.brackets:
            raise _malformed(mark, "has no [ before it")
        elif mark == "+":
            if self.brackets[-1].length is not None:
                raise _malformed("+", "comes twice in one bracket, where two must nest")
            self.brackets[-1].length = 0
        elif (bracket := self.brackets.pop()).length is None:
            raise _malformed("[", "has no + before its ]")
        else:
            for i in bracket.abandoned:
                self.words[i] = self.words[i]._replace(repair=bracket.length)
        if len(self.brackets) + len(self.braces) > MAX_DEPTH:
            raise _malformed(mark[0], f"nests more than {MAX_DEPTH} deep")

    def text(self, text: str, touching: bool, after_close: bool) -> None:
        """Add a run of text. `touching` says that only marks part it from the one before."""
        words = self.words
        stray = after_close and words and not _CLOSING.match(words[-1].text[-1])
        if words and touching and not core(words[-1].text)[1] and core(text)[1]:
            text = words.pop().text + text
        elif words and (touching or (stray and _CLOSING.fullmatch(text))):
            clinging = text if not core(text)[1] else _LEADING.findall(text)[0]
            before, text = words[-1].text + clinging, text[len(clinging) :]
            wide = unicodedata.east_asian_width(before[-1]) in ("W", "F")
            glued = bool(text) and (wide or before[-1] in "-–—")
            words[-1] = words[-1]._replace(text=before, space=not glued)
        if text:
            self.add(text)

    def add(self, text: str) -> None:
        tag = self.tag(text) if core(text)[1] else FLUENT
        if tag == REPARANDUM:
            outermost = next(bracket for bracket in self.brackets if bracket.length is None)
            outermost.abandoned.append(len(self.words))
        elif tag not in IN_REPAIR and core(text)[1]:
            for bracket in self.brackets:
                bracket.length = (bracket.length or 0) + 1
        self.words.append(Word(text, tag))

    def tag(self, text: str) -> str:
        tag = self.braces[-1] if self.braces else FLUENT
        if tag == FILLER and self.fillers is not None and bare(text) not in self.fillers:
            tag = DISCOURSE
        if tag == DISCOURSE and any(not bracket.length for bracket in self.brackets):
            return EDIT
        if tag == FLUENT and any(bracket.length is None for bracket in self.brackets):
            return REPARANDUM
        return tag


def _malformed(mark: str, fault: str) -> DisflError:
    return DisflError(f"a {mark} {fault}. Write \\{mark} if it is part of the text.")


def parse_markup(line: str, *, fillers: frozenset[str] | None = None) -> list[Word]:
    """The tagged words of a marked utterance.

    `{D }` words inside a reparandum, or between it and its repair, are editing terms. Given
    `fillers`, other words in `{F }` count as `{D }`. A fragment that touches the `+`, as in
    `[b-b-+but]`, is glued to its repair.
    """
    parser = _Parser(fillers)
    touching = after_close = False
    for match in _TOKEN.finditer(line):
        space, mark, text = match.groups()
        if space:
            touching = False
        elif mark:
            parser.mark(mark)
            after_close = mark in "]}"
        else:
            stutter = _GLUED_PLUS.match(line, match.end() - 1)
            for piece in _FRAGMENT_END.split(text) if stutter else [text]:
                parser.text(_ESCAPED.sub(r"\1", piece), touching, after_close)
                touching, after_close = True, False
    if parser.brackets or parser.braces:
        raise _malformed("[" if parser.brackets else "{", "is never closed")
    return parser.words


def format_markup(unit: Sequence[Word]) -> str:
    """Write tagged words as markup. A repair that nobody marked is written as an empty one."""
    spoken = [i for i, word in enumerate(unit) if core(word.text)[1]]
    before: list[list[str]] = [[] for _ in unit]
    after: list[list[str]] = [[] for _ in unit]
    for i, word in enumerate(unit):
        if letter := _LETTERS.get(word.tag):
            if i == 0 or unit[i - 1].tag != word.tag:
                before[i].append(f"{{{letter} ")
            if i + 1 == len(unit) or unit[i + 1].tag != word.tag:
                after[i].append("}")
    # Each reparandum as [first word, last word]; fillers and editing terms may lie between.
    reparanda: list[list[int]] = []
    running = False
    for i in spoken:
        if unit[i].tag == REPARANDUM:
            if not (running and unit[reparanda[-1][0]].repair == unit[i].repair):
                reparanda.append([i, i])
            reparanda[-1][1], running = i, True
        running &= unit[i].tag in IN_REPAIR
    firsts, lasts = {first for first, _ in reparanda}, {last for _, last in reparanda}
    ends: list[int] = []  # For each open repair, the count of kept words at which it closes.
    kept, abandoning = 0, False
    for i in spoken:
        gap = " " if unit[i].space else ""
        kept += unit[i].tag not in IN_REPAIR
        if i in firsts:
            before[i].append("[ " if i == 0 or unit[i - 1].space else "[")
            abandoning = True
        if i in lasts:
            after[i].append(f"{gap}+")
            ends.append(kept + (unit[i].repair or 0))
            abandoning = False
        while ends and not abandoning and (ends[-1] <= kept or i == spoken[-1]):
            after[i].append(f"{gap}]")
            ends.pop()
    return "".join(
        "".join([*opening, _SPECIAL.sub(r"\\\g<0>", word.text), *closing, " " * word.space])
        for opening, word, closing in zip(before, unit, after, strict=True)
    ).rstrip()
