"""The 2018 paper's label E, which stands for fillers and editing terms as well as reparanda."""

from collections.abc import Iterable, Sequence
from itertools import chain

from spacy_disfl.pipeline.speech import Speech
from spacy_disfl.scheme import FILLED_PAUSE, FILLER, FLUENT, REPARANDUM, Disfluency, Mark


def with_fillers(speech: Speech, tags: Sequence[str]) -> list[str]:
    """For the guards, which spare a reparandum that nothing replaces but not a last `um`."""
    return [
        FILLER if tag != FLUENT and FILLED_PAUSE.fullmatch(speech.text, *word) else tag
        for tag, word in zip(tags, chain.from_iterable(speech.words), strict=True)
    ]


def as_reparanda(found: Iterable[Disfluency]) -> list[Disfluency]:
    """Such a model knows nothing of repairs, so claims none."""
    return [
        Disfluency((Mark(marks[0].start, marks[-1].end, REPARANDUM, marks[0].score),))
        for marks, *_ in found
    ]
