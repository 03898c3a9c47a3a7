"""A reranker inside the `disfluency` component."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import srsly

from spacy_disfl.nn.windows import Passage
from spacy_disfl.pipeline import copies
from spacy_disfl.pipeline.nbest import BEAM, abandoned_odds, read_beliefs, taggings
from spacy_disfl.pipeline.ngrams import LanguageModel
from spacy_disfl.pipeline.outputs import Floats
from spacy_disfl.reranking.linear import Reranker
from spacy_disfl.scheme import REPARANDUM, TAGS

K = 50
_DOUBT = 4.0  # a list is made only around words whose log-odds are nearer to 0 than this
_LONGEST = 40  # words from a list's first doubtful word to its last


@dataclass(frozen=True)
class TagReranker:
    method: str
    language_model: LanguageModel
    model: Reranker

    def revise(self, passages: Iterable[Passage], logits: Floats, temperature: float) -> Floats:
        """The logits, with each word as likely to be abandoned as the reranked lists make it.

        So `threshold`, the caution and the scores keep their meaning.
        """
        odds = abandoned_odds(logits, temperature)
        words: list[str] = []
        regions: list[slice] = []
        for passage in passages:
            first = len(words)
            words += (passage.text[start:end].lower() for start, end in passage.words)
            regions += _regions(np.abs(odds[first : len(words)]) < _DOUBT, first)
        beliefs = read_beliefs(logits, temperature)
        lists = [taggings(words[rows], beliefs.part(rows), K, BEAM) for rows in regions]
        scores = self.model.scores(copies.featurise(self.method, self.language_model, lists))
        revised = logits.copy()
        for rows, candidates, logprobs in zip(regions, lists, scores, strict=True):
            abandoned = np.array([[t == REPARANDUM for t in c.analysis.tags] for c in candidates])
            disputed = np.flatnonzero((abandoned != abandoned[0]).any(axis=0))
            chances = (np.exp(logprobs) @ abandoned[:, disputed]).clip(1e-6, 1 - 1e-6)
            disputed += rows.start
            change = np.log(chances / (1 - chances)) - odds[disputed]
            revised[disputed, TAGS.index(REPARANDUM)] = (
                logits[disputed, TAGS.index(REPARANDUM)] + temperature * change
            )
        return revised

    def to_bytes(self) -> bytes:
        parts = self.method, self.language_model.to_bytes(), self.model.to_bytes()
        return srsly.msgpack_dumps(parts)

    @classmethod
    def from_bytes(cls, data: bytes) -> TagReranker:
        method, language_model, model = srsly.msgpack_loads(data)
        return cls(method, LanguageModel.from_bytes(language_model), Reranker.from_bytes(model))


def _regions(doubtful: Sequence[bool] | np.ndarray, first: int) -> Iterator[slice]:
    """The rows of each cluster of doubtful words, with the context that the features read.

    One list for a whole transcript would vary in only a few of its many doubtful places.
    """
    clusters: list[list[int]] = []
    for i in np.flatnonzero(doubtful).tolist():
        if clusters and i - clusters[-1][1] <= copies.REACH and i - clusters[-1][0] < _LONGEST:
            clusters[-1][1] = i
        else:
            clusters.append([i, i])
    for start, last in clusters:
        stop = min(last + 1 + copies.REACH, len(doubtful))
        yield slice(first + max(start - copies.REACH, 0), first + stop)
