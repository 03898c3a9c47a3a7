"""The same speech as different transcribers and recognisers would write it.

Switchboard has a comma at nearly every disfluency. A model shown only that leans on them.
"""

from collections.abc import Callable
from itertools import pairwise
from random import Random

from spacy_disfl.corpora.docs import Unit
from spacy_disfl.scheme import FILLED_PAUSE, FLUENT, REPARANDUM, Word, bare, core, is_unspaced

View = Callable[[Unit, Random], Unit]


def plain(words: Unit) -> Unit:
    """Lower case, without punctuation or fragments: the papers' protocol."""
    spelt = ((bare(word.text), word) for word in words)
    return [
        Word(text, word.tag, word.repair, word.space or text.isascii())
        for text, word in spelt
        if text and not text.endswith("-")
    ]


def _raw(words: Unit, rng: Random) -> Unit:
    """No punctuation, but fragments, as recognisers write them: with a hyphen or without."""
    hyphen, lower = rng.choice(("-", "")), rng.random() < 0.7
    raw = []
    for word in words:
        if text := word.text[slice(*core(word.text))]:
            text = text[:-1] + hyphen if text.endswith("-") and word.space else text
            raw.append(word._replace(text=text.lower() if lower else text))
    return raw


def _repunctuated(words: Unit, rng: Random) -> Unit:
    """Fewer commas, dashes at some breaks, and sometimes no fillers or no capitals."""
    if 2 * sum(is_unspaced(word.text) for word in words) > len(words):
        return _full_width(words, rng)
    lose_comma, lower = rng.choice((0.2, 0.5, 0.9)), rng.random() < 0.1
    dash = rng.choice(("", "", "", "", "—", " --", " -", "...", "-"))
    if rng.random() < 0.25:
        words = [word for word in words if not FILLED_PAUSE.fullmatch(bare(word.text))]
    changed = []
    for word, following in pairwise([*words, Word("")]):
        text = word.text
        if text.endswith(","):
            near_disfluency = word.tag != FLUENT or following.tag != FLUENT
            if dash and word.tag == REPARANDUM != following.tag and text[-2:-1].isalpha():
                text = text[:-1] + rng.choice((dash, ","))
            elif rng.random() < (lose_comma if near_disfluency else lose_comma / 3):
                text = text[:-1] or text
        changed.append(word._replace(text=text.lower() if lower else text))
    return changed


def _full_width(words: Unit, rng: Random) -> Unit:
    """Chinese with marks added and dropped, so that they say nothing about its source."""
    lose_comma, mark_break = rng.choice((0.0, 0.0, 0.5)), rng.choice((0.0, 0.0, 0.8))
    pause, is_closed = rng.choice(("，", "，", "，", "、", "……", "——", " ")), rng.random() < 0.7
    changed = []
    for word, following in pairwise([*words, Word("")]):
        text, is_bare = word.text, word.text[-1].isalnum()
        if not following.text or (word.space and is_unspaced(text) and is_unspaced(following.text)):
            # The end of a unit.
            stop = rng.choice("。。。。。。？！") if is_bare else ""
            word = word._replace(text=text + stop if is_closed else text.rstrip("。？！") or text)
            word = word._replace(space=not is_closed)
        elif text.endswith("，") and rng.random() < lose_comma:
            word = word._replace(text=text[:-1] or text)
        elif is_bare and word.tag not in (FLUENT, following.tag) and rng.random() < mark_break:
            word = word._replace(text=text + pause.strip(), space=pause.isspace())
        changed.append(word)
    return changed


def mark_fragments(unit: Unit) -> Unit:
    """Tag the fragments that the annotators passed over, unless the unit ends on them."""
    return [
        Word(word.text, REPARANDUM)
        if word.tag == FLUENT
        and word.space
        and bare(word.text).endswith("-")
        and bare(following.text) not in ("", "and", "or", "to")
        else word
        for word, following in pairwise([*unit, Word("")])
    ]


VIEWS: dict[str, View] = {
    "written": lambda words, rng: words,
    "plain": lambda words, rng: plain(words),
    "raw": _raw,
    "repunctuated": _repunctuated,
}
