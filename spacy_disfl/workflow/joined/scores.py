"""Scores of tagged sentences, and the rows of the tables."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

import numpy as np

from spacy_disfl.pipeline.nbest import Tagging
from spacy_disfl.reranking import overlap
from spacy_disfl.scheme import IN_REPAIR, REPARANDUM
from spacy_disfl.workflow.intervals import estimate
from spacy_disfl.workflow.tables import markdown

_HEADER = ("Reparandum precision", "Reparandum F1", "Gain (95% interval)", "Removed F1")


class Row(NamedTuple):
    system: str
    analyses: Sequence[Tagging]
    cost: str = ""


def parts(analysis: Tagging, tags: Set[str] = frozenset({REPARANDUM})) -> list[tuple[int]]:
    """The places of the words that F1 counts."""
    return [(i,) for i, tag in enumerate(analysis.tags) if tag in tags]


def tallies(
    gold: Iterable[Tagging], guessed: Iterable[Tagging], tags: Set[str] = frozenset({REPARANDUM})
) -> np.ndarray:
    """`overlap.counts` for each pair of analyses."""
    right, found = (overlap.part_matrix(parts(a, tags) for a in its) for its in (gold, guessed))
    return overlap.counts(right, found)


def table(name: str, cost: str, gold: Sequence[Tagging], rows: Sequence[Row]) -> str:
    """Gains are in reparandum F1, over the first row."""
    base = tallies(gold, rows[0].analyses)
    lines: list[Sequence[object]] = []
    for row in rows:
        counts = tallies(gold, row.analyses)
        matched, _, found = counts.sum(axis=0)
        f1 = 100 * overlap.corpus_f1(counts)
        gain = "{:+.1f} ({:.1f}, {:.1f})".format(*estimate(counts, base))
        removed = 100 * overlap.corpus_f1(tallies(gold, row.analyses, IN_REPAIR))
        precision = 100 * matched / max(found, 1)
        lines.append((row.system, precision, f1, gain if lines else "", removed, row.cost))
    return markdown((name, *_HEADER, cost), lines)
