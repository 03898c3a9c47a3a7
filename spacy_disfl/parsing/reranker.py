"""Reorders a parser's n-best trees."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from spacy_disfl.collector import no_collection
from spacy_disfl.errors import DisflError, one_line
from spacy_disfl.parsing.brackets import list_counts, scored_brackets, total
from spacy_disfl.parsing.features import CharniakJohnson, CollinsKoo
from spacy_disfl.parsing.heads import HeadTable, table_for
from spacy_disfl.parsing.trees import Tree
from spacy_disfl.reranking.learners import learner_named
from spacy_disfl.reranking.linear import Measure, Reranker
from spacy_disfl.reranking.lists import Candidate
from spacy_disfl.reranking.overlap import part_matrix
from spacy_disfl.reranking.sparse import FeatureLists, featurise
from spacy_disfl.reranking.votes import Ballots, with_votes

Lists = Sequence[Sequence[Candidate[Tree]]]

_SETUP, _WEIGHTS = "reranker.json", "reranker.safetensors"
_BATCH = 1000  # lists whose features are in memory at once while reranking


def tree_features(method: str, heads: HeadTable, lists: Lists) -> FeatureLists:
    """Binary features for "rankboost", and other, counted ones for "maxent"."""
    learner_named(method)  # refuses any other
    templates = CollinsKoo if method == "rankboost" else CharniakJohnson
    return featurise(lists, partial(templates.describe, heads=heads), method == "rankboost")


def quality(lists: Lists, gold: Sequence[Tree]) -> list[list[float]]:
    """Each candidate's F1 times the number of gold brackets."""
    return [
        [counts.f1 * counts.gold for counts in list_counts(tree, (c.analysis for c in candidates))]
        for candidates, tree in zip(lists, gold, strict=True)
    ]


def f1_of_choices(lists: Lists, gold: Sequence[Tree]) -> Measure:
    counts = [
        list_counts(tree, (candidate.analysis for candidate in candidates))
        for candidates, tree in zip(lists, gold, strict=True)
    ]
    return lambda choices: total(row[n] for row, n in zip(counts, choices, strict=True)).f1


def _ballots(lists: Lists) -> Ballots:
    trees, logprobs = zip(*chain.from_iterable(lists), strict=True)
    sizes = np.array([len(candidates) for candidates in lists])
    return Ballots(part_matrix(map(scored_brackets, trees)), np.array(logprobs), sizes)


@dataclass(frozen=True)
class TreeReranker:
    method: str
    heads: HeadTable
    model: Reranker

    @classmethod
    def train(
        cls,
        method: str,
        lists: Lists,
        gold: Sequence[Tree],
        *,
        heads: HeadTable | None = None,
        dev: tuple[Lists, Sequence[Tree]] | None = None,
        **settings: Any,
    ) -> TreeReranker:
        """Learn from cross-validated `lists`. With `dev` lists and trees, tune the settings."""
        heads = table_for(gold) if heads is None else heads
        data = tree_features(method, heads, lists), quality(lists, gold)
        if dev is None:
            return cls(method, heads, learner_named(method).train(*data, **settings))
        held_out = tree_features(method, heads, dev[0]), f1_of_choices(*dev)
        return cls(method, heads, learner_named(method).tune(*data, *held_out, **settings))

    @no_collection()
    def rerank(self, lists: Lists, votes: Lists | None = None) -> list[list[Candidate[Tree]]]:
        """The same trees, best first, with their log-probabilities within the list.

        `votes` is another parser's lists, for a reranker that was trained with them.
        """
        reranked = []
        for start in range(0, len(lists), _BATCH):
            batch = lists[start : start + _BATCH]
            features = tree_features(self.method, self.heads, batch)
            if votes:
                other = _ballots(votes[start : start + _BATCH])
                features = with_votes(features, _ballots(batch).parts, other)
            for old, scores in zip(batch, self.model.scores(features), strict=True):
                order = np.argsort(-scores, kind="stable")
                reranked.append([Candidate(old[n].analysis, float(scores[n])) for n in order])
        return reranked

    def files(self) -> dict[str, bytes]:
        setup = json.dumps({"method": self.method, "heads": dict(self.heads)})
        return {_SETUP: setup.encode(), _WEIGHTS: self.model.to_bytes()}

    @classmethod
    def load(cls, files: Mapping[str, bytes]) -> TreeReranker:
        try:
            setup, weights = json.loads(files[_SETUP]), files[_WEIGHTS]
            method, heads = setup["method"], dict(setup["heads"])
        except (KeyError, TypeError, ValueError) as error:
            raise DisflError(
                f"Cannot load {_SETUP} and {_WEIGHTS} ({one_line(error)}). "
                "Copy or train the reranker again."
            ) from None
        return cls(method, heads, Reranker.from_bytes(weights))
