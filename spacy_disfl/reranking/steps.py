"""The steps that workers run. Analyses travel as text, and models as keys of the store."""

import json
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from scipy.sparse import csr_array

from spacy_disfl.collector import no_collection
from spacy_disfl.reranking import overlap
from spacy_disfl.reranking.learners import learner_named
from spacy_disfl.reranking.linear import Reranker
from spacy_disfl.reranking.lists import Analyser, Sentence
from spacy_disfl.reranking.sparse import FeatureLists, concatenate, csr_rows
from spacy_disfl.reranking.store import Key, Store
from spacy_disfl.reranking.views import Featurise, Files, Learner, Task
from spacy_disfl.reranking.votes import Ballots, with_votes

Load = Callable[[Files], Analyser[Any]]
Label = tuple[str, float]  # an analysis, and how sure of it the system is
_LABELS, _ANALYSES, _RERANKER = "labels.json", "analyses.json", "reranker.safetensors"
_FEATURES, _PARTS = "features.safetensors", "parts.safetensors"


class Lists(NamedTuple):
    """A chunk of n-best lists, and perhaps the other model's for the same sentences, to vote."""

    own: Key
    other: Key | None = None


class Lesson(NamedTuple):
    """A chunk of n-best lists, and for each the analysis that counts as right, or "" to skip it."""

    lists: Lists
    answers: Sequence[str]


def train(
    store: Store,
    task: Task[Any],
    trainer: Callable[..., Analyser[Any]],
    load: Load,
    pool: Sequence[str],
    start: Key | None,
    options: dict[str, Any],
) -> Files:
    read = {text: task.read(text) for text in set(pool)}
    earlier = load(store.read(start)) if start else None
    return trainer([read[text] for text in pool], start=earlier, **options).files()


@no_collection()
def label(
    store: Store, task: Task[Any], load: Load, model: Key, sentences: Sequence[Sentence]
) -> Files:
    """Each sentence's likeliest analysis."""
    best = [row[0] for row in _model(store, load, model).nbest(sentences, 1)]
    return _labels(
        [task.write(one.analysis) for one in best], np.exp([one.logprob for one in best])
    )


@no_collection()
def nbest(
    store: Store,
    task: Task[Any],
    load: Load,
    model: Key,
    featurise: Featurise[Any],
    k: int,
    sentences: Sequence[Sentence],
) -> Files:
    """Whole lists, with all that rerankers will need of them."""
    lists = _model(store, load, model).nbest(sentences, k)
    features = featurise(lists)
    texts = [[task.write(candidate.analysis) for candidate in row] for row in lists]
    parts = overlap.part_matrix(task.parts(one.analysis) for row in lists for one in row)
    return {
        _ANALYSES: json.dumps(texts, ensure_ascii=False).encode(),
        _FEATURES: features.to_bytes(),
        _PARTS: safetensors.numpy.save({"columns": parts.indices, "ends": parts.indptr}),
    }


def choose(store: Store, lists: Lists, reranker: Key) -> Files:
    return _pick(store, lists.own, *read_reranker(store, reranker).choose(_features(store, lists)))


def oracle(store: Store, task: Task[Any], lesson: Lesson) -> Files:
    """The most accurate analysis in each list."""
    features, tallies = _graded(store, task, [lesson])
    places = features.highest(overlap.f1(tallies)) - features.starts
    return _pick(store, lesson.lists.own, places, np.ones(len(places)))


def tune(
    store: Store, task: Task[Any], learner: Learner, lessons: list[Lesson], dev: list[Lesson]
) -> Files:
    """A reranker with the settings that do best on `dev`."""
    dev_features, tallies = _graded(store, task, dev)

    def measure(places: np.ndarray) -> float:
        return overlap.corpus_f1(tallies[dev_features.starts + places])

    reranker = learner_named(learner).tune(*_examples(store, task, lessons), dev_features, measure)
    return {_RERANKER: reranker.to_bytes()}


def refit(
    store: Store, task: Task[Any], learner: Learner, lessons: list[Lesson], start: Key
) -> Files:
    """A reranker with the settings of `start`."""
    earlier = read_reranker(store, start)
    reranker = learner_named(learner).train(*_examples(store, task, lessons), start=earlier)
    return {_RERANKER: reranker.to_bytes()}


def read_labels(store: Store, keys: Sequence[Key]) -> list[Label]:
    return [(text, p) for key in keys for text, p in json.loads(store.read(key)[_LABELS])]


def read_reranker(store: Store, key: Key) -> Reranker:
    return Reranker.from_bytes(store.read(key)[_RERANKER])


def read_parts(task: Task[Any], texts: Sequence[str]) -> csr_array:
    return overlap.part_matrix(task.parts(task.read(text)) for text in texts)


@lru_cache(maxsize=4)
def _model(store: Store, load: Load, key: Key) -> Analyser[Any]:
    return load(store.read(key))


def _labels(texts: Sequence[str], sureness: np.ndarray) -> Files:
    labels = list(zip(texts, sureness.tolist(), strict=True))
    return {_LABELS: json.dumps(labels, ensure_ascii=False).encode()}


def _pick(store: Store, lists: Key, places: np.ndarray, sureness: np.ndarray) -> Files:
    texts = json.loads(store.read(lists, _ANALYSES)[_ANALYSES])
    return _labels([row[place] for row, place in zip(texts, places, strict=True)], sureness)


def _features(store: Store, lists: Lists) -> FeatureLists:
    features = FeatureLists.from_bytes(store.read(lists.own, _FEATURES)[_FEATURES])
    if not lists.other:
        return features
    other = _features(store, Lists(lists.other))
    ballots = Ballots(_parts(store, lists.other), other.logprobs, other.sizes)
    return with_votes(features, _parts(store, lists.own), ballots)


def _parts(store: Store, lists: Key) -> csr_array:
    arrays = safetensors.numpy.load(store.read(lists, _PARTS)[_PARTS])
    columns = arrays["columns"]
    return csr_rows(np.ones(len(columns)), columns, np.diff(arrays["ends"]), overlap.WIDTH)


def _graded(
    store: Store, task: Task[Any], lessons: Sequence[Lesson]
) -> tuple[FeatureLists, np.ndarray]:
    """The lists that have answers, and `overlap.counts` for each of their candidates."""
    blocks, tallies = [], []
    for lists, answers in lessons:
        features = _features(store, lists)
        answered = np.array([bool(answer) for answer in answers])
        parts = _parts(store, lists.own)
        block = features.take(np.flatnonzero(answered))
        right = read_parts(task, list(filter(None, answers)))[block.spread(np.arange(len(block)))]
        blocks.append(block)
        tallies.append(overlap.counts(right, parts[np.flatnonzero(features.spread(answered))]))
    return concatenate(blocks), np.concatenate(tallies)


def _examples(
    store: Store, task: Task[Any], lessons: Sequence[Lesson]
) -> tuple[FeatureLists, list[np.ndarray]]:
    features, tallies = _graded(store, task, lessons)
    return features, np.split(overlap.quality(tallies), features.starts[1:])
