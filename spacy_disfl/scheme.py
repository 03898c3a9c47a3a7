"""The annotation scheme: tags, levels, and the two shapes that tagged speech takes.

Corpora and training hold a list of `Word`. Everything after the model holds a list of
`Disfluency`, whose offsets count characters. `group` leads from one to the other.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

FLUENT = "O"
FILLER = "FILLER"
REPARANDUM = "REPARANDUM"
EDIT = "EDIT"
DISCOURSE = "DISCOURSE"
TAGS = (FLUENT, FILLER, REPARANDUM, EDIT, DISCOURSE)
# The tags that a repair takes with it; together they are the label E of Wang et al. 2018.
IN_REPAIR = frozenset({REPARANDUM, EDIT, FILLER})

LEVELS = ("none", "fillers", "repairs", "all")
DEFAULT_LEVEL = "repairs"
SPANS_KEY = "disfluency"

# uh, um, uhm, er, erm, ehm and their stretched spellings. Use `fullmatch` on a bare word.
FILLED_PAUSE = re.compile(r"u+h+m*|u+m+h*|e+r+m*|e+h+m+", re.IGNORECASE)
_CORE = re.compile(r"[^\W_](?:.*[^\W_])?(?:-(?!-))?", re.DOTALL)
# Scripts written without spaces, as the inside of a character class: each character is a word.
UNSPACED = r"\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
_UNSPACED = re.compile(f"[{UNSPACED}]")
_OPENING = r"「『（【《〈“‘(\["
# A word with the punctuation that clings to it. In other scripts, what lies between spaces.
WRITTEN_WORD = re.compile(
    rf"[^\w\s]*+[{UNSPACED}][^\w\s{_OPENING}]*"
    rf"|(?:[^\s{UNSPACED}{_OPENING}]++|[{_OPENING}](?![{_OPENING}]?[{UNSPACED}]))+"
)


class Word(NamedTuple):
    """A word as written, with the punctuation that clings to it."""

    text: str
    tag: str = FLUENT
    # On a reparandum word: how many of the words that follow replace it, counting only
    # words outside `IN_REPAIR`. 0 is a restart; None means that nobody marked it.
    repair: int | None = None
    # False where the next word follows without a space, as in `b-but` or in Chinese.
    space: bool = True


class Mark(NamedTuple):
    """A run of words with one tag, from its first letter to its last (or a fragment's hyphen)."""

    start: int
    end: int
    tag: str
    score: float = 1.0


class Disfluency(NamedTuple):
    """Marks that belong together: a reparandum with its interregnum, or one mark alone.

    `repair_type` is set for a reparandum whose repair is known, and `repair_end` is then the
    end of the repair's last word, or of the reparandum where nothing replaces it.
    """

    marks: tuple[Mark, ...]
    repair_end: int | None = None
    repair_type: str | None = None


def repairs_key(spans_key: str) -> str:
    return f"{spans_key}_repairs"


def is_unspaced(text: str) -> bool:
    """Whether any of the text is in a script written without spaces."""
    return not text.isascii() and bool(_UNSPACED.search(text))


def count_words(text: str) -> int:
    return len(WRITTEN_WORD.findall(text) if is_unspaced(text) else text.split())


def core(word: str) -> tuple[int, int]:
    """Where a word lies inside its punctuation; empty if it is all punctuation."""
    match = _CORE.search(word)
    return match.span() if match else (0, 0)


def bare(word: str) -> str:
    """A word in lower case without the punctuation around it. A fragment keeps its hyphen."""
    start, end = core(word)
    return word[start:end].lower()


def stretches(tags: Sequence[str]) -> Iterator[tuple[int, int]]:
    """Yield the word range of each disfluency.

    Repairs that touch (`I I uh I think`) are one: a reparandum runs on through every
    reparandum word, filler and editing term up to the next fluent word.
    """
    start = 0
    while start < len(tags):
        tag, end = tags[start], start + 1
        if tag != FLUENT:
            joins = IN_REPAIR if tag == REPARANDUM else (tag,)
            while end < len(tags) and tags[end] in joins:
                end += 1
            yield start, end
        start = end


def repair_type(reparandum: Sequence[str], repair: Sequence[str]) -> str:
    """Name a repair from the bare words of its two halves."""
    whole = [word for word in reparandum if not word.endswith("-")]
    if not whole:
        return "fragment"
    if not repair:
        return "restart"
    # A repetition is one or more false starts on the repair: `I I was I was` + `I was`.
    reached = {0}
    for word in whole:
        reached = {i + 1 for i in reached | {0} if i < len(repair) and repair[i] == word}
        if not reached:
            return "correction"
    return "repetition"


def group(
    text: str,
    bounds: Sequence[tuple[int, int]],
    tags: Sequence[str],
    repairs: Sequence[int | None],
    scores: Sequence[float] | None = None,
) -> list[Disfluency]:
    """Gather one passage's tagged words, which lie at `bounds` in `text`, into disfluencies."""

    def spelt(indices: Sequence[int]) -> list[str]:
        return [text[slice(*bounds[i])].lower() for i in indices]

    found = []
    for start, end in stretches(tags):
        marks, first = [], start
        for i in range(start + 1, end + 1):
            if i == end or tags[i] != tags[first]:
                score = sum(scores[first:i]) / (i - first) if scores is not None else 1.0
                marks.append(Mark(bounds[first][0], bounds[i - 1][1], tags[first], score))
                first = i
        abandoned = [i for i in range(start, end) if tags[i] == REPARANDUM]
        lengths = [length for i in abandoned if (length := repairs[i]) is not None]
        if not lengths:
            found.append(Disfluency(tuple(marks)))
            continue
        replacing: list[int] = []
        wanted, i = max(lengths), end
        while len(replacing) < wanted and i < len(tags):
            if tags[i] not in IN_REPAIR:
                replacing.append(i)
            i += 1
        last = (replacing or abandoned)[-1]
        kind = repair_type(spelt(abandoned), spelt(replacing))
        found.append(Disfluency(tuple(marks), bounds[last][1], kind))
    return found
