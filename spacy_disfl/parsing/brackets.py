"""Labelled bracket scores as EVALB gives them, and EDITED-word scores.

The trees are the parsers' kind: without punctuation, empty elements or function tags.
"""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from spacy_disfl.parsing.trees import ROOT, Tree

EDITED = "EDITED"
_SCORED_AS = {"PRT": "ADVP"}

Bracket = tuple[str, int, int]  # label, first word, and one past the last


class Counts(NamedTuple):
    matched: int = 0
    gold: int = 0
    guessed: int = 0

    @property
    def precision(self) -> float:
        return self.matched / self.guessed if self.guessed else 0.0

    @property
    def recall(self) -> float:
        return self.matched / self.gold if self.gold else 0.0

    @property
    def f1(self) -> float:
        """From 0 to 1."""
        return 2 * self.matched / (self.gold + self.guessed) if self.matched else 0.0


def total(counts: Iterable[Counts]) -> Counts:
    return Counts(*map(sum, zip(*counts, strict=True)))


def phrases(tree: Tree) -> list[Bracket]:
    """Every phrase but the root, each after those that it holds."""
    found: list[Bracket] = []

    def visit(phrase: Tree, start: int) -> int:
        end = start
        for child in phrase.children:
            end = visit(child, end) if child.children else end + 1
        if phrase.label != ROOT:
            found.append((phrase.label, start, end))
        return end

    if tree.children:
        visit(tree, 0)
    return found


def scored(brackets: Iterable[Bracket]) -> Counter[Bracket]:
    return Counter((_SCORED_AS.get(label, label), start, end) for label, start, end in brackets)


def scored_brackets(tree: Tree) -> Iterable[Bracket]:
    return scored(phrases(tree)).elements()


def match[T](gold: Counter[T], guess: Counter[T]) -> Counts:
    return Counts((gold & guess).total(), gold.total(), guess.total())


def list_counts(gold: Tree, guesses: Iterable[Tree]) -> list[Counts]:
    """The bracket counts of each of a sentence's candidate trees."""
    wanted = scored(phrases(gold))
    return [match(wanted, scored(phrases(guess))) for guess in guesses]


def bracket_counts(gold: Tree, guess: Tree) -> Counts:
    return list_counts(gold, [guess])[0]


def edited_words(tree: Tree) -> set[int]:
    return {i for label, start, end in phrases(tree) if label == EDITED for i in range(start, end)}


def edited_counts(gold: Tree, guess: Tree) -> Counts:
    """Of the words under an EDITED node."""
    return match(Counter(edited_words(gold)), Counter(edited_words(guess)))
