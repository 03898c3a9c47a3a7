"""N-best lists, and what is asked of a model that makes them."""

from collections.abc import Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

Analysis = TypeVar("Analysis")
Sentence = Sequence[str]


class Candidate(NamedTuple, Generic[Analysis]):
    analysis: Analysis
    logprob: float  # of the analysis, given the sentence


class Analyser(Protocol[Analysis]):
    def nbest(self, sentences: Sequence[Sentence], k: int) -> list[list[Candidate[Analysis]]]:
        """For each sentence, from one to `k` different analyses, the likeliest first."""

    def files(self) -> dict[str, bytes]:
        """All that it has learnt, in formats that cannot hold code."""
