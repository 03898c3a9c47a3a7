"""Noise that imitates English speech: fillers, repeats, stutters, corrections and restarts."""

import re
from collections.abc import Iterable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from spacy_disfl.corpora.docs import Unit
from spacy_disfl.corpora.noise.habits import (
    PREPOSITIONS,
    Habits,
    is_content,
    is_name,
    phrase_end,
    stripped,
)
from spacy_disfl.scheme import EDIT, FILLER, FLUENT, REPARANDUM, Word, bare, core

_FILLERS = {"uh": 32, "um": 40, "er": 8, "erm": 8, "uhm": 4, "umm": 4, "uhh": 3, "ehm": 1}
# What follows a reparandum: at a restart, before an editing term, and otherwise.
_BREAKS = {"—": 7, " --": 5, " -": 1}
_ANNOUNCED = _BREAKS | {",": 65, "": 5, "...": 5, ".": 6}
_PAUSES = _BREAKS | {",": 55, "": 35, "...": 5}
_ONSET = re.compile(r"[^aeiouy]{1,3}|.", re.IGNORECASE)


class Insertion(NamedTuple):
    at: int
    words: list[Word]


class SpokenNoise:
    """Adds one to three disfluencies, where and how the labelled corpora suggest."""

    def __init__(self, labelled: Iterable[Unit], fluent: Iterable[Unit]) -> None:
        self.habits = Habits(labelled, fluent)
        self.kinds = {
            self._filler: 14,
            self._repetition: 22,
            self._stutter: 14,
            self._correction: 44,
            self._restart: 6,
        }

    def __call__(self, unit: Unit, rng: Random) -> Unit:
        count = rng.choices((1, 2, 3), (70, 24, 6))[0]
        for make in rng.choices(list(self.kinds), list(self.kinds.values()), k=count):
            for _ in range(4):
                insertion = make(unit, rng)
                if insertion and _is_free(unit, insertion):
                    unit = _insert(unit, insertion, rng)
                    break
        return unit

    def _onset(self, unit: Unit, rng: Random) -> int:
        weights = [self.habits.onset_weight(bare(word.text)) for word in unit]
        weights[0] *= 2
        return rng.choices(range(len(unit)), weights)[0]

    def _filler(self, unit: Unit, rng: Random) -> Insertion:
        # Speech corpora have few quotations and symbols, so favour the places before them.
        weights = [1 if word.text[0].isalpha() else 6 for word in unit]
        weights[0] *= 4
        at = rng.choices(range(len(unit)), weights)[0]
        return Insertion(at, _fillers(rng, rng.choice((",", ",", ",", "", "..."))))

    def _repetition(self, unit: Unit, rng: Random) -> Insertion | None:
        at = self._onset(unit, rng)
        copy = [word.text for word in unit[at : at + rng.choices((1, 2, 3, 4), (55, 27, 12, 6))[0]]]
        # Repeating a whole clause, a number or a word like `very` is often meant.
        if at + len(copy) >= len(unit) or not all(text[-1].isalpha() for text in copy):
            return None
        if len(copy) == 1 and (
            self.habits.doubles_fluently(bare(copy[0])) or bare(copy[0]) in self.habits.kinds
        ):
            return None
        words: list[Word] = []
        for again in range(rng.choices((1, 2, 3, 4, 9), (77, 15, 5, 2, 1))[0]):
            part = copy[: rng.randint(1, len(copy))] if again else copy
            words = self._abandon(part, len(copy), rng, filler=0.15) + words
        return Insertion(at, words)

    def _stutter(self, unit: Unit, rng: Random) -> Insertion | None:
        target = self._onset(unit, rng) if rng.random() < 0.4 else rng.randrange(len(unit))
        word = stripped(unit[target].text)
        if not word.isalpha():
            return None
        onset = match[0] if (match := _ONSET.match(word)) else word
        piece = rng.choice((word[0], onset, word[: rng.randint(1, max(len(word) - 2, 1))]))
        style = rng.random()
        if style < 0.35:  # b-b-but
            piece = word if len(word) < 4 and rng.random() < 0.4 else rng.choice((word[0], onset))
            times = rng.choices((1, 2, 3), (55, 35, 10))[0]
            return Insertion(target, [Word(piece + "-", REPARANDUM, 1, space=False)] * times)
        at = max(target - rng.choices((0, 1, 2), (65, 25, 10))[0], 0)
        retraced = [w.text for w in unit[at:target]]
        if not all(text[-1].isalpha() for text in retraced):
            return None
        if style < 0.5:  # no hyphen: only a piece that is no word can be told from one
            if self.habits.known[piece.lower()] > 8 or piece == word or not word.islower():
                return None
        elif style < 0.62 and self.habits.vocabulary:  # the start of another word
            piece = rng.choice(self.habits.vocabulary)[: rng.randint(2, 4)] + "-"
        else:
            piece += "-"
        return Insertion(at, self._abandon([*retraced, piece], len(retraced) + 1, rng, filler=0.15))

    def _correction(self, unit: Unit, rng: Random) -> Insertion | None:
        weights = [self._salience(unit, i) for i in range(len(unit))]
        target = rng.choices(range(len(unit)), weights)[0]
        wrong, length = self._alternative(unit, target, rng)
        right = unit[target : target + length]
        if not wrong or [text.lower() for text in wrong] == [bare(word.text) for word in right]:
            return None
        at = max(target - rng.choices((0, 1, 2, 3, 4), (36, 34, 18, 8, 4))[0], 0)
        if bare(right[0].text) in PREPOSITIONS and rng.random() < 0.8:
            at = target
        retraced = [word.text for word in unit[at:target]]
        if not all(text.isalnum() or "'" in text for text in retraced):
            return None
        wrong, length = retraced + wrong, length + len(retraced)
        if rng.random() < 0.85 and self.habits.editing_terms:
            term = rng.choice(self.habits.editing_terms)
            words = self._abandon(wrong, length, rng, filler=0.15, term=term, marks=_ANNOUNCED)
            return Insertion(at, words)
        # Unannounced, only a retraced word and a hesitation tell it from a list.
        return Insertion(at, self._abandon(wrong, length, rng, filler=1.0)) if retraced else None

    def _salience(self, unit: Unit, i: int) -> float:
        word = bare(unit[i].text)
        if word in self.habits.kinds or word[:1].isdigit():
            return 8
        return 3 if is_name(unit, i) or word in PREPOSITIONS else 1.5 if is_content(word) else 1e-3

    def _alternative(self, unit: Unit, i: int, rng: Random) -> tuple[list[str], int]:
        """Something of the same kind as the words at `i`, and how many words it stands for."""
        habits, word = self.habits, bare(unit[i].text)
        before = bare(unit[i - 1].text) if i else ""
        if word in habits.kinds:
            return [rng.choice(habits.kinds[word])], 1
        if word[:1].isdigit():
            place = rng.choice([m.start() for m in re.finditer(r"\d", word)] or [0])
            return [word[:place] + rng.choice("123456789") + word[place + 1 :]], 1
        if word in PREPOSITIONS:
            options = habits.phrases.get(word if rng.random() < 0.85 else "in")
            length = phrase_end(unit, i) - i
            return (rng.choice(options) if options and length else []), length
        if is_name(unit, i):
            if is_name(unit, i - 1) or before not in habits.names:
                return [], 0
            pair = i + 1 < len(unit) and unit[i].text.isalpha() and is_name(unit, i + 1)
            return rng.choice(habits.names[before]), 1 + pair
        after = bare(unit[i + 1].text) if i + 1 < len(unit) else ""
        words = habits.between.get((before, after))
        return [rng.choice(words)] if words else [], 1

    def _restart(self, unit: Unit, rng: Random) -> Insertion | None:
        options = rng.choice((self.habits.restarts, self.habits.openings))
        if not options or len(unit) < 4 or is_content(bare(unit[0].text)):
            return None
        # A random opening often fits the sentence after it, so the break must show.
        return Insertion(0, self._abandon(rng.choice(options), 0, rng, filler=0.4, marks=_BREAKS))

    def _abandon(
        self,
        texts: Sequence[str],
        repair: int,
        rng: Random,
        *,
        filler: float,
        term: Sequence[str] = (),
        marks: Mapping[str, int] = _PAUSES,
    ) -> list[Word]:
        """A reparandum and its interregnum, punctuated in one of the ways that transcribers do."""
        mark = "" if texts[-1].endswith("-") else rng.choices(list(marks), list(marks.values()))[0]
        words = [Word(text, REPARANDUM, repair) for text in (*texts[:-1], texts[-1] + mark)]
        comma = "," if mark or rng.random() < 0.3 else ""
        between = [
            Word(("I" + text[1:] if text.partition("'")[0] == "i" else text), EDIT) for text in term
        ]
        for i, word in enumerate(between):
            if i == len(between) - 1 or (
                word.text in ("no", "sorry", "wait") and rng.random() < 0.6
            ):
                between[i] = word._replace(text=word.text + comma * (rng.random() < 0.85))
        if rng.random() < filler:
            place = rng.choice((0, 0, len(between)))
            between[place:place] = _fillers(rng, comma)
        if mark == "." and between:
            between[0] = between[0]._replace(text=_capital(between[0].text))
        return words + between


def _fillers(rng: Random, mark: str) -> list[Word]:
    count = rng.choices((1, 2, 3, 6, 20), (900, 60, 25, 10, 5))[0]
    texts = rng.choices(list(_FILLERS), list(_FILLERS.values()), k=rng.choice((1, count))) * count
    del texts[count:]
    return [Word(text + mark, FILLER) for text in texts]


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def _is_free(unit: Unit, insertion: Insertion) -> bool:
    """Whether it touches only fluent words, and copies no opening quote."""
    at = insertion.at
    reach = unit[max(at - 1, 0) : at + max(insertion.words[0].repair or 0, 1)]
    first, last = core(unit[at].text)
    fits = last > 0 and (first == 0 or insertion.words[0].tag == FILLER)
    return fits and all(word.tag == FLUENT and word.space for word in reach)


def _insert(unit: Unit, insertion: Insertion, rng: Random) -> Unit:
    at, words = insertion
    before, after = unit[:at], unit[at:]
    if at == 0 and stripped(after[0].text)[0].isupper():
        # The capital moves to the new first word; its copies lose theirs unless it is a name.
        opener = after[0].text
        if not is_content(bare(opener)) and opener[1:2].islower() and rng.random() < 0.85:
            words = [
                w._replace(text=w.text[0].lower() + w.text[1:])
                if bare(w.text) == bare(opener)
                else w
                for w in words
            ]
            after[0] = after[0]._replace(text=opener[0].lower() + opener[1:])
        words = [words[0]._replace(text=_capital(words[0].text)), *words[1:]]
    elif (
        at
        and words[0].tag == FILLER
        and words[-1].text[-1] == ","
        and before[-1].text[-1].isalnum()
    ):
        before[-1] = before[-1]._replace(text=before[-1].text + ",")
    return before + words + after
