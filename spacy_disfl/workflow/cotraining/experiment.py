"""Runs the regimes side by side, scores the best round of each, and saves the best system."""

import os
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

import numpy as np

from spacy_disfl.parsing.brackets import bracket_counts, edited_counts, edited_words
from spacy_disfl.parsing.model import PARSERS, ParsingModel
from spacy_disfl.parsing.reranker import TreeReranker
from spacy_disfl.parsing.trees import Tree
from spacy_disfl.pipeline.parser import save_pipeline
from spacy_disfl.reranking import regimes
from spacy_disfl.reranking.lab import SIDES, Lab, System
from spacy_disfl.reranking.regimes import Round
from spacy_disfl.reranking.runner import together
from spacy_disfl.workflow.cotraining import report
from spacy_disfl.workflow.cotraining.plan import REGIMES, Plan
from spacy_disfl.workflow.cotraining.report import BRACKETS, EDITED, Figure, Row
from spacy_disfl.workflow.cotraining.views import TASK, view
from spacy_disfl.workflow.intervals import estimate

Tallies = dict[tuple[str, str], np.ndarray]  # by measure and split: (sentences, 3)


def open_lab(plan: Plan, output: Path, jobs: int, seconds: float = float("inf")) -> Lab[Tree]:
    first, second = (view(kind, plan.parsers[kind], plan.heads) for kind in PARSERS)
    return Lab(
        output / "steps",
        TASK,
        (first, second),
        labelled=plan.train,
        dev=plan.held_out["dev"],
        unlabelled=plan.unlabelled,
        settings=plan.settings,
        jobs=jobs or os.process_cpu_count() or 1,
        seconds=seconds,
    )


def run(plan: Plan, output: Path, jobs: int = 0, seconds: float = float("inf")) -> str:
    """Write the results and the pipeline `model-best` in `output`, and return the tables."""
    with open_lab(plan, output, jobs, seconds) as lab:
        experiment = Experiment(plan, lab, output)
        together(experiment.add_row, experiment.names)
        report.plot(experiment.rows(), output / "rounds.png")
        return f"{report.tables(experiment.rows())}{experiment.save_best()}"


class Experiment:
    """The tables are written anew as each row comes in, so a run that is cut short has some."""

    def __init__(self, plan: Plan, lab: Lab[Tree], output: Path) -> None:
        self.plan, self.lab, self.output = plan, lab, output
        wanted = {"treebank", "reranking", "voting", "oracle", *plan.regimes}
        self.names = [name for name in report.TITLES if name in wanted]
        self._measures = {BRACKETS: bracket_counts}
        if any(map(edited_words, plan.held_out["dev"])):
            self._measures[EDITED] = edited_counts
        self._rows: dict[str, Row] = {}
        self._begun: dict[object, Future[Any]] = {}
        self._writing = threading.Lock()

    def rows(self) -> list[Row]:
        return [self._rows[name] for name in self.names if name in self._rows]

    def add_row(self, name: str) -> None:
        sides = together(lambda side: self._figures(name, side), SIDES)
        rounds = self.rounds(name) if name in self.plan.regimes else []
        with self._writing:
            self._rows[name] = Row(name, [figure for side in sides for figure in side], rounds)
            report.write(self.rows(), self.output)

    def rounds(self, name: str) -> list[Round]:
        return self._once(name, lambda: REGIMES[name](self.lab))

    def _once[Result](self, key: object, make: Callable[[], Result]) -> Result:
        """The first thread to ask does the work, and the others share its result or its error."""
        mine: Future[Result] = Future()
        if (shared := self._begun.setdefault(key, mine)) is mine:
            try:
                mine.set_result(make())
            except BaseException as error:
                mine.set_exception(error)
        return shared.result()

    def system(self, name: str, side: int) -> System:
        if name in ("treebank", "oracle"):
            return self.lab.baseline(side)
        if name in ("reranking", "voting"):
            return self.lab.reranked(side, votes=name == "voting")
        return regimes.best(self.rounds(name), side)

    def _figures(self, name: str, side: int) -> list[Figure]:
        baseline = self._once(side, lambda: self._tallies("treebank", side))
        return [
            Figure(PARSERS[side], *key, estimate(found), estimate(found, baseline[key]))
            for key, found in self._tallies(name, side).items()
        ]

    def _tallies(self, name: str, side: int) -> Tallies:
        system = self.system(name, side)

        def parse(gold: list[Tree]) -> list[Tree]:
            if name == "oracle":
                return self.lab.oracle(system, gold)
            return self.lab.analyse(system, [tree.words for tree in gold])

        splits = self.plan.held_out
        return {
            (measure, split): np.array(list(map(count, splits[split], guessed, strict=True)))
            for split, guessed in zip(splits, together(parse, splits.values()), strict=True)
            for measure, count in self._measures.items()
        }

    def save_best(self) -> str:
        def dev_f1(choice: tuple[str, int]) -> float:
            return self._rows[choice[0]].figure(PARSERS[choice[1]], BRACKETS, "dev").f1.value

        choices = [(name, side) for name in self.names if name != "oracle" for side in SIDES]
        name, side = max(choices, key=dev_f1)
        path = self.output / "model-best"
        save_pipeline(path, self.plan.lang, self.model(self.system(name, side)))
        return f"The best on dev is now {path}: {PARSERS[side]}, {report.TITLES[name].lower()}."

    def model(self, system: System) -> ParsingModel:
        chosen = self.lab.views[system.side]
        reranker = None
        if system.reranker:
            weights = self.lab.reranker(system.reranker)
            reranker = TreeReranker(chosen.learner, self.plan.heads, weights)
        parser = chosen.load(self.lab.files(system.model))
        other = self.lab.views[1 - system.side]
        voter = other.load(self.lab.files(system.voter)) if system.voter else None
        return ParsingModel.build(chosen.name, parser, reranker, self.plan.train, voter)
