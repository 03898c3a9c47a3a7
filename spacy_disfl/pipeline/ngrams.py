"""A trigram language model with interpolated Kneser-Ney smoothing, over hashed n-grams."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import safetensors.numpy
from spacy.strings import hash_string  # type: ignore[attr-defined]

from spacy_disfl.reranking.lists import Sentence

_ORDER = 3
_DISCOUNT = 0.75
_UNSEEN = 1e-5  # the chance of any word before the counts are consulted
_START, _END = 1, 2
_MIX = np.uint64(0x9E3779B97F4A7C15)  # odd, so that multiplying loses no bits


@dataclass(frozen=True, eq=False)
class LanguageModel:
    grams: np.ndarray  # hashes, ascending, of every order
    shares: np.ndarray  # each one's discounted share of its context
    contexts: np.ndarray  # hashes, ascending
    leftovers: np.ndarray  # the share that each context leaves to the order below

    @classmethod
    def learn(cls, sentences: Iterable[Sentence]) -> LanguageModel:
        orders = _hashes(list(sentences))
        tables: list[tuple[np.ndarray, ...]] = []
        rows = np.arange(len(orders[0][0]))
        for all_contexts, all_grams in reversed(orders):
            # Below the top, an n-gram counts once for each different word that it followed.
            grams, firsts, counts = np.unique(all_grams[rows], True, return_counts=True)
            rows = rows[firsts]
            contexts, owners, kinds = np.unique(all_contexts[rows], False, True, True)
            totals = np.bincount(owners, counts)
            shares = (counts - _DISCOUNT) / totals[owners]
            tables.append((grams, shares, contexts, _DISCOUNT * kinds / totals))
        grams, shares, contexts, leftovers = map(np.concatenate, zip(*tables, strict=True))
        return cls(*_by_key(grams, shares), *_by_key(contexts, leftovers))

    def logprobs(self, sentences: Sequence[Sentence]) -> list[list[float]]:
        """For each sentence, the log-probability of each word and then of its end."""
        chances = np.float32(_UNSEEN)
        for contexts, grams in _hashes(sentences):
            leftover = _look_up(self.contexts, self.leftovers, contexts, 1)
            chances = _look_up(self.grams, self.shares, grams, 0) + leftover * chances
        flat, start = np.log(chances).tolist(), 0
        return [flat[start : (start := start + len(words) + 1)] for words in sentences]

    def to_bytes(self) -> bytes:
        return safetensors.numpy.save(vars(self))

    @classmethod
    def from_bytes(cls, data: bytes) -> LanguageModel:
        return cls(**safetensors.numpy.load(data))


def _hashes(sentences: Sequence[Sentence]) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each order from 1, the hashes of every word's context and of its n-gram."""
    padded = ((*[_START] * (_ORDER - 1), *map(hash_string, words), _END) for words in sentences)
    ids = np.fromiter(chain.from_iterable(padded), np.uint64)
    places = np.flatnonzero(ids != _START)
    contexts, orders = np.ones(len(places), np.uint64), []
    for back in range(1, _ORDER + 1):
        orders.append((contexts, contexts * _MIX + ids[places]))
        if back < _ORDER:
            contexts = (contexts * _MIX + ids[places - back]) * _MIX
            contexts ^= contexts >> np.uint64(32)
    return orders


def _by_key(keys: np.ndarray, values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    order = np.argsort(keys)
    return keys[order], values[order].astype(np.float32)


def _look_up(keys: np.ndarray, values: np.ndarray, wanted: np.ndarray, missing: int) -> np.ndarray:
    if not len(keys):
        return np.full(len(wanted), missing, np.float32)
    places = np.minimum(keys.searchsorted(wanted), len(keys) - 1)
    return np.where(keys[places] == wanted, values[places], np.float32(missing))
