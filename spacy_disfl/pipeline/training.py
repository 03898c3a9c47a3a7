"""The readers, noises and schedule that training configs name."""

from collections.abc import Iterator
from functools import cache
from itertools import count
from typing import Any

from spacy import registry

from spacy_disfl.corpora.mixture import Mixture, Source, sample_units
from spacy_disfl.corpora.noise import Noise
from spacy_disfl.corpora.noise.paper import RepeatOrInsert
from spacy_disfl.corpora.noise.spoken import SpokenNoise
from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import SPANS_KEY

_NOISE_SAMPLE = 40_000  # units from each corpus


@registry.readers("spacy_disfl.Mixture.v1")
def mixture(
    sources: dict[str, dict[str, Any]],
    noise: Noise | None = None,
    seed: int = 0,
    spans_key: str = SPANS_KEY,
) -> Mixture:
    """An endless corpus, for `max_epochs = -1`. `Source` lists each source's settings."""
    try:
        return Mixture([Source(**source) for source in sources.values()], noise, seed, spans_key)
    except TypeError as error:
        raise DisflError(f"Bad setting in a training source: {error}") from None


# The noises count their corpora at first use, as `spacy train` builds each reader several times.
@cache
def _repeat_or_insert(sample: int | None, repeats: float, *fluent: str) -> Noise:
    return RepeatOrInsert(sample_units(fluent, sample), repeats)


@cache
def _spoken(labelled: tuple[str, ...], fluent: tuple[str, ...]) -> Noise:
    return SpokenNoise(sample_units(labelled, _NOISE_SAMPLE), sample_units(fluent, _NOISE_SAMPLE))


@registry.misc("spacy_disfl.RepeatOrInsert.v1")
def repeat_or_insert(
    fluent: list[str], sample: int | None = _NOISE_SAMPLE, repeats: float = 0.5
) -> Noise:
    """Its n-grams are counted in `sample` units of each corpus, or in all of them."""
    if not 0 <= repeats <= 1:
        raise DisflError(f"repeats is {repeats}; it must be from 0 to 1.")
    return lambda unit, rng: _repeat_or_insert(sample, repeats, *fluent)(unit, rng)


@registry.misc("spacy_disfl.SpokenNoise.v1")
def spoken_noise(labelled: list[str], fluent: list[str]) -> Noise:
    return lambda unit, rng: _spoken(tuple(labelled), tuple(fluent))(unit, rng)


@registry.schedules("spacy_disfl.WarmupDecay.v1")
def warmup_decay(
    rate: float, warmup: int, steps: int, done: int = 0, final: float = 0.0
) -> Iterator[float]:
    """Falls in a line from `rate` to `final` times that. `done` steps of `steps` came before.

    The warm-up is repeated on resuming, because the optimiser's moments are not saved.
    """
    for step in count():
        left = max(1 - (step + done) / steps, 0.0)
        yield rate * min((step + 1) / max(warmup, 1), 1.0) * (final + (1 - final) * left)
