"""Whether English needs a comma between two words, once the filler between them is gone.

Transcribers set a filler off with commas wherever it falls, so those say nothing. The words do.
"""

import re

from ..scheme import FILLED_PAUSE
from .lexicon import (
    AUXILIARIES,
    COORDINATORS,
    DETERMINERS,
    FUNCTION_WORDS,
    INTERJECTIONS,
    PARTICLES,
    PREPOSITIONS,
    PRONOUNS,
    QUESTION_WORDS,
    SUBJECTS,
    SUBORDINATORS,
    UNFINISHED,
    fold,
    stem,
    word_set,
)
from .words import find_words

# How much of the sentence is read on either side, in characters.
REACH = 160
_SENTENCE_END = re.compile(r"(?<!\bMr)(?<!\bMrs)(?<!\bMs)(?<!\bDr)[.?!;:](?!\w)|[—…(“]|--")
_COMMA = re.compile(r",(?!\d)")
# Words that stand apart at the head of a sentence.
_OPENERS = INTERJECTIONS | word_set(
    "anyway anyways however actually basically honestly frankly obviously unfortunately "
    "fortunately luckily hopefully personally finally first firstly second secondly third lastly "
    "next also now meanwhile otherwise therefore moreover furthermore besides instead overall "
    "again still plus additionally similarly consequently nevertheless ideally apparently "
    "absolutely exactly definitely great good fine cool perfect uh-huh mm-hmm hmm huh man gosh god "
    "see like so"
)
_ASIDES = re.compile(
    r"(?:^| )(?:you know|i mean|for (?:example|instance)|of course|in (?:fact|general|addition)"
    r"|by the way|all right|(?:first of|after) all|to be (?:honest|fair)|thank you|excuse me"
    r"|good (?:morning|afternoon|evening)|on the other hand|you see|let's see)$"
)
# Verbs and adjectives that a clause follows without a comma.
_TAKES_CLAUSE = word_set(
    "think thinks thought guess believe know knows knew mean means meant say says said suppose "
    "hope wish feel feels felt realize realized realise reckon bet assume imagine remember heard "
    "found figured decided noticed expect suggest sure glad afraid seems like that so then maybe"
)
_TAKES_OBJECT = word_set(
    "need needs needed want wants wanted get gets got buy bought take took make made use used see "
    "saw bring give gave go went called named about just really some not"
)
_REPORTING = word_set("say says said ask asks asked replied shouted goes like")
_AFTER_COMMA = word_set(
    "but which although though whereas however especially including namely please etc whose"
)
_FINAL_ASIDES = word_set(
    "right okay ok huh eh yeah too sir madam ma'am doctor guys everyone everybody folks thanks "
    "actually honestly anyway"
)
_LINKS = COORDINATORS | word_set("so then")


def _phrases(text: str) -> list[list[str]]:
    """The words between commas, less the fillers and the commas that set those off."""
    phrases = []
    for part in _COMMA.split(text):
        words = [part[start:end] for start, end in find_words(part)]
        phrases.append([word for word in words if not FILLED_PAUSE.fullmatch(word)])
    return phrases


def binds(word: str) -> bool:
    """Whether a word expects more of its phrase, so that a pause after it is hesitation."""
    word = fold(word)
    contracted = "'" in word and stem(word) in FUNCTION_WORDS
    return contracted or word in UNFINISHED or word in AUXILIARIES or word in _TAKES_CLAUSE


def needs_comma(before: str, after: str) -> bool:
    """`before` ends with the word on the left of the gap; `after` starts on its right."""
    left = [phrase for phrase in _phrases(_SENTENCE_END.split(before)[-1]) if phrase]
    right = _phrases(_SENTENCE_END.split(after, maxsplit=1)[0])
    if not left:
        return False
    clause = [fold(word) for word in left[-1]]
    while len(clause) > 1 and clause[0] in _LINKS:
        del clause[0]
    last = clause[-1]
    if all(word in _OPENERS for word in clause) or _is_aside(clause):
        return True
    if after.lstrip().startswith(('"', "“")):
        return last in _REPORTING
    if not right[0]:
        return False
    coming = [fold(word) for word in right[0]]
    first = coming[0]
    if last == first or (last[0].isdigit() and first[0].isdigit()):
        return True
    if last in UNFINISHED:
        return False
    if first in _AFTER_COMMA or _is_tag(coming, right) or _is_aside(coming):
        return True
    if first in _LINKS and len(coming) > 1 and _opens_clause(coming[1:]):
        return len(clause) > 2
    if _is_list(left, right):
        return True
    if clause[0] in SUBORDINATORS and len(clause) > 2 and _opens_main_clause(clause, coming):
        return True
    if binds(last) or last in SUBORDINATORS or last in QUESTION_WORDS or last in _TAKES_OBJECT:
        return False
    return _opens_clause(coming) or _is_address(left, right)


def _is_aside(words: list[str]) -> bool:
    return bool(_ASIDES.fullmatch(" ".join(words)))


def _opens_clause(words: list[str]) -> bool:
    first, second = words[0], words[1] if len(words) > 1 else ""
    if stem(first) in SUBJECTS or first == "let's" or ("'" in first and stem(first) in PRONOUNS):
        return True
    if first in PRONOUNS or first in QUESTION_WORDS - {"when", "who"}:
        return second in AUXILIARIES
    return first in AUXILIARIES and second in SUBJECTS | {"you"}


def _opens_main_clause(clause: list[str], coming: list[str]) -> bool:
    """After `if it rains`, anything but a continuation of that clause starts the main one."""
    last, first = clause[-1], coming[0]
    if first == "then" or (_opens_clause(coming) and last not in _TAKES_CLAUSE):
        return True
    if binds(last) or last in _TAKES_OBJECT or last in PARTICLES or last in DETERMINERS:
        return False
    return first not in PREPOSITIONS | PARTICLES | COORDINATORS | SUBORDINATORS | AUXILIARIES


def _is_tag(coming: list[str], right: list[list[str]]) -> bool:
    """A tag question or a last word set apart: `isn't it?`, `right?`, `sir.`"""
    if len(coming) == 1:
        return coming[0] in _FINAL_ASIDES
    return len(coming) == 2 and coming[0] in AUXILIARIES and coming[1] in PRONOUNS


def _is_list(left: list[list[str]], right: list[list[str]]) -> bool:
    last = fold(left[-1][-1])
    if binds(last) or last in _TAKES_OBJECT or last in PARTICLES or last in DETERMINERS:
        return False
    items = [[fold(word) for word in phrase] for phrase in right if phrase]
    if len(left) > 1 and len(left[-1]) <= 3 and fold(left[-2][-1]) not in _OPENERS | UNFINISHED:
        if not any(stem(word) in PRONOUNS for word in left[-1]):
            return items[0][0] not in AUXILIARIES | PREPOSITIONS | PARTICLES
    if items[0][0] in PREPOSITIONS | PARTICLES | COORDINATORS:
        return False
    for i, item in enumerate(items):
        if i and {"and", "or"} & set(item[:3]):
            return not _opens_clause(item[1:] or item)
        if len(item) > 3:
            break
    return False


def _is_address(left: list[list[str]], right: list[list[str]]) -> bool:
    """A name set apart: `Thanks a lot, Ann.`, `Ann, come here`, `my brother, Tom, is`."""
    clause, coming = left[-1], right[0]
    if fold(clause[0]) in INTERJECTIONS and len(clause) <= 3 and clause[-1].istitle():
        return True
    named = len(coming) <= 2 and all(word.istitle() for word in coming)
    if named and fold(clause[-1]) not in PARTICLES | DETERMINERS:
        return len(right) > 1 or fold(clause[-1]) in PRONOUNS
    return False
