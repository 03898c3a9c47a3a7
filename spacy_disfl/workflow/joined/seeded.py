"""Two taggers learn from a small labelled seed, and then from each other."""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

from spacy_disfl.pipeline import copies
from spacy_disfl.pipeline.nbest import Tagging
from spacy_disfl.pipeline.ngrams import LanguageModel
from spacy_disfl.reranking import agreement, regimes
from spacy_disfl.reranking.lab import SIDES, Lab, System
from spacy_disfl.reranking.lists import Sentence
from spacy_disfl.reranking.store import Store, fingerprint
from spacy_disfl.reranking.views import Learner, Settings, Task, View
from spacy_disfl.scheme import FILLED_PAUSE
from spacy_disfl.workflow.joined import scores, taggers
from spacy_disfl.workflow.joined.scores import Row

# Each tagger's name, its reranker, and how it is trained.
Contender = tuple[str, Learner, Callable[..., taggers.Tagger]]


def _words(analysis: Tagging) -> Sentence:
    return analysis.words


def _read(text: str) -> Tagging:
    return Tagging(*map(tuple, json.loads(text)))


TASK = Task(_words, scores.parts, json.dumps, _read)


def roughly_clean(words: Sentence) -> list[str]:
    """Without filled pauses and exact repeats: all that can be removed with no labels."""
    kept: list[str] = []
    for word in words:
        if not FILLED_PAUSE.fullmatch(word):
            kept.append(word)
            for size in (1, 2, 3):
                if kept[-size:] == kept[-2 * size : -size]:
                    del kept[-size:]
    return kept


def compare(
    folder: Path,
    contenders: Sequence[Contender],
    seed: Sequence[Tagging],
    unlabelled: Sequence[Sentence],
    dev: Sequence[Tagging],
    settings: Settings,
) -> str:
    """A table for each tagger.

    The language model would favour sentences that it had read. So it takes the first two thirds
    of the unlabelled text, and the rounds draw on the rest.
    """
    cut = 2 * len(unlabelled) // 3
    language_model = LanguageModel.learn(map(roughly_clean, unlabelled[:cut]))
    first, second = (
        View(name, train, taggers.load, partial(copies.featurise, method, language_model), method)
        for name, method, train in contenders
    )
    views, words = (first, second), [analysis.words for analysis in dev]
    rows: tuple[list[Row], ...] = ([], [])
    with Lab(
        folder, TASK, views, labelled=seed, dev=dev, unlabelled=unlabelled[cut:], settings=settings
    ) as lab:
        began = time.process_time()
        for name, systems in _regimes(lab):
            cost = _first_time(Store(folder), (name, systems), time.process_time() - began)
            for its_rows, system in zip(rows, systems, strict=True):
                its_rows.append(Row(name, lab.analyse(system, words), cost))
            began = time.process_time()
        for side in SIDES:
            rows[side].append(Row("Oracle of its lists", lab.oracle(lab.baseline(side), dev)))
    return "\n".join(
        scores.table(f"{view.name}, {view.learner}", "Seconds, both taggers", dev, its_rows)
        for view, its_rows in zip(views, rows, strict=True)
    )


def _regimes(lab: Lab[Tagging]) -> Iterator[tuple[str, list[System]]]:
    def best(rounds: Sequence[regimes.Round]) -> list[System]:
        return [regimes.best(rounds, side) for side in SIDES]

    yield "The seed alone", [lab.baseline(side) for side in SIDES]
    yield "Longer on the seed", [_longer(lab, side) for side in SIDES]
    yield "Reranking", [lab.reranked(side) for side in SIDES]
    yield "Self-training", best(regimes.self_training(lab))
    yield "Co-training", best(regimes.cotraining(lab))
    yield "Co-training, reranked", (reranked := best(regimes.cotraining_reranked(lab)))
    yield "Then co-training the rerankers", best(agreement.cotraining_rerankers(lab, reranked))


def _longer(lab: Lab[Tagging], side: int) -> System:
    """The rounds' extra steps with no new sentences, since steps alone might explain a gain."""
    systems = [lab.baseline(side)]
    for _ in range(lab.settings.rounds):
        systems.append(System(side, lab.train(side, lab.labelled, systems[-1].model)))
    return max(systems, key=lab.score)


def _first_time(store: Store, result: object, seconds: float) -> str:
    """How long a result took when it was first made. A rerun only reads it back."""
    if (key := f"seconds-{fingerprint(result)}") not in store:
        store.write(key, {"seconds": b"%.0f" % seconds})
    return store.read(key)["seconds"].decode()
