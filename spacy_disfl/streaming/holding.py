"""Which of the latest words may still turn out to be a reparandum, and so must wait.

The model cannot tell: the evidence for a repair has not been spoken yet. But speakers go back to
the start of a clause or a phrase, and seldom over content words. So each word has a patience, by
its class, and waits until the words after it have made that much progress. Hesitation makes none.
"""

from collections.abc import Sequence, Set
from itertools import combinations
from typing import NamedTuple

from spacy_disfl.corpora.alignment import CUES
from spacy_disfl.scheme import FILLED_PAUSE
from spacy_disfl.text import lexicon

Phrase = tuple[str, ...]

# Words that always wait, which covers nearly all of a recogniser's revisions; and that ever do.
MIN_WAIT, MAX_WAIT = 2, 16
# Patience and progress, from the first class that has the word. Chosen on swda-dev.
_CLASSES = (
    (lexicon.SUBJECTS, 7, 3),
    (lexicon.SUBORDINATORS | lexicon.QUESTION_WORDS, 8, 4),
    (lexicon.PRONOUNS, 7, 2),
    (lexicon.DETERMINERS, 6, 1),
    ({"or"}, 4, 0),
    (lexicon.COORDINATORS | lexicon.INTERJECTIONS, 4, 8),
    (lexicon.FUNCTION_WORDS, 5, 2),
)
_CONTRACTION, _CONTENT = (7, 4), (4, 2)
# A score above the first is hesitation. One between the two may change with the next word.
_DOUBTED, _SURE = 0.08, 0.9
_DOUBTED_PATIENCE = 8


class Heard(NamedTuple):
    text: str  # folded, without punctuation
    score: float
    is_tagged: bool


def count_held(heard: Sequence[Heard], phrases: Set[Phrase]) -> int:
    """How many of the last words must wait.

    `phrases` are those to keep or to remove, which wait until they are complete.
    """
    heard = heard[-MAX_WAIT:]
    words = [word.text for word in heard]
    held = max(MIN_WAIT, _unfinished(words, phrases))
    cues = _cues(words)
    progress = 0
    for i in reversed(range(len(heard))):
        word, score, is_tagged = heard[i]
        patience, step = _weights(word)
        if score > _DOUBTED:
            patience = 0 if is_tagged and score > _SURE else _DOUBTED_PATIENCE
        # The last word may be the first of a copy.
        if progress < patience or word == words[-1]:
            held = max(held, len(heard) - i)
        if not (i in cues or score > _DOUBTED or FILLED_PAUSE.fullmatch(word)):
            progress += step
    return held


def _weights(word: str) -> tuple[int, int]:
    if "'" in word and lexicon.stem(word) in lexicon.PRONOUNS:
        return _CONTRACTION
    return next(((p, step) for members, p, step in _CLASSES if word in members), _CONTENT)


def _unfinished(words: Sequence[str], phrases: Set[Phrase]) -> int:
    """How many of the last words are the beginning of a phrase."""
    lengths = ((phrase, n) for phrase in phrases for n in range(1, len(phrase)))
    return max((n for phrase, n in lengths if tuple(words[-n:]) == phrase[:n]), default=0)


def _cues(words: Sequence[str]) -> set[int]:
    """The indices of the words that announce a correction, or may be beginning to."""
    inside = set(range(len(words) - _unfinished(words, CUES), len(words)))
    for start, end in combinations(range(len(words) + 1), 2):
        if tuple(words[start:end]) in CUES:
            inside.update(range(start, end))
    return inside
