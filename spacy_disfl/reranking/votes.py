"""Features that say how far another model's n-best list bears out each candidate.

A reranker that learns from the same small corpus as its model knows little that the model does
not. A model of another kind makes other errors, so its list is news.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from spacy_disfl.reranking.overlap import WIDTH
from spacy_disfl.reranking.sparse import FeatureLists, log_softmax

# Models are too sure of themselves, each to its own degree, so the reranker mixes these powers.
_POWERS = (1.0, 0.2)


class Ballots(NamedTuple):
    """One model's lists, a row for each candidate."""

    parts: csr_array  # from `overlap.part_matrix`
    logprobs: np.ndarray
    sizes: np.ndarray  # of the lists


def with_votes(features: FeatureLists, parts: csr_array, other: Ballots) -> FeatureLists:
    """Add how many of each candidate's `parts` are expected to be right, by either model's list."""
    voters = {"own": Ballots(parts, features.logprobs, features.sizes), "other": other}
    entries = {name: _entries(ballots) for name, ballots in voters.items()}
    (rows, own_parts), (_, other_parts) = entries.values()
    distinct, numbers = np.unique(np.concatenate([own_parts, other_parts]), return_inverse=True)
    numbered = dict(zip(voters, np.split(numbers, [len(own_parts)]), strict=True))

    def total(values: np.ndarray) -> np.ndarray:
        return np.bincount(rows, values[numbered["own"]], len(features.logprobs))

    columns = {"votes parts": total(np.ones(len(distinct)))}
    for name, ballots in voters.items():
        for power in _POWERS:
            chances = np.exp(log_softmax(power * ballots.logprobs, ballots.sizes))
            votes = np.bincount(numbered[name], chances[entries[name][0]], len(distinct))
            columns[f"votes {name} {power}"] = total(votes)
    columns["votes none"] = total(np.bincount(numbered["other"], minlength=len(distinct)) == 0)
    return features.beside(columns)


def _entries(ballots: Ballots) -> tuple[np.ndarray, np.ndarray]:
    """For each part of each candidate: its row, and a number for that part of that sentence."""
    rows = np.repeat(np.arange(len(ballots.logprobs)), np.diff(ballots.parts.indptr))
    sentences = np.repeat(np.arange(len(ballots.sizes)), ballots.sizes)
    return rows, sentences[rows] * WIDTH + ballots.parts.indices
