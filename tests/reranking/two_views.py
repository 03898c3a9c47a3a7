"""Blum and Mitchell's setting: either of a sentence's two words gives its class away.

A module of its own, so that spawned workers can import it.
"""

import json
import math
import random
from collections import Counter
from functools import partial

from spacy_disfl.reranking.lists import Candidate
from spacy_disfl.reranking.sparse import featurise
from spacy_disfl.reranking.views import Task, View

CLASSES = "ab"


class Counting:
    """Sees one of the words. An analysis is "left right class"."""

    def __init__(self, place, seen):
        self.place, self.seen = place, Counter(seen)

    def nbest(self, sentences, k):
        return [self._list(sentence)[:k] for sentence in sentences]

    def _list(self, sentence):
        times = {c: self.seen[f"{sentence[self.place]} {c}"] + 0.1 for c in CLASSES}
        return [
            Candidate(" ".join([*sentence, c]), math.log(times[c] / sum(times.values())))
            for c in sorted(CLASSES, key=lambda c: -times[c])
        ]

    def files(self):
        return {"model.json": json.dumps([self.place, self.seen]).encode()}


def train(place, analyses, *, start=None, seed=0):
    return Counting(place, (f"{one.split()[place]} {one[-1]}" for one in analyses))


def load(files):
    return Counting(*json.loads(files["model.json"]))


def describe(place, candidates):
    return [[f"{one.analysis.split()[place]} {one.analysis[-1]}"] for one in candidates]


def words(analysis):
    return analysis.split()[:2]


def parts(analysis):
    return [(analysis[-1],)]


def examples(count, seed, left=range(12), right=range(12)):
    draw = random.Random(seed)
    return [
        f"L{c}{draw.choice(left)} R{c}{draw.choice(right)} {c}"
        for c in draw.choices(CLASSES, k=count)
    ]


TASK = Task(words, parts, str, str)
VIEWS = tuple(
    View(
        name,
        partial(train, place),
        load,
        partial(featurise, describe=partial(describe, place)),
        learner,
    )
    for place, (name, learner) in enumerate([("left", "rankboost"), ("right", "maxent")])
)
