"""The regimes that retrain models: self-training, and co-training with or without rerankers."""

import logging
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from spacy_disfl.reranking.lab import SIDES, Lab, System
from spacy_disfl.reranking.runner import together
from spacy_disfl.reranking.selection import max_t_min_s
from spacy_disfl.reranking.steps import Label
from spacy_disfl.reranking.views import Recipe

logger = logging.getLogger(__name__)


class Round(NamedTuple):
    """Where the two sides stand after a round. Round 0 is the start."""

    number: int
    systems: tuple[System, ...]
    scores: tuple[float, ...]  # F1 on dev, from 0 to 1
    selected: tuple[int, ...] = (0, 0)  # how many sentences each was given
    recipes: tuple[Recipe | None, ...] = (None, None)
    agreement: float | None = None


class _Student(NamedTuple):
    system: System
    score: float
    taught: Sequence[str] = ()  # all that it has been given
    selected: int = 0
    recipe: Recipe | None = None


def best(rounds: Sequence[Round], side: int) -> System:
    """The system of the round that did best on dev; the earliest, if they tie."""
    return max(rounds, key=lambda one: one.scores[side]).systems[side]


def self_training(lab: Lab[Any]) -> list[Round]:
    """Each model learns from the part of its own output that it is surest of."""
    return _retrain(lab, "self-training", together(lab.baseline, SIDES), teachers=(0, 1))


def cotraining(lab: Lab[Any]) -> list[Round]:
    """Each model learns what the other is sure of and it is not."""
    return _retrain(lab, "co-training", together(lab.baseline, SIDES), teachers=(1, 0))


def cotraining_reranked(lab: Lab[Any]) -> list[Round]:
    """The same, where each model's answer is its reranker's choice. The rerankers stay fixed."""
    return _retrain(lab, "co-training reranked", together(lab.reranked, SIDES), teachers=(1, 0))


def cotraining_voted(lab: Lab[Any]) -> list[Round]:
    """The same again, where each reranker also counts the other model's votes."""
    systems = together(partial(lab.reranked, votes=True), SIDES)
    return _retrain(lab, "co-training with votes", systems, teachers=(1, 0))


def _retrain(
    lab: Lab[Any], name: str, systems: list[System], teachers: tuple[int, int]
) -> list[Round]:
    students = together(lambda one: _Student(one, lab.score(one)), systems)
    rounds = [_record(0, students)]
    for number, cache in enumerate(lab.caches(), 1):
        labels = together(partial(lab.label, sentences=cache), rounds[-1].systems)
        teach = partial(_teach, lab, f"{name}, round {number}", labels, list(map(len, cache)))
        students = together(teach, students, teachers)
        if systems[0].voter:
            students = together(partial(_new_voter, lab), students, students[::-1])
        rounds.append(_record(number, students))
    return rounds


def _teach(
    lab: Lab[Any],
    title: str,
    labels: list[list[Label]],
    lengths: list[int],
    student: _Student,
    teacher: int,
) -> _Student:
    """The student after one round, by its own recipe or else the one that does best on dev."""
    side = student.system.side
    sureness = [[confidence for _, confidence in one] for one in labels]

    def attempt(recipe: Recipe) -> _Student:
        chosen = max_t_min_s(sureness[teacher], sureness[side], lengths, *recipe[:2])
        taught = [*student.taught, *(labels[teacher][i][0] for i in chosen)]
        system = lab.retrain(student.system, taught, recipe.gold_weight)
        score = lab.score(system)
        logger.info(
            f"{title}, {lab.views[side].name}: recipe {recipe[0]:g},{recipe[1]:g},{recipe[2]} "
            f"selects {len(chosen):,} of {len(lengths):,}; dev F1 {100 * score:.2f}"
        )
        return _Student(system, score, taught, len(chosen), recipe)

    recipes = [student.recipe] if student.recipe else list(lab.settings.recipes)
    if teacher == side:  # What it is surest of cannot also be what it doubts.
        recipes = list(dict.fromkeys(recipe._replace(student_share=1.0) for recipe in recipes))
    return max(together(attempt, recipes), key=lambda one: one.score)


def _new_voter(lab: Lab[Any], student: _Student, other: _Student) -> _Student:
    system = student.system._replace(voter=other.system.model)
    return student._replace(system=system, score=lab.score(system))


def _record(number: int, students: Sequence[_Student]) -> Round:
    systems, scores, _, selected, recipes = zip(*students, strict=True)
    return Round(number, systems, scores, selected, recipes)
