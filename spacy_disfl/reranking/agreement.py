"""Co-training the rerankers: each learns the examples that bring it closest to the other."""

import logging
import random
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from spacy_disfl.reranking import overlap
from spacy_disfl.reranking.lab import SIDES, Lab, System
from spacy_disfl.reranking.lists import Sentence
from spacy_disfl.reranking.regimes import Round
from spacy_disfl.reranking.runner import together
from spacy_disfl.reranking.steps import Lesson, read_parts

logger = logging.getLogger(__name__)


class _Student(NamedTuple):
    system: System
    lessons: list[Lesson]
    selected: int = 0


def cotraining_rerankers(lab: Lab[Any], start: Sequence[System] | None = None) -> list[Round]:
    """The models stay fixed, so each sentence is analysed once. `start` is two reranked systems."""
    systems = start or together(lab.reranked, SIDES)
    students = [_Student(one, lab.gold_lessons(one.side, bool(one.voter))) for one in systems]
    rounds = [_record(lab, 0, students)]
    for number, cache in enumerate(lab.caches(), 1):
        together(partial(lab.lists, sentences=cache), systems)
        for side in SIDES:
            students[side] = _teach(lab, number, cache, students[side], students[1 - side].system)
        rounds.append(_record(lab, number, students))
    return rounds


def agreement(lab: Lab[Any], *systems: System) -> float:
    """F1 between two systems' choices, on unlabelled sentences that neither learns from."""
    labels = together(partial(lab.label, sentences=lab.probe), systems)
    first, second = (read_parts(lab.task, [text for text, _ in one]) for one in labels)
    return overlap.corpus_f1(overlap.counts(first, second))


def _teach(
    lab: Lab[Any], number: int, cache: Sequence[Sentence], student: _Student, teacher: System
) -> _Student:
    """Try random halves of the teacher's choices. Keep the best, if agreement rises at all."""
    answers = [text for text, _ in lab.label(teacher, cache)]
    lists = lab.lists(student.system, cache)

    def attempt(subset: int) -> _Student:
        draw = random.Random(f"{lab.settings.seed} {number} {teacher.side} {subset}")
        half = set(draw.sample(range(len(cache)), (len(cache) + 1) // 2))
        chosen = [answer if i in half else "" for i, answer in enumerate(answers)]
        lessons = student.lessons + lab.lessons(lists, chosen)
        return _Student(lab.refit(student.system, lessons), lessons, len(half))

    options = [student._replace(selected=0), *together(attempt, range(lab.settings.subsets))]
    figures = together(lambda option: agreement(lab, option.system, teacher), options)
    winner = options[figures.index(max(figures))]
    logger.info(
        f"co-training rerankers, round {number}, {lab.views[student.system.side].name}: selects "
        f"{winner.selected:,} of {len(cache):,}; agreement {100 * figures[0]:.2f} "
        f"becomes {100 * max(figures):.2f}"
    )
    return winner


def _record(lab: Lab[Any], number: int, students: Sequence[_Student]) -> Round:
    systems, _, selected = zip(*students, strict=True)
    scores = tuple(together(lab.score, systems))
    return Round(number, systems, scores, selected, agreement=agreement(lab, *systems))
