"""Whether English needs a comma between two words, once the filler between them is gone.

Transcribers set a filler off with commas wherever it falls, so those say nothing. The words do.
"""

import re

from spacy_disfl.scheme import FILLED_PAUSE
from spacy_disfl.text.lexicon import (
    ARTICLES,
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
from spacy_disfl.text.words import find_words

# How much of the sentence is read on either side, in characters.
REACH = 160
_SENTENCE_END = re.compile(r"[.?!;:](?<!\b(?:Mr|Ms|Dr).)(?<!\bMrs.)(?!\w)|[—…(“]|--")
_COMMA = re.compile(r",(?!\d)")
# Words that stand apart at the head of a sentence.
_OPENERS = INTERJECTIONS - {"please"} | word_set(
    "anyway anyways however actually basically honestly frankly obviously unfortunately "
    "fortunately luckily hopefully personally finally first firstly second secondly third lastly "
    "next also now meanwhile otherwise therefore moreover furthermore besides instead overall "
    "again still plus additionally similarly consequently nevertheless ideally apparently "
    "absolutely exactly definitely great good fine cool perfect uh-huh mm-hmm hmm huh man gosh god "
    "see like"
)
_ASIDES = re.compile(
    r"(?:^| )(?:you know|i mean|for (?:example|instance)|of course|in (?:fact|general|addition)"
    r"|by the way|all right|(?:first of|after) all|to be (?:honest|fair)|thank you|excuse me"
    r"|good (?:morning|afternoon|evening)|on the other hand|you see|let's see)$"
)
_PREFACE = re.compile(r"\b(?:thing|problem|point|fact|truth|question|trouble) (?:is|was)$")
_TIME = re.compile(
    r"(?:(?:last|next|this|every|one) )?(?:\w*day|week|weekend|month|year|quarter|night|morning"
    r"|afternoon|evening|time|tomorrow|tonight|sometimes|later)"
)
# Verbs and adjectives that a clause follows without a comma.
_TAKES_CLAUSE = word_set(
    "think thinks thought guess believe know knows knew mean means meant say says said suppose "
    "hope wish feel feels felt realize realized realise reckon bet assume imagine remember heard "
    "hear found figured decided noticed expect suggest sure glad afraid seems like that so then "
    "maybe"
)
_TAKES_OBJECT = word_set(
    "need needs needed want wants wanted get gets got buy bought take took make made use used see "
    "saw bring give gave go went called named about just really some not"
)
# Nouns that a relative clause follows without `that`: `every time I go`.
_ANTECEDENTS = word_set(
    "time way thing things reason place moment everything anything something nothing all"
)
_REPORTING = word_set("say says said ask asks asked replied shouted goes like")
_AFTER_COMMA = word_set(
    "but which although though whereas however especially including namely etc whose"
)
_FINAL_ASIDES = word_set(
    "huh eh too sir madam ma'am doctor guys everyone everybody folks mate actually honestly anyway"
)
_LINKS = COORDINATORS | word_set("so then")


def _phrases(text: str) -> list[list[str]]:
    """The words between commas, less the fillers and the commas that set those off."""
    phrases = []
    for part in _COMMA.split(text):
        words = [part[start:end] for start, end in find_words(part)]
        phrases.append([word for word in words if not FILLED_PAUSE.fullmatch(word)])
    return phrases


def _rejoined(phrases: list[list[str]]) -> list[list[str]]:
    """Undo the breaks that earlier fillers made inside a phrase: `my name is, uh, Tom`."""
    joined: list[list[str]] = []
    hesitated = False
    for phrase in phrases:
        if hesitated and joined and binds(joined[-1][-1]) and fold(joined[-1][-1]) not in _OPENERS:
            joined[-1] += phrase
        elif phrase:
            joined.append(phrase)
        hesitated = not phrase
    return joined


def binds(word: str) -> bool:
    """Whether a word expects more of its phrase, so that a pause after it is hesitation."""
    word = fold(word)
    contracted = "'" in word and stem(word) in FUNCTION_WORDS
    return contracted or word in UNFINISHED or word in AUXILIARIES or word in _TAKES_CLAUSE


def needs_comma(before: str, after: str) -> bool:
    """`before` ends with the word on the left of the gap; `after` starts on its right."""
    left = _rejoined(_phrases(_SENTENCE_END.split(before)[-1]))
    right = _phrases(_SENTENCE_END.split(after, maxsplit=1)[0])
    if not left:
        return False
    clause, coming = [fold(word) for word in left[-1]], [fold(word) for word in right[0]]
    while len(clause) > 1 and clause[0] in _LINKS:
        del clause[0]
    last, first = clause[-1], coming[0] if coming else ""
    if all(word in _OPENERS for word in clause) or _is_aside(clause):
        return first not in ("of", "at")
    if after.startswith(('"', "“")):
        return last in _REPORTING
    if not coming:
        return False
    if last == first or (last[0].isdigit() and first[0].isdigit()):
        return True
    if len(right) > 1 and (_is_aside(coming) or coming in (["like"], ["well"], ["say"])):
        return True  # It opens the pair of commas around the aside.
    if last in UNFINISHED:
        return False
    if _closes_insertion(left, first) or _is_set_off(clause, coming) or _is_list(left, right):
        return True
    if _is_introduction(clause, coming, closed_later=len(right) > 1):
        return True
    if _wants_more(last) or last in SUBORDINATORS | QUESTION_WORDS | _ANTECEDENTS:
        return False
    if first in AUXILIARIES and QUESTION_WORDS.intersection(clause[:2]):
        return False
    return _opens_clause(coming) or _is_apposition(left[-1], right)


def _is_aside(words: list[str]) -> bool:
    return bool(_ASIDES.fullmatch(" ".join(words)))


def _wants_more(word: str) -> bool:
    return binds(word) or word in _TAKES_OBJECT


def _opens_clause(words: list[str]) -> bool:
    first, second = words[0], words[1] if len(words) > 1 else ""
    if stem(first) in SUBJECTS or first == "let's" or ("'" in first and stem(first) in PRONOUNS):
        return True
    if first in PRONOUNS or first in ("what", "how", "why"):
        return second in AUXILIARIES and first != "that"
    return first in AUXILIARIES and second in SUBJECTS | {"you"}


def _closes_insertion(left: list[list[str]], first: str) -> bool:
    """The second comma of `Tom, who drives, is` and of `I have, in the past, jogged`."""
    if len(left) < 2 or _wants_more(fold(left[-1][-1])):
        return False
    earlier, opener = fold(left[-2][-1]), left[-1][0]
    if earlier in AUXILIARIES:
        is_phrase = opener in PREPOSITIONS | PARTICLES and len(left[-1]) > 2
        return is_phrase and first not in PREPOSITIONS
    is_relative = opener in ("who", "which", "whose")
    inserted = is_relative or (opener.istitle() and stem(opener) != "i")
    # The main verb: an auxiliary or, once a relative clause has had its own verb, a past tense.
    resumes = first in AUXILIARIES or (is_relative and len(left[-1]) > 2 and first.endswith("ed"))
    return inserted and resumes and earlier not in _OPENERS


def _is_set_off(clause: list[str], coming: list[str]) -> bool:
    """What takes a comma before it: `but`, `which`, `and we left`, `isn't it?`, `right?`"""
    last, first = clause[-1], coming[0]
    if first in _AFTER_COMMA:
        return last not in _ANTECEDENTS - {"time"} and last not in AUXILIARIES
    if first == "please":
        return len(coming) == 1 or (last != "you" and not binds(last))
    if len(coming) == 1:
        if last == "so":
            return first in INTERJECTIONS
        return first in _FINAL_ASIDES | INTERJECTIONS and not binds(last)
    if first in _LINKS:
        rest = coming[2:] if coming[1] == "then" and len(coming) > 2 else coming[1:]
        is_step = first == "then" and not _wants_more(last)
        return len(clause) > 2 and (is_step or _opens_clause(rest) or rest[0] in PRONOUNS)
    is_tag = len(coming) == 2 and first in AUXILIARIES and coming[1] in PRONOUNS
    return (is_tag and clause[0] not in QUESTION_WORDS) or _is_aside(coming)


def _is_introduction(clause: list[str], coming: list[str], *, closed_later: bool) -> bool:
    """Whether `if it rains` or `in the morning` is over, and the main clause starts."""
    last, first = clause[-1], coming[0]
    complete = not _wants_more(last) and last not in PARTICLES | DETERMINERS
    if _PREFACE.search(" ".join(clause)):
        return first in PRONOUNS or _opens_clause(coming)
    is_phrase = clause[0] in PREPOSITIONS | PARTICLES and 1 < len(clause) <= 4
    if is_phrase or _TIME.fullmatch(" ".join(clause)):
        return complete and (first in ARTICLES or first in PRONOUNS)
    if clause[0] == "even":
        clause = clause[1:]
    if len(clause) < 3 or clause[0] not in SUBORDINATORS or clause[1] in AUXILIARIES:
        return False
    if first == "then" or _opens_clause(coming):
        return not (closed_later and last in _TAKES_CLAUSE)
    continues = PREPOSITIONS | PARTICLES | COORDINATORS | SUBORDINATORS | AUXILIARIES
    return complete and not closed_later and first not in continues


def _is_list(left: list[list[str]], right: list[list[str]]) -> bool:
    """Short items with commas between them, and the gap between two of them."""
    this = [fold(word) for word in left[-1]]
    items = [[fold(word) for word in phrase] for phrase in right if phrase]
    first = items[0][0]
    if _wants_more(this[-1]) or this[-1] in PARTICLES | DETERMINERS | PRONOUNS:
        return False
    if first in PREPOSITIONS | PARTICLES | AUXILIARIES:
        return False
    if first in DETERMINERS and not DETERMINERS.intersection(this[-3:]):
        return False
    earlier = fold(left[-2][-1]) if len(left) > 1 else "and"
    is_item = len(this) <= 3 and not (FUNCTION_WORDS - DETERMINERS).intersection(map(stem, this))
    in_list = is_item and earlier not in _OPENERS and not binds(earlier)
    for i, item in enumerate(items):
        if len(item) > 4 or any(stem(word) in SUBJECTS for word in item):
            return False
        if {"and", "or"}.intersection(item):
            # `eggs, uh, milk and bread` is a list; `fresh, uh, milk and bread` looks the same.
            return in_list or i > 0 or (item[0] not in COORDINATORS and this[-1].endswith("s"))
    return in_list and (len(items) > 1 or len(left) > 2)


def _is_apposition(clause: list[str], right: list[list[str]]) -> bool:
    """A name or a second noun phrase: `Thanks a lot, Ann.`, `my brother, Tom, is`."""
    coming, opener, last = right[0], fold(clause[0]), fold(clause[-1])
    if opener in INTERJECTIONS and len(clause) <= 3 and clause[-1].istitle():
        return True
    if last in PARTICLES | DETERMINERS:
        return False
    if len(coming) <= 2 and all(word.istitle() for word in coming):
        return len(right) > 1 or last in PRONOUNS | INTERJECTIONS
    return len(clause) == 2 and opener in ARTICLES and fold(coming[0]) in ARTICLES
