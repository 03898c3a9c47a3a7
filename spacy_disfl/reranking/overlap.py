"""F1 between analyses, from the parts that they share."""

import zlib
from collections import Counter
from collections.abc import Hashable, Iterable
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from spacy_disfl.reranking.sparse import csr_rows

WIDTH = 2**31 - 1


@lru_cache(maxsize=2**18)
def _column(part: Hashable, occurrence: int) -> int:
    return zlib.crc32(ascii((part, occurrence)).encode()) % WIDTH


def part_matrix(analyses: Iterable[Iterable[Hashable]]) -> csr_array:
    """A row of ones for each analysis. A part that occurs twice fills two columns."""
    columns: list[int] = []
    lengths: list[int] = []
    for parts in analyses:
        row = {_column(part, i) for part, times in Counter(parts).items() for i in range(times)}
        columns += sorted(row)
        lengths.append(len(row))
    return csr_rows(np.ones(len(columns)), np.array(columns, np.int32), lengths, WIDTH)


def counts(gold: csr_array, guessed: csr_array) -> np.ndarray:
    """(rows, 3): how many parts are in both, in the gold analysis, and in the guess."""
    shared = gold.multiply(guessed)
    return np.stack([np.diff(matrix.indptr) for matrix in (shared, gold, guessed)], axis=-1)


def f1(tallies: np.ndarray) -> np.ndarray:
    """(..., 3) -> (...), from 0 to 1. It is 1 where there was nothing to find and none found."""
    matched, gold, guessed = np.moveaxis(tallies, -1, 0)
    return np.where(gold + guessed > 0, 2 * matched / np.maximum(gold + guessed, 1), 1.0)


def corpus_f1(tallies: np.ndarray) -> float:
    return float(f1(tallies.sum(axis=0)))


def quality(tallies: np.ndarray) -> np.ndarray:
    """Collins and Koo's score of a candidate: its F1 times the size of the gold analysis."""
    return f1(tallies) * np.maximum(tallies[:, 1], 1)
