"""The data, the two views and the workers that every regime draws on."""

import random
import time
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from spacy_disfl.errors import DisflError
from spacy_disfl.reranking import overlap, steps
from spacy_disfl.reranking.linear import Reranker
from spacy_disfl.reranking.lists import Sentence, fold_of
from spacy_disfl.reranking.runner import Runner, together
from spacy_disfl.reranking.steps import Label, Lesson, Lists
from spacy_disfl.reranking.store import Key, Store
from spacy_disfl.reranking.views import Files, Settings, Task, View

SIDES = (0, 1)


class System(NamedTuple):
    side: int  # which of the two views
    model: Key
    reranker: Key | None = None
    voter: Key | None = None  # a model of the other view, whose lists the reranker reads


class Lab[Analysis]:
    """Every step is kept in `folder` and done once, so asking again is cheap, even after a kill.

    Use it in a `with` block, and with several `jobs` under `if __name__ == "__main__"`. No
    round begins after `seconds`.
    """

    def __init__(
        self,
        folder: Path,
        task: Task[Analysis],
        views: tuple[View[Analysis], View[Analysis]],
        *,
        labelled: Sequence[Analysis],
        dev: Sequence[Analysis],
        unlabelled: Sequence[Sentence],
        settings: Settings | None = None,
        jobs: int = 1,
        seconds: float = float("inf"),
    ) -> None:
        self.task, self.views, self.settings = task, views, settings or Settings()
        self._text = list(dict.fromkeys(tuple(words) for words in unlabelled if words))
        if len(labelled) < self.settings.folds or not dev or len(self._text) < 2:
            raise DisflError(
                f"There are {len(labelled)} labelled, {len(dev)} dev and {len(self._text)} "
                f"different unlabelled sentences. Give at least {self.settings.folds}, 1 and 2."
            )
        random.Random(self.settings.seed).shuffle(self._text)
        self.probe = self._text[: max(min(self.settings.probe, len(self._text) // 5), 1)]
        self.labelled = [task.write(analysis) for analysis in labelled]
        self._labelled_words = [task.words(analysis) for analysis in labelled]
        self._dev = [task.write(analysis) for analysis in dev]
        self._dev_words = [task.words(analysis) for analysis in dev]
        self._dev_parts = overlap.part_matrix(map(task.parts, dev))
        self._deadline = time.monotonic() + seconds
        self._store = Store(folder)
        self._runner = Runner(self._store, jobs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._runner.close()

    def caches(self) -> Iterator[Sequence[Sentence]]:
        """Each round's unlabelled sentences, the same for every regime."""
        size = self.settings.cache
        for start in range(len(self.probe), len(self._text), size)[: self.settings.rounds]:
            if time.monotonic() < self._deadline:
                yield self._text[start : start + size]

    def retrain(self, system: System, taught: Sequence[str], gold_weight: int) -> System:
        """The model, trained further on the labelled analyses and those it has been taught."""
        pool, options = self.labelled * gold_weight + list(taught), {}
        if self.views[system.side].takes_weights:
            pool = [*self.labelled, *taught]
            options = {"weights": [1.0] * len(self.labelled) + [1 / gold_weight] * len(taught)}
        return system._replace(model=self.train(system.side, pool, system.model, **options))

    def train(self, side: int, pool: list[str], start: Key | None = None, **options: Any) -> Key:
        view, options["seed"] = self.views[side], self.settings.seed
        return self._runner.run(steps.train, self.task, view.train, view.load, pool, start, options)

    def baseline(self, side: int) -> System:
        """The model of the labelled data alone."""
        return System(side, self.train(side, self.labelled))

    def reranked(self, side: int, votes: bool = False) -> System:
        """The same, with a reranker that is tuned on dev and may count the other model's votes."""

        def dev_lessons() -> list[Lesson]:
            return self.lessons(self.lists(self._trained(side, votes), self._dev_words), self._dev)

        makers = [dev_lessons, lambda: self.gold_lessons(side, votes)]
        dev, lessons = together(lambda make: make(), makers)
        reranker = self._runner.run(steps.tune, self.task, self.views[side].learner, lessons, dev)
        return self._trained(side, votes)._replace(reranker=reranker)

    def _trained(self, side: int, votes: bool, pool: list[str] | None = None) -> System:
        sides = [side, 1 - side] if votes else [side]
        model, *voter = together(lambda one: self.train(one, pool or self.labelled), sides)
        return System(side, model, None, *voter)

    def refit(self, system: System, lessons: list[Lesson]) -> System:
        learner = self.views[system.side].learner
        reranker = self._runner.run(steps.refit, self.task, learner, lessons, system.reranker)
        return system._replace(reranker=reranker)

    def gold_lessons(self, side: int, votes: bool = False) -> list[Lesson]:
        """Lists for the labelled data, each from a model that has not seen its sentence."""
        folds = np.asarray(fold_of(len(self.labelled), self.settings.folds))

        def hold_out(fold: int) -> list[Lesson]:
            pool = [self.labelled[i] for i in np.flatnonzero(folds != fold)]
            held = np.flatnonzero(folds == fold)
            lists = self.lists(
                self._trained(side, votes, pool), [self._labelled_words[i] for i in held]
            )
            return self.lessons(lists, [self.labelled[i] for i in held])

        return list(chain.from_iterable(together(hold_out, range(self.settings.folds))))

    def lessons(self, lists: list[Lists], answers: Sequence[str]) -> list[Lesson]:
        return [Lesson(*pair) for pair in zip(lists, self._chunks(answers), strict=True)]

    def lists(self, system: System, sentences: Sequence[Sentence]) -> list[Lists]:
        """The n-best lists of the model, and of its voter, chunk by chunk."""

        def keys(view: View[Analysis], model: Key) -> list[Key]:
            shared = (self.task, view.load, model, view.featurise, self.settings.k)
            calls = ((*shared, chunk) for chunk in self._chunks(sentences))
            return self._runner.run_all(steps.nbest, calls)

        models = [system.model, system.voter] if system.voter else [system.model]
        views = [self.views[system.side], self.views[1 - system.side]][: len(models)]
        return list(map(Lists, *together(keys, views, models), strict=True))

    def label(self, system: System, sentences: Sequence[Sentence]) -> list[Label]:
        """Each sentence's best analysis and its probability."""
        if system.reranker:
            calls = ((lists, system.reranker) for lists in self.lists(system, sentences))
            keys = self._runner.run_all(steps.choose, calls)
        else:
            shared = (self.task, self.views[system.side].load, system.model)
            keys = self._runner.run_all(
                steps.label, ((*shared, c) for c in self._chunks(sentences))
            )
        return steps.read_labels(self._store, keys)

    def score(self, system: System) -> float:
        """F1 on dev, from 0 to 1."""
        labels = self.label(system, self._dev_words)
        guessed = steps.read_parts(self.task, [text for text, _ in labels])
        return overlap.corpus_f1(overlap.counts(self._dev_parts, guessed))

    def analyse(self, system: System, sentences: Sequence[Sentence]) -> list[Analysis]:
        return [self.task.read(text) for text, _ in self.label(system, sentences)]

    def oracle(self, system: System, gold: Sequence[Analysis]) -> list[Analysis]:
        """For each sentence, the most accurate of the model's `k` best."""
        lists = self.lists(system, [self.task.words(analysis) for analysis in gold])
        lessons = self.lessons(lists, [self.task.write(analysis) for analysis in gold])
        keys = self._runner.run_all(steps.oracle, ((self.task, lesson) for lesson in lessons))
        return [self.task.read(text) for text, _ in steps.read_labels(self._store, keys)]

    def files(self, model: Key) -> Files:
        return self._store.read(model)

    def reranker(self, key: Key) -> Reranker:
        return steps.read_reranker(self._store, key)

    def _chunks(self, items: Sequence[Any]) -> list[Sequence[Any]]:
        size = self.settings.chunk
        return [items[start : start + size] for start in range(0, len(items), size)]
