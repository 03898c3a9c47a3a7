"""What the model may not tag, however sure it is: rules 5, 6 and 7 of the fluent text."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from spacy_disfl.scheme import EDIT, FILLED_PAUSE, FILLER, REPARANDUM, UNSPACED, Disfluency, Mark
from spacy_disfl.text import chinese
from spacy_disfl.text.language import is_foreign
from spacy_disfl.text.layout import Layout
from spacy_disfl.text.lexicon import FUNCTION_WORDS, fold, stem, word_set
from spacy_disfl.text.ranges import Range, enclosing, overlaps
from spacy_disfl.text.words import find_words, iter_words

# How far the rules look to either side, in characters: for a set phrase, and otherwise.
_PHRASE, _REACH = 18, 60
_ANSWER = re.compile(
    r"(?<![\w-])(?:(?:u+h+|u+m+|m+|h+|n+u+h+|u+n+h+)[- ]?(?:h+u+h+|h+u*m+)|u+h+[- ]o+h+"
    r"|(?:u+h+|h+u+h+|n+u+h+)-u+h+|m+-m+|[hm]+m|h+u+h+)(?![\w-])",
    re.IGNORECASE,
)
_CHINESE_ANSWER = re.compile(chinese.ANSWER)
# One word in quotes. In Chinese that is a character or two, and the next word touches the quote.
_QUOTED = re.compile(
    rf"[\"“'‘«„][^\W{UNSPACED}]+[,.?!]?[\"”'’»“](?![^\W{UNSPACED}])"
    rf"|[\"“‘「『《][{UNSPACED}]{{1,2}}[\"”’」』》]"
)
_MENTION = re.compile(
    r"\b(?:the word|(?:words?|fillers?) (?:like|such as)|filler|suffix) \w+\b(?!,|\.\.|…)"
    r"|\bsa(?:ys?|ying|id) \w+"
    r"(?=[.?!](?!\.)| (?:twice|a lot|all the time|(?:so|too) (?:much|often)))",
    re.IGNORECASE,
)
_VERB_ERR = re.compile(
    r"\b(?:to|[cw]ould|should|might|may|will|can|must|rather|not|never|often|always|\w+'(?:ll|d)"
    r"|i|we|you|they|people|humans) err\b|\berr (?:on|in|by|towards?)\b",
    re.IGNORECASE,
)
_SUSPENDED = re.compile(r"(?:\w+-,? ){1,4}(?:and|or|to) \w+-\w")
_ARTICLE = re.compile(r"\b(?:the|an|to|in) $", re.IGNORECASE)
_QUANTITY = re.compile(r"\d[ \u00a0\u202f]$")
_DIGIT_WORDS = word_set("zero oh one two three four five six seven eight nine double triple")
_NUMBER_WORDS = _DIGIT_WORDS | word_set(
    "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty "
    "thirty forty fifty sixty seventy eighty ninety"
)
# Words that are doubled for their meaning: degree, and sounds that come in pairs.
_DOUBLED = word_set(
    "very really many much far long way ever super ha blah bye knock hush tut chop night twenty "
    "fifty"
)
_PREFIXES = word_set("re- co- de-")


def vet(
    text: str, layout: Layout, found: list[Disfluency], *, language: str | None = None
) -> list[Disfluency]:
    """Drop the disfluencies that are protected, content, or in another language than `language`.

    A repair is dropped whole, but the true fillers in it stay tagged, each on its own.
    """
    vetted = []
    for disfluency in found:
        marks = disfluency.marks
        if marks[0].tag == REPARANDUM:
            if _is_repair(layout, marks, language):
                vetted.append(disfluency)
                continue
            marks = tuple(mark for mark in marks if mark.tag == FILLER)
        parts = (part for mark in marks for part in _allowed(layout, mark, language))
        vetted += [Disfluency((part,)) for part in parts]
    return [
        disfluency
        for disfluency in vetted
        if not is_foreign(layout, disfluency.marks[0].start, disfluency.marks[-1].end, language)
    ]


def _allowed(layout: Layout, mark: Mark, language: str | None) -> Iterator[Mark]:
    """The parts of a filler or a marker that may go."""

    def may_go(word: Range) -> bool:
        if overlaps(layout.protected, *word) or _is_answer(layout.speech, *word):
            return False
        return mark.tag != FILLER or _is_filler(layout.speech, *word, language)

    if _is_quoted(layout.speech, mark.start, mark.end):
        return
    for goes, group in groupby(find_words(layout.speech, mark.start, mark.end), may_go):
        if goes:
            words = list(group)
            yield mark._replace(start=words[0][0], end=words[-1][1])


def _matches_over(pattern: re.Pattern[str], speech: str, start: int, end: int) -> bool:
    matches = pattern.finditer(speech, max(start - _PHRASE, 0), end + _PHRASE)
    return any(match.start() < end and start < match.end() for match in matches)


def _follows(pattern: re.Pattern[str], speech: str, start: int) -> bool:
    return bool(pattern.search(speech, max(start - _PHRASE, 0), start))


def _is_answer(speech: str, start: int, end: int) -> bool:
    return _matches_over(
        _CHINESE_ANSWER if speech[start] in "嗯哼" else _ANSWER, speech, start, end
    )


def _is_quoted(speech: str, start: int, end: int) -> bool:
    return start > 0 and bool(_QUOTED.match(speech, start - 1))


def _is_filler(speech: str, start: int, end: int, language: str | None) -> bool:
    if _is_quoted(speech, start, end):
        return False
    if language not in (None, "en"):  # Its model alone knows how its fillers are spelt.
        return True
    word = speech[start:end].rstrip("-")
    if not FILLED_PAUSE.fullmatch(word):
        return False
    if word.isupper():
        near = speech[max(start - _REACH, 0) : end + _REACH]
        if near != near.upper() or (word == "ER" and _follows(_ARTICLE, speech, start)):
            return False
    if word == "um" and _follows(_QUANTITY, speech, start):
        return False
    if word.lower() == "err" and _matches_over(_VERB_ERR, speech, start, end):
        return False
    return not _matches_over(_MENTION, speech, start, end)


def _is_repair(layout: Layout, marks: tuple[Mark, ...], language: str | None) -> bool:
    speech, start, end = layout.speech, marks[0].start, marks[-1].end
    passage = enclosing(layout.passages, start)
    if passage is None or end > passage[1] or overlaps(layout.protected, start, end):
        return False
    if any(list(_allowed(layout, m, language)) != [m] for m in marks if m.tag == FILLER):
        return False
    words = [w for m in marks if m.tag == REPARANDUM for w in find_words(speech, m.start, m.end)]
    if all(_is_answer(speech, *word) for word in words):
        return False
    after = _spoken(speech, end, min(end + _REACH, passage[1]))
    following = next(after, None)
    if following is None:
        # Nothing replaces what trails off or is cut short by another speaker.
        return end + _REACH < passage[1]
    if any(mark.tag == EDIT for mark in marks):
        return True
    said = [fold(speech[slice(*word)]) for word in words]
    if len(said) == 1 and said[0].endswith("-") and speech[end].isalpha():
        return not _is_compound(said[0], following)
    if _SUSPENDED.match(speech, words[-1][0]) and len(said) == 1:
        return False
    is_perfect = said == ["had"] and speech[end].isspace()
    if len(marks) == 1 and set(said) == {following} and (following in _DOUBLED or is_perfect):
        return False
    if not all(map(_is_symbol, said)):
        return True
    before = _spoken(speech, max(start - _REACH, passage[0]), start)
    return not _is_dictated(list(before), said, [following, *after])


def _spoken(speech: str, start: int, end: int) -> Iterator[str]:
    for first, last in iter_words(speech, start, end):
        if not FILLED_PAUSE.fullmatch(word := fold(speech[first:last])):
            yield word


def _is_compound(first: str, second: str) -> bool:
    """Whether two halves are a word (`re-read`, `win-win`) and no stutter (`b-but`, `we-we`)."""
    if first == f"{second}-":
        return stem(second) not in FUNCTION_WORDS or second == "so"
    return first in _PREFIXES and second != "really"


def _is_symbol(word: str) -> bool:
    is_letter = len(word) == 1 and (word.isascii() or word in chinese.DIGITS)
    return is_letter or word in _NUMBER_WORDS or (word[0].isdigit() and word[-1].isdigit())


def _is_dictated(before: list[str], said: list[str], after: list[str]) -> bool:
    """Whether a supposed reparandum of digits or letters is part of a number or a spelling."""
    if said[-1][0].isdigit() and after[0] in said:
        return True
    following = list(takewhile(_is_symbol, after))
    run = [*takewhile(_is_symbol, reversed(before)), *said, *following]
    # These are words too, and stutters on them far outnumber codes made of them.
    if len(run) < 3 or sum(word not in ("i", "a", "oh") for word in run) < 2:
        return False
    if len(set(run)) == 1 and len(after) > len(following):
        return run[0] not in ("one", "一") and not after[len(following)].startswith(run[0])
    return True
