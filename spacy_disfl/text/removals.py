"""From tags to removals: which of the disfluencies go, by the user's settings."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby, pairwise

from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import (
    DEFAULT_LEVEL,
    DISCOURSE,
    FILLER,
    LEVELS,
    REPARANDUM,
    Disfluency,
    Mark,
)
from spacy_disfl.text.language import is_foreign
from spacy_disfl.text.layout import Layout
from spacy_disfl.text.lexicon import fold
from spacy_disfl.text.ranges import Range, enclosing, merged, overlaps
from spacy_disfl.text.words import find_words

_SENTENCE_END = re.compile(r"[.?!。？！]")


@dataclass(frozen=True)
class Policy:
    """What to remove: a level, and words or phrases that never (`keep`) or always (`remove`) go."""

    level: str = DEFAULT_LEVEL
    keep: Sequence[str] = ()
    remove: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.level not in LEVELS:
            raise DisflError(f"Unknown level {self.level!r}; choose one of {', '.join(LEVELS)}.")
        for name in ("keep", "remove"):
            object.__setattr__(self, name, _checked(name, getattr(self, name)))


def _checked(name: str, phrases: object) -> tuple[str, ...]:
    if isinstance(phrases, str | bytes) or not isinstance(phrases, Iterable):
        example = [phrases if isinstance(phrases, str) else "you know"]
        raise DisflError(f"`{name}` takes a list such as {example}, not {phrases!r}.")
    checked = tuple(phrases)
    for phrase in checked:
        if not isinstance(phrase, str) or not find_words(phrase):
            raise DisflError(f"`{name}` holds {phrase!r}; each entry must be a word or a phrase.")
    return checked


def select(
    text: str,
    layout: Layout,
    found: list[Disfluency],
    policy: Policy,
    *,
    language: str | None = None,
) -> list[Mark]:
    """The ordered, disjoint ranges to remove from a text whose vetted disfluencies are `found`."""
    if policy.level == "none":
        return []
    kept = merged(_occurrences(layout, policy.keep))
    removals: list[Mark] = []
    staying: list[Range] = []  # The marks of repairs that stay whole.
    for marks, *_ in found:
        is_repair = marks[0].tag == REPARANDUM
        if is_repair and overlaps(kept, marks[0].start, marks[-1].end):
            staying += [(mark.start, mark.end) for mark in marks]
        elif is_repair and policy.level == "fillers":
            removals += [mark for mark in marks if mark.tag == FILLER]
            staying += [(mark.start, mark.end) for mark in marks if mark.tag != FILLER]
        elif marks[0].tag == FILLER:
            removals += _outside(layout, marks[0], kept)
        elif is_repair or policy.level == "all":
            removals += [mark for mark in marks if not overlaps(kept, mark.start, mark.end)]
    if not policy.remove:
        return removals
    barred = merged([*kept, *staying, *layout.protected])
    taken = [(mark.start, mark.end) for mark in removals]
    tags = {(mark.start, mark.end): mark for marks, *_ in found for mark in marks}
    tagged = list(tags)
    for phrase in merged(_occurrences(layout, policy.remove)):
        if not overlaps(barred, *phrase) and not is_foreign(layout, *phrase, language):
            model = tags.get(enclosing(tagged, phrase[0]) or phrase, Mark(*phrase, DISCOURSE))
            removals += _outside(layout, Mark(*phrase, model.tag, model.score), taken)
    return sorted(removals)


def _outside(layout: Layout, mark: Mark, ranges: list[Range]) -> Iterator[Mark]:
    """The runs of a mark's words that touch none of the ranges."""
    if not overlaps(ranges, mark.start, mark.end):
        yield mark
        return
    words = find_words(layout.speech, mark.start, mark.end)
    for touches, group in groupby(words, lambda word: overlaps(ranges, *word)):
        if not touches:
            run = list(group)
            yield mark._replace(start=run[0][0], end=run[-1][1])


def _spellings(text: str, words: list[Range]) -> tuple[str, ...]:
    return tuple(fold(text[start:end]) for start, end in words)


@lru_cache(maxsize=32)
def _by_length(phrases: tuple[str, ...]) -> dict[int, set[tuple[str, ...]]]:
    table: dict[int, set[tuple[str, ...]]] = {}
    for phrase in phrases:
        words = _spellings(phrase, find_words(phrase))
        table.setdefault(len(words), set()).add(words)
    return table


def _occurrences(layout: Layout, phrases: Sequence[str]) -> Iterator[Range]:
    """Where the phrases stand as whole words, in any case, inside one sentence."""
    if not phrases:
        return
    speech, table = layout.speech, _by_length(tuple(phrases))
    for passage in layout.passages:
        words = find_words(speech, *passage)
        spelt = _spellings(speech, words)
        for length, wanted in table.items():
            for i in range(len(words) - length + 1):
                if spelt[i : i + length] not in wanted:
                    continue
                run = words[i : i + length]
                start, end = run[0][0], run[-1][1]
                # `find_words` splits `re-read`, of which `read` is no whole word.
                split = (i and words[i - 1][1] == start and speech[start - 1] == "-") or (
                    speech[end - 1] == "-" and speech[end : end + 1].isalpha()
                )
                gaps = (speech[a[1] : b[0]] for a, b in pairwise(run))
                if not split and not any(map(_SENTENCE_END.search, gaps)):
                    yield start, end
