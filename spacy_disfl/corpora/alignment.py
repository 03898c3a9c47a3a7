"""Tags verbatim text by the words that a clean version of it leaves out."""

from collections.abc import Sequence
from difflib import get_close_matches
from itertools import groupby, pairwise

from spacy_disfl.scheme import (
    DISCOURSE,
    EDIT,
    FILLED_PAUSE,
    FILLER,
    REPARANDUM,
    Word,
)
from spacy_disfl.text.words import find_words

# Alignment takes time in proportion to the words kept times the words deleted.
MAX_WORDS = 1000


def _phrases(listed: str) -> frozenset[tuple[str, ...]]:
    return frozenset(tuple(phrase.split()) for phrase in listed.split(","))


MARKERS = _phrases("you know, you see, like, well, oh, ah, so, okay, ok, kind of, sort of")
# These announce a correction.
CUES = _phrases(
    """no, nope, nah, wait, sorry, i'm sorry, rather, actually, instead, oops, oop, oopsie, whoops,
    woops, ugh, oy, shoot, darn, dang, darn it, dang it, i mean, i meant, i mean to say,
    i meant to say, i mean to ask, i meant to ask, i should say, i guess, make that, make it,
    scratch that, strike that, forget that, skip that, not that, change that, change that to,
    change this to, change it to, that should be, it should be, that's wrong, never mind,
    nevermind, excuse me, pardon me, pardon, my bad, my mistake, my apologies, apologies, hold on,
    hang on, hold up, better yet, or better, or better yet, cancel that, disregard that,
    i apologize, sorry about that, let's change that to, more specifically, more precisely,
    more importantly, correction, on second thought, let me rephrase, let me rephrase that,
    wait a minute, wait a second, tell me, let me ask, i want to know, i need to know,
    i wanted to know, i'd like to know, i would like to know, i want to ask, let's say,
    let's go with, how about"""
)
# These are editing terms only beside a cue or a filler: before it, or after it.
_LEADING = MARKERS | _phrases("or, hmm, hm, eh, oof, huh, yeah")
_TRAILING = _LEADING | _phrases(
    """and, but, just, first, really, maybe, better, specifically, say, make, meant, please, right,
    can you, i think, that is, it's"""
)
_LONGEST = max(map(len, CUES))


def _is_filler(word: str) -> bool:
    return bool(FILLED_PAUSE.fullmatch(word))


def align(verbatim: Sequence[str], clean: Sequence[str]) -> list[bool] | None:
    """Which words to keep to leave `clean`: in the fewest deleted runs, then the latest copies."""
    slack = len(verbatim) - len(clean)
    remaining = iter(verbatim)
    if not all(word in remaining for word in clean):
        return None
    never = len(verbatim) + 1
    # runs[kept][deleted][was the last word deleted]: the fewest runs still to be opened.
    runs = [[(never, never)] * (slack + 2) for _ in range(len(clean) + 2)]
    runs[len(clean)][slack] = (0, 0)
    for kept in reversed(range(len(clean) + 1)):
        for deleted in reversed(range(slack + (kept < len(clean)))):
            same = kept < len(clean) and verbatim[kept + deleted] == clean[kept]
            keep, delete = runs[kept + 1][deleted][0] if same else never, runs[kept][deleted + 1][1]
            runs[kept][deleted] = (min(keep, delete + 1), min(keep, delete))
    keeps, kept, deleting = [], 0, False
    for i in range(len(verbatim)):
        deleted = i - kept
        deleting = runs[kept][deleted + 1][1] + (not deleting) == runs[kept][deleted][deleting]
        keeps.append(not deleting)
        kept += not deleting
    return keeps


def _phrase_at(words: Sequence[str], start: int, phrases: frozenset[tuple[str, ...]]) -> int:
    """The length of the longest of the phrases that starts here, or 0."""
    lengths = range(min(_LONGEST, len(words) - start), 0, -1)
    return next((n for n in lengths if tuple(words[start : start + n]) in phrases), 0)


def tag_run(words: Sequence[str]) -> list[str]:
    """Tag a run of deleted words, which is a reparandum and then perhaps an interregnum."""
    # Split it into cues, fillers, weak terms and other words.
    pieces: list[tuple[tuple[str, ...], bool]] = []
    start = 0
    while start < len(words):
        end = start + (_phrase_at(words, start, CUES | _TRAILING) or 1)
        piece = tuple(words[start:end])
        pieces.append((piece, piece in CUES or _is_filler(piece[0])))
        start = end
    edits = [strong for _, strong in pieces]
    for i in range(1, len(pieces)):
        edits[i] |= edits[i - 1] and pieces[i][0] in _TRAILING
    for i in reversed(range(len(pieces))):
        last = i + 1 == len(pieces)
        edits[i] |= (last or edits[i + 1]) and pieces[i][0] in _LEADING
    alone = all(edit or piece in MARKERS for (piece, _), edit in zip(pieces, edits, strict=True))
    tags = []
    for (piece, _), edit in zip(pieces, edits, strict=True):
        tag = DISCOURSE if alone and piece in MARKERS else EDIT if edit else REPARANDUM
        tags += [FILLER if _is_filler(piece[0]) else tag] * len(piece)
    return tags


def _split(text: str) -> tuple[list[Word], dict[int, str]]:
    """The words as written, and by index the bare spelling of those that are not punctuation."""
    words: list[Word] = []
    spellings = {}
    for chunk in text.split():
        bounds = find_words(chunk)
        for i, (start, end) in enumerate(bounds):
            spellings[len(words) + i] = chunk[start:end].casefold().replace("’", "'")
        cuts = [0, *(start for start, _ in bounds[1:]), len(chunk)]
        words += [Word(chunk[start:end], space=end == len(chunk)) for start, end in pairwise(cuts)]
    return words, spellings


def _evident_repair(abandoned: Sequence[str], following: Sequence[str]) -> int | None:
    """A repair is evident if it soon comes back to the reparandum's last word."""
    if list(following[: len(abandoned)]) == list(abandoned):
        return len(abandoned)
    return following.index(abandoned[-1]) + 1 if abandoned[-1] in following else None


def label_pair(verbatim: str, clean: str, *, salvage: bool = False) -> list[Word] | None:
    """The verbatim words with their tags, or None if deletion cannot give the clean text.

    Case and punctuation are ignored. `salvage` also forgives a word that the clean text spells
    a little differently, provided that one announced correction is all that is deleted.
    """
    words, spellings = _split(verbatim)
    places, spoken = list(spellings), list(spellings.values())
    wanted = list(_split(clean)[1].values())
    keeps = align(spoken, wanted)
    if respelt := keeps is None and salvage:
        keeps = align(spoken, [(get_close_matches(w, spoken, 1, 0.8) or [w])[0] for w in wanted])
    if keeps is None:
        return None
    runs = [list(run) for keep, run in groupby(range(len(keeps)), keeps.__getitem__) if not keep]
    tagged = [tag_run([spoken[i] for i in run]) for run in runs]
    if respelt and [tags[-1] for tags in tagged] not in ([EDIT], [FILLER]):
        return None
    for run, tags in zip(runs, tagged, strict=True):
        abandoned = [spoken[i] for i, tag in zip(run, tags, strict=True) if tag == REPARANDUM]
        after = range(run[-1] + 1, min(run[-1] + len(abandoned) + 3, len(spoken)))
        following = [spoken[i] for i in after if keeps[i]]
        length = _evident_repair(abandoned, following) if abandoned else None
        for i, tag in zip(run, tags, strict=True):
            repair = length if tag == REPARANDUM else None
            words[places[i]] = words[places[i]]._replace(tag=tag, repair=repair)
    return words
