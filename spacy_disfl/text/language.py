"""Rule 7: text in a language that the model was not trained on is left alone.

The identifier is py3langid, a naive Bayes model over byte sequences. Its scores are log
likelihoods, so the margin between two languages grows with the evidence, and a short line is not
called foreign on a whim. It is loaded only once a sentence is in doubt.
"""

import re
from functools import cache, lru_cache
from typing import TYPE_CHECKING

from spacy_disfl.scheme import FILLED_PAUSE
from spacy_disfl.text.chinese import is_chinese
from spacy_disfl.text.layout import Layout
from spacy_disfl.text.lexicon import FUNCTION_WORDS, INTERJECTIONS, fold, stem, word_set
from spacy_disfl.text.ranges import enclosing

if TYPE_CHECKING:
    from py3langid.langid import LanguageIdentifier

# Characters read on either side: of the sentence, and of its surroundings when that is in doubt.
_REACH, _WIDE_REACH = 60, 200
# By how many nats another language must lead in each. Chosen on the development sets.
_MARGIN, _WIDE_MARGIN = 4.0, 40.0
# Fillers are left out of the evidence, since the identifier never saw them in English. One that
# may be a word (`Quero um.`) gets a second hearing: the languages that have it, and their margin.
_HOMOGRAPHS = {
    "um": (word_set("de pt is fo lb"), 6.0),
    "er": (word_set("de nl da no nn is fo fy tr cy"), 2.0),
}
_SENTENCE_END = re.compile(r"[.?!](?<![.\d].)[\"”»]?\s|[。？！\n\r]")
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_PAUSES = ",.…—-"
# Common in English speech and no common word elsewhere, unlike `was`, `is`, `in`, `so` and `we`.
_ENGLISH = word_set(
    "the and you that it they she this these those there their what which who when where why how "
    "with from about because would could should been were are does did doesn didn isn wasn "
    "know think mean like really yeah yes yep okay alright right well maybe sure thanks thank "
    "please sorry your our his some any one two three not just then if but get got going want "
    "need see good very out up"
)
_TELLING = re.compile(r"u+h+m*|[a-z]+(?:n't|'re|'ve|'ll)|i'[md]")
# After a pause, or stuttered: elsewhere it may be Danish `I`, or the `i` of many languages.
_PRONOUN_I = re.compile(r"[,.…—-] ?I\b|\b[Ii] [Ii]\b")
_SMALL = _ENGLISH | FUNCTION_WORDS | INTERJECTIONS | word_set("mm hmm huh kay")


def is_foreign(layout: Layout, start: int, end: int, language: str | None) -> bool:
    """Whether the sentence around a range is in another language than `language`.

    Never so for None, or for a language that the identifier does not know.
    """
    if language is None:
        return False
    speech = layout.speech
    first, last = enclosing(layout.passages, start) or (start, end)
    before = _SENTENCE_END.split(speech[max(start - _REACH, first) : start])[-1]
    after = _SENTENCE_END.split(speech[end : min(end + _REACH, last)], maxsplit=1)[0]
    tagged = speech[start : min(end, start + _WIDE_REACH)].lower()
    sentence = before + speech[start : start + len(tagged)] + after
    words = _words(sentence)
    if language == "en" and _is_plain_english(sentence, words, tagged):
        return False
    if language == "zh" and is_chinese(sentence):
        return False
    if language != "en":  # We have no list of its fillers, so what is tagged is no evidence.
        words = _words(f"{before} {after}")
    if not (said := _without_fillers(words)):
        return False
    # A filler between pauses, with a name or one word, is an answer: `Um, Giovanni Rossi.`
    set_off = after and after[0] in _PAUSES and before.rstrip()[-1:] in _PAUSES
    common = sum(not word[0].isupper() for word in _WORD.findall(f"{before} {after}"))
    if set_off and common < 2 and not _without_fillers(_words(tagged)):
        return False
    if language not in _languages():
        return False
    lead = _lead(said, language)
    if lead > _MARGIN:
        return True
    if tagged in _HOMOGRAPHS and not set_off and len(words) > 2:
        rivals, margin = _HOMOGRAPHS[tagged]
        if _lead(_without_fillers(words, but=tagged), language, rivals) > margin:
            return True
    if lead < -_MARGIN and tagged not in _HOMOGRAPHS:
        return False
    around = _words(speech[max(start - _WIDE_REACH, 0) : start + _WIDE_REACH])
    return _lead(_without_fillers(around), language) > _WIDE_MARGIN


def _words(text: str) -> list[str]:
    """Each word once, since `I I I` is no more evidence than `I`."""
    return list(dict.fromkeys(_WORD.findall(fold(text))))


def _without_fillers(words: list[str], but: str = "") -> str:
    return " ".join(word for word in words if word == but or not FILLED_PAUSE.fullmatch(word))


def _is_plain_english(sentence: str, words: list[str], tagged: str) -> bool:
    """Whether three or a third of the words are telling, or all are small words of English."""
    lacking = min(3, len(words) / 3) - sum(map(_is_telling, words))
    if lacking <= 0 or (lacking <= 1 and _PRONOUN_I.search(sentence)):
        return True
    # German and Dutch make whole sentences of such words with `er`: `Was will er?`
    if tagged == "er" and len(words) > 2:
        return False
    return all(stem(word) in _SMALL or FILLED_PAUSE.fullmatch(word) for word in words)


@lru_cache(maxsize=4096)
def _is_telling(word: str) -> bool:
    return stem(word) in _ENGLISH or bool(_TELLING.fullmatch(word))


@cache
def _identifier() -> LanguageIdentifier:
    # Our own instance: the package's shared one can be narrowed by any other user in the process.
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


@cache
def _languages() -> frozenset[str]:
    return frozenset(_identifier().labels)


@lru_cache(maxsize=8)  # The disfluencies of one sentence ask the same question.
def _lead(text: str, language: str, rivals: frozenset[str] | None = None) -> float:
    """By how many nats the likeliest other language leads; negative where it trails."""
    scores = dict(_identifier().rank(f" {text} "))
    own = scores.pop(language)
    return max(score for name, score in scores.items() if not rivals or name in rivals) - own
