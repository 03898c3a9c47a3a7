"""N-best lists as sparse feature vectors, extracted once and trained on many times."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

import numpy as np
import safetensors.numpy
from murmurhash import hash_unicode
from scipy.sparse import csr_array, hstack, vstack

from spacy_disfl.errors import DisflError
from spacy_disfl.reranking.lists import Candidate, Quality

# Names, each counted as often as it occurs, or names with real values.
Features = Sequence[str] | Mapping[str, float]
BATCH = 64  # lists whose feature names are in memory at once
_CSR_ARRAYS = ("data", "indices", "indptr")


class Parts(NamedTuple):
    """One list's features, with whatever its candidates share described only once."""

    features: Sequence[Features]  # of each part
    members: Sequence[Sequence[int]]  # the parts of each candidate


@dataclass(frozen=True)
class FeatureLists:
    """A row for each candidate, list after list.

    Ranking depends only on differences within a list, so a row holds the candidate's features
    less those of its list's first candidate. Columns are known by the hashes of their names,
    so lists that were featurised apart need no common vocabulary.
    """

    matrix: csr_array  # (candidates, features)
    keys: np.ndarray  # (features,), ascending
    logprobs: np.ndarray  # (candidates,)
    sizes: np.ndarray  # (lists,)

    def __len__(self) -> int:
        return len(self.sizes)

    @property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.sizes) - self.sizes

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Each list's value, once for each of its candidates."""
        return np.repeat(values, self.sizes)

    def highest(self, values: np.ndarray) -> np.ndarray:
        """For each list, the first row at which `values` is highest."""
        top = np.flatnonzero(values == self.spread(np.maximum.reduceat(values, self.starts)))
        return top[np.searchsorted(top, self.starts)]

    def log_softmax(self, scores: np.ndarray) -> np.ndarray:
        return log_softmax(scores, self.sizes)

    def beside(self, columns: Mapping[str, np.ndarray]) -> FeatureLists:
        """With more features, each named and given a value for every row."""
        values = np.column_stack(list(columns.values())).astype(np.float32)
        both = hstack([self.matrix, csr_array(values - values[self.spread(self.starts)])], "csr")
        named = np.append(self.keys, np.fromiter(map(hash_unicode, columns), np.int32))
        keys, moves = np.unique(named, return_inverse=True)
        matrix = csr_rows(both.data, moves[both.indices], np.diff(both.indptr), len(keys))
        return replace(self, matrix=matrix, keys=keys)

    def flatten(self, quality: Quality) -> np.ndarray:
        if [len(values) for values in quality] != self.sizes.tolist():
            raise DisflError("The accuracies do not fit the lists. Give one for each candidate.")
        return np.fromiter(chain.from_iterable(quality), np.float64)

    def take(self, indices: Sequence[int] | np.ndarray) -> FeatureLists:
        chosen = np.asarray(indices, np.int64)
        sizes = self.sizes[chosen]
        shifts = self.starts[chosen] - (np.cumsum(sizes) - sizes)
        rows = np.arange(sizes.sum()) + np.repeat(shifts, sizes)
        return FeatureLists(self.matrix[rows], self.keys, self.logprobs[rows], sizes)

    def common(self, at_least: int) -> FeatureLists:
        """Only the features that tell candidates apart in `at_least` lists."""
        rows = len(self.logprobs)
        by_list = csr_rows(np.ones(rows), np.arange(rows), self.sizes, rows) @ squares(self.matrix)
        kept = np.flatnonzero(np.bincount(by_list.indices, minlength=len(self.keys)) >= at_least)
        return replace(self, matrix=self.matrix[:, kept], keys=self.keys[kept])

    def to_bytes(self) -> bytes:
        entries = {name: getattr(self.matrix, name) for name in _CSR_ARRAYS}
        arrays = {"keys": self.keys, "logprobs": self.logprobs, "sizes": self.sizes}
        return safetensors.numpy.save(entries | arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> FeatureLists:
        arrays = safetensors.numpy.load(data)
        values, columns, ends = (arrays.pop(name) for name in _CSR_ARRAYS)
        return cls(csr_rows(values, columns, np.diff(ends), len(arrays["keys"])), **arrays)


def log_softmax(scores: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Within each of the lists that `scores` holds end to end."""
    starts = np.cumsum(sizes) - sizes
    shifted = scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)
    return shifted - np.repeat(np.log(np.add.reduceat(np.exp(shifted), starts)), sizes)


def csr_rows(
    values: np.ndarray, columns: np.ndarray, lengths: Sequence[int] | np.ndarray, width: int
) -> csr_array:
    """A matrix from its rows' entries, in single precision, which halves the memory."""
    ends = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int32)
    entries = (values.astype(np.float32, copy=False), columns.astype(np.int32, copy=False), ends)
    return csr_array(entries, shape=(len(lengths), width))


def squares(matrix: csr_array) -> csr_array:
    """As `matrix.power(2)`, which would spend most of its time sorting the rows."""
    return csr_array((matrix.data**2, matrix.indices, matrix.indptr), shape=matrix.shape)


def concatenate(blocks: Sequence[FeatureLists]) -> FeatureLists:
    if not blocks:
        return _encode([], [], binary=False)
    keys, columns = np.unique(np.concatenate([b.keys for b in blocks]), return_inverse=True)
    moves = np.split(columns.astype(np.int32), np.cumsum([len(b.keys) for b in blocks[:-1]]))
    matrices = [
        csr_rows(b.matrix.data, move[b.matrix.indices], np.diff(b.matrix.indptr), len(keys))
        for b, move in zip(blocks, moves, strict=True)
    ]
    return FeatureLists(
        vstack(matrices, format="csr"),
        keys,
        np.concatenate([block.logprobs for block in blocks]),
        np.concatenate([block.sizes for block in blocks]),
    )


def featurise[Analysis](
    lists: Sequence[Sequence[Candidate[Analysis]]],
    describe: Callable[[Sequence[Candidate[Analysis]]], Sequence[Features] | Parts],
    binary: bool = False,
) -> FeatureLists:
    """`describe` gives the features of one list's candidates. `binary` caps the counts at 1."""
    if not all(lists):
        raise DisflError("An n-best list is empty. Give each sentence at least one candidate.")
    batches = (lists[start : start + BATCH] for start in range(0, len(lists), BATCH))
    return concatenate([_encode(batch, map(describe, batch), binary) for batch in batches])


def _encode[Analysis](
    lists: Sequence[Sequence[Candidate[Analysis]]],
    described: Iterable[Sequence[Features] | Parts],
    binary: bool,
) -> FeatureLists:
    parts: list[Features] = []
    members: list[Sequence[int]] = []
    offsets: list[int] = []
    for one in described:
        if not isinstance(one, Parts):
            one = Parts(one, [[place] for place in range(len(one))])
        offsets += [len(parts)] * len(one.members)
        parts += one.features
        members += one.members

    lengths = np.array([len(row) for row in members], np.int64)
    places = np.fromiter(chain.from_iterable(members), np.int64) + np.repeat(offsets, lengths)
    has_part = csr_rows(np.ones(len(places)), places, lengths, len(parts))
    has_feature, keys, is_real = _hash(parts)
    sizes = np.array([len(candidates) for candidates in lists], np.int64)
    firsts = np.repeat(np.cumsum(sizes) - sizes, sizes)
    if binary:
        matrix = has_part @ has_feature
        np.minimum(matrix.data, 1, out=matrix.data, where=~is_real[matrix.indices])
        matrix = matrix - matrix[firsts]
    else:
        matrix = (has_part - has_part[firsts]) @ has_feature
    logprobs = np.array([candidate.logprob for row in lists for candidate in row], np.float64)
    if not (np.isfinite(logprobs).all() and np.isfinite(matrix.data).all()):
        raise DisflError("A log-probability or a feature is not finite. Drop that candidate.")
    used = np.flatnonzero(np.bincount(matrix.indices, minlength=len(keys)))
    return FeatureLists(matrix[:, used], keys[used], logprobs, sizes)


def _hash(parts: Sequence[Features]) -> tuple[csr_array, np.ndarray, np.ndarray]:
    """The matrix of (parts, features), its columns' keys, and which are real-valued."""
    hashes = np.fromiter(map(hash_unicode, chain.from_iterable(parts)), np.int32)
    keys, columns = np.unique(hashes, return_inverse=True)
    values = np.ones(len(hashes), np.float32)
    is_real = np.zeros(len(keys), bool)
    end = 0
    for part in parts:
        end += len(part)
        if not isinstance(part, list) and isinstance(part, Mapping):  # the first test is quicker
            values[end - len(part) : end] = list(part.values())
            is_real[columns[end - len(part) : end]] = True
    return csr_rows(values, columns, [len(part) for part in parts], len(keys)), keys, is_real
