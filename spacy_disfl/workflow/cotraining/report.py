"""The tables, their figures as JSON, and the plot of F1 by round."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from matplotlib.figure import Figure as Plot
from matplotlib.ticker import MaxNLocator

from spacy_disfl.files import atomic_path
from spacy_disfl.parsing.model import PARSERS
from spacy_disfl.reranking.regimes import Round
from spacy_disfl.workflow.cotraining.plan import REGIMES
from spacy_disfl.workflow.intervals import Estimate
from spacy_disfl.workflow.tables import markdown, write_text

BRACKETS, EDITED = "Bracket F1", "EDITED-word F1"
TITLES = {
    "treebank": "Treebank alone",
    "self": "Self-training",
    "parsers": "Co-training parsers",
    "reranking": "Reranking alone",
    "reranked": "Co-training reranked parsers",
    "rerankers": "Co-training rerankers",
    "voting": "Reranking with votes",
    "voted": "Co-training with votes",
    "oracle": "Oracle",
}
_PARSER_TITLES = {"pcfg": "Latent PCFG", "spans": "Span parser"}


class Figure(NamedTuple):
    parser: str
    measure: str
    split: str
    f1: Estimate
    gain: Estimate  # over the same parser, trained on the treebank alone


class Row(NamedTuple):
    name: str
    figures: list[Figure]
    rounds: list[Round]

    def figure(self, *key: str) -> Figure:
        return next(figure for figure in self.figures if figure[:3] == key)


def write(rows: Sequence[Row], folder: Path) -> None:
    write_text(folder / "results.md", tables(rows) + _rounds_table(rows))
    write_text(folder / "results.json", json.dumps(_plain(rows), indent=1))


def tables(rows: Sequence[Row]) -> str:
    """One for each measure and split, with 95% intervals."""

    def cells(row: Row, key: tuple[str, str]) -> Iterator[str]:
        yield TITLES[row.name]
        for parser in PARSERS:
            figure = row.figure(parser, *key)
            yield "{:.1f} ({:.1f}, {:.1f})".format(*figure.f1)
            yield "" if row.name == "treebank" else "{:+.1f} ({:.1f}, {:.1f})".format(*figure.gain)

    columns = [title for parser in PARSERS for title in (_PARSER_TITLES[parser], "Gain")]
    return "".join(
        markdown([", ".join(key), *columns], [list(cells(row, key)) for row in rows]) + "\n"
        for key in sorted({(figure.measure, figure.split) for figure in rows[0].figures})
    )


def _rounds_table(rows: Sequence[Row]) -> str:
    def cells(row: Row, one: Round) -> Iterator[object]:
        yield from (TITLES[row.name], one.number)
        for score, selected, recipe in zip(one.scores, one.selected, one.recipes, strict=True):
            yield from (100 * score, selected, "{:g}, {:g}, {}".format(*recipe) if recipe else "")
        yield "" if one.agreement is None else 100 * one.agreement

    columns = [title for p in PARSERS for title in (_PARSER_TITLES[p], "Selected", "Recipe")]
    return markdown(
        [f"{BRACKETS}, dev", "Round", *columns, "Agreement"],
        [list(cells(row, one)) for row in rows for one in row.rounds],
    )


def plot(rows: Sequence[Row], path: Path) -> None:
    figure = Plot(figsize=(9, 3.6), layout="constrained")
    for side, axes in enumerate(figure.subplots(1, len(PARSERS), squeeze=False)[0]):
        for row in filter(lambda row: row.rounds, rows):
            scores = [100 * one.scores[side] for one in row.rounds]
            place = list(REGIMES).index(row.name)
            label = TITLES[row.name] if side == 0 else None
            axes.plot(scores, color=f"C{place}", marker="osD^v"[place], label=label)
        axes.set(title=_PARSER_TITLES[PARSERS[side]], xlabel="Round", ylabel=f"{BRACKETS}, dev")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)
    if any(row.rounds for row in rows):
        figure.legend(loc="outside lower center", ncols=3, frameon=False)
    with atomic_path(path) as temporary:
        figure.savefig(temporary, dpi=80)


def _plain(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        return {name: _plain(item) for name, item in value._asdict().items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value
