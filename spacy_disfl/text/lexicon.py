"""The closed classes of English that the rules consult, in lower case."""

import re


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def fold(word: str) -> str:
    """The spelling under which a word is looked up."""
    return word.lower().replace("’", "'")


def stem(word: str) -> str:
    """A word without its clitic: `I'm` and `we'll` count as `i` and `we`."""
    return fold(word).partition("'")[0]


ARTICLES = word_set("a an the my your our their its every")
DETERMINERS = ARTICLES | word_set("this that these those his her some any each another all both")
# Those that seldom end a clause, unlike the particles of `come in` and `turn it on`.
PREPOSITIONS = word_set(
    "of to for with at from into onto about as than between among during without within towards "
    "toward against per via upon despite versus"
)
PARTICLES = word_set("in on by over up down out off around through after before under across like")
COORDINATORS = word_set("and or but nor")
SUBORDINATORS = word_set(
    "if when whenever because although though while unless until once since whereas whether "
    "wherever after before as"
)
QUESTION_WORDS = word_set("what who whom whose which where when why how")
SUBJECTS = word_set("i we he she they")
PRONOUNS = SUBJECTS | word_set("you it there that this")
AUXILIARIES = word_set(
    "am is are was were be been being do does did have has had can could will would shall should "
    "may might must isn't aren't wasn't weren't don't doesn't didn't haven't hasn't hadn't can't "
    "cannot couldn't won't wouldn't shouldn't ain't gonna wanna gotta"
)
INTERJECTIONS = word_set(
    "yes yeah yep yup no nope nah well oh ah okay ok alright right sure hi hello hey thanks sorry "
    "please wow look listen goodbye bye"
)
FUNCTION_WORDS = (
    DETERMINERS
    | PREPOSITIONS
    | PARTICLES
    | COORDINATORS
    | SUBORDINATORS
    | QUESTION_WORDS
    | PRONOUNS
    | AUXILIARIES
    | word_set("so then not just me him us them here now let maybe")
)
# A phrase cannot end on these, so neither a comma nor the end of a line stops there.
UNFINISHED = ARTICLES | PREPOSITIONS | COORDINATORS | SUBJECTS | word_set("if because whether very")

_ABBREVIATION = re.compile(
    r"(?<![\w.'’])(?:(?i:mrs?|dr|prof|jr|sr|inc|ltd|corp|sgt|lt|capt|vs|etc)|M[sS]|St|Mt|Sen|Gov"
    r"|Rep|Rev|[A-HJ-Z]|(?:[A-Za-z]\.)+[A-Za-z])$"
)


def is_abbreviation(text: str, dot: int) -> bool:
    """Whether the full stop at `dot` belongs to the word before it, as in `Dr.` and `p.m.`."""
    return bool(_ABBREVIATION.search(text, max(dot - 12, 0), dot))
