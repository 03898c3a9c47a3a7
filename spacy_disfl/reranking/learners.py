"""The rerankers by name. Each module has `train` and `tune`."""

from types import ModuleType

from spacy_disfl.errors import DisflError
from spacy_disfl.reranking import maxent, rankboost

LEARNERS = {"rankboost": rankboost, "maxent": maxent}


def learner_named(name: str) -> ModuleType:
    if name not in LEARNERS:
        raise DisflError(f"Unknown reranker {name!r}. Choose {' or '.join(LEARNERS)}.")
    return LEARNERS[name]
