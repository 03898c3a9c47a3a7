"""A trained reranker. RankBoost and MaxEnt differ in how they find its weights."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from spacy_disfl.errors import DisflError, one_line
from spacy_disfl.reranking.sparse import FeatureLists

# From the place of the chosen candidate in each dev list to a figure that should be high.
Measure = Callable[[np.ndarray], float]


class Choices(NamedTuple):
    index: np.ndarray  # type: ignore[assignment]  # of the best candidate in each list
    confidence: np.ndarray  # its probability


@dataclass(frozen=True)
class Reranker:
    """Scores a candidate as `scale` times its log-probability plus its features' `weights`."""

    scale: float
    keys: np.ndarray  # hashes of the features' names
    weights: np.ndarray
    settings: dict[str, Any]  # those it was trained with

    def weights_for(self, lists: FeatureLists) -> np.ndarray:
        """The weight of each column of `lists`."""
        weights = np.zeros(len(lists.keys), np.float32)
        places = np.searchsorted(lists.keys, self.keys)
        known = places < len(lists.keys)
        known[known] = lists.keys[places[known]] == self.keys[known]
        weights[places[known]] = self.weights[known]
        return weights

    def scores(self, lists: FeatureLists) -> list[np.ndarray]:
        """For each list, its candidates' log-probabilities under a softmax of their scores."""
        return np.split(self._logprobs(lists), np.cumsum(lists.sizes))[:-1]

    def choose(self, lists: FeatureLists) -> Choices:
        logprobs = self._logprobs(lists)
        rows = lists.highest(logprobs)
        return Choices(rows - lists.starts, np.exp(logprobs[rows]))

    def _logprobs(self, lists: FeatureLists) -> np.ndarray:
        scores = self.scale * lists.logprobs + lists.matrix @ self.weights_for(lists)
        return lists.log_softmax(scores)

    def to_bytes(self) -> bytes:
        header = json.dumps({"scale": self.scale, "settings": self.settings}).encode()
        return safetensors.numpy.save(
            {"header": np.frombuffer(header, np.uint8), "keys": self.keys, "weights": self.weights}
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> Reranker:
        try:
            arrays = safetensors.numpy.load(data)
            header = json.loads(arrays["header"].tobytes())
            weights = arrays["weights"].reshape(arrays["keys"].shape)
            return cls(float(header["scale"]), arrays["keys"], weights, dict(header["settings"]))
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise DisflError(
                f"The saved reranker is damaged ({one_line(error)}). Copy or train it again."
            ) from None


def best_on(dev: FeatureLists, measure: Measure, rerankers: Iterable[Reranker]) -> Reranker:
    return max(rerankers, key=lambda reranker: measure(reranker.choose(dev).index))


def settings_for(
    defaults: dict[str, Any], start: Reranker | None, given: dict[str, Any]
) -> dict[str, Any]:
    """The `given` settings, then those of the reranker to `start` from, then the `defaults`."""
    settings = defaults | (start.settings if start else {}) | given
    for name, value in settings.items():
        if name not in defaults or value < 0:
            raise DisflError(
                f"Bad reranker setting {name}={value}. "
                f"The settings are {', '.join(defaults)}, and none is negative."
            )
    return settings
