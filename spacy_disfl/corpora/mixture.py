"""An endless stream of training examples, drawn from several corpora and corrupted on the fly."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import chain, islice
from pathlib import Path
from random import Random

from spacy.language import Language
from spacy.tokens import Doc, DocBin
from spacy.training import Example
from spacy.vocab import Vocab

from spacy_disfl.corpora.docs import Unit, from_doc, join, to_doc
from spacy_disfl.corpora.noise import Noise
from spacy_disfl.corpora.views import VIEWS, mark_fragments
from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import REPARANDUM, SPANS_KEY

# The key in a reference's user data that sends it through the encoder for unlabelled text.
UNLABELLED = "disfluency_unlabelled"
_MAX_RUN = 76  # words; a longer example is read in two windows
_SHUFFLE_BUFFER = 3000


@dataclass(frozen=True)
class Source:
    """One corpus in a `Mixture`."""

    path: str  # a DocBin, or a pattern for several
    weight: float = 1.0  # its share of the words
    labelled: bool = True  # if not, its spans are discarded and it counts as fluent
    noise: float = 0.0  # the chance that a unit is corrupted
    easy: float = 1.0  # the chance that an example without a reparandum is used
    alone: float = 0.5  # the chance that an example is one unit, and not a run of them
    views: Mapping[str, float] = field(default_factory=lambda: {"written": 1.0})

    def __post_init__(self) -> None:
        if unknown := set(self.views) - set(VIEWS):
            raise DisflError(f"Unknown views {sorted(unknown)}. Choose from {list(VIEWS)}.")


@cache
def read_docs(pattern: str) -> list[Doc]:
    path = Path(pattern)
    files = [path] if path.is_file() else sorted(path.parent.glob(path.name))
    if not files:
        raise DisflError(f"{pattern}: no such corpus. Make it with `spacy-disfl convert`.")
    vocab = Vocab()
    try:
        return [doc for file in files for doc in DocBin().from_disk(file).get_docs(vocab)]
    except ValueError:
        raise DisflError(
            f"{pattern} is not a DocBin. Make one with `spacy-disfl convert`."
        ) from None


def sample_units(patterns: Sequence[str], limit: int | None) -> Iterator[Unit]:
    """Up to `limit` units from each corpus, always the same ones."""
    for pattern in patterns:
        docs = read_docs(pattern)
        shuffled = Random(0).sample(docs, len(docs))
        yield from islice(chain.from_iterable(map(from_doc, shuffled)), limit)


@dataclass(frozen=True)
class Mixture:
    sources: Sequence[Source]
    noise: Noise | None = None
    seed: int = 0
    spans_key: str = SPANS_KEY

    def __call__(self, nlp: Language) -> Iterator[Example]:
        rng = Random(self.seed)
        sources = [source for source in self.sources if source.weight > 0]
        streams = [self._shuffled(source, rng) for source in sources]
        served = [0.0] * len(sources)
        while True:
            i = served.index(min(served))
            source, run = sources[i], next(streams[i])
            words = [word for unit in run for word in self._corrupt(unit, source, rng)]
            view = rng.choices(list(source.views), list(source.views.values()))[0]
            served[i] += len(words) / source.weight
            if words := VIEWS[view](words, rng):
                reference = to_doc(nlp, [words], spans_key=self.spans_key)
                if not source.labelled:
                    reference.user_data[UNLABELLED] = True
                yield Example(nlp.make_doc(join(words)), reference)

    def _corrupt(self, unit: Unit, source: Source, rng: Random) -> Unit:
        unit = mark_fragments(unit)
        return self.noise(unit, rng) if self.noise and rng.random() < source.noise else unit

    def _shuffled(self, source: Source, rng: Random) -> Iterator[list[Unit]]:
        docs = list(read_docs(source.path))
        if source.labelled and not all(self.spans_key in doc.spans for doc in docs):
            raise DisflError(
                f"{source.path} has docs without gold spans under {self.spans_key!r}. "
                "Give fluent text an empty span group, or set labelled = false."
            )
        if not any(doc.text.strip() for doc in docs):
            raise DisflError(f"{source.path} has no words. Remove it or set its weight to 0.")
        while True:
            rng.shuffle(docs)
            runs = (run for doc in docs for run in self._runs(doc, source, rng))
            while buffer := list(islice(runs, _SHUFFLE_BUFFER)):
                rng.shuffle(buffer)
                yield from buffer

    def _runs(self, doc: Doc, source: Source, rng: Random) -> Iterator[list[Unit]]:
        """Cut a Doc between units: a cut inside one could hide a reparandum's repair."""
        units = from_doc(doc, self.spans_key if source.labelled else "")
        start = 0
        while start < len(units):
            room = 0 if rng.random() < source.alone else rng.randint(16, _MAX_RUN)
            end, size = start + 1, len(units[start])
            while end < len(units) and size + len(units[end]) <= room:
                end, size = end + 1, size + len(units[end])
            run, start = units[start:end], end
            if rng.random() < source.easy or any(w.tag == REPARANDUM for u in run for w in u):
                yield run
