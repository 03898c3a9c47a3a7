"""N-best lists: what is asked of a model that makes them, and lists to train rerankers on."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import compress
from typing import NamedTuple, Protocol

from spacy_disfl.errors import DisflError

Sentence = Sequence[str]
Quality = Sequence[Sequence[float]]  # for each list, how accurate each of its candidates is


class Candidate[Analysis](NamedTuple):
    analysis: Analysis
    logprob: float  # of the analysis, given the sentence


class Analyser[Analysis](Protocol):
    def nbest(self, sentences: Sequence[Sentence], k: int) -> list[list[Candidate[Analysis]]]:
        """For each sentence, from one to `k` different analyses, the likeliest first."""

    def files(self) -> dict[str, bytes]:
        """All that it has learnt, in formats that cannot hold code."""


def oracle(quality: Quality) -> list[int]:
    """Where each list has its most accurate candidate. Of equals, the likelier is taken."""
    return [max(range(len(values)), key=values.__getitem__) for values in quality]


def fold_of(count: int, folds: int) -> list[int]:
    """The fold of each sentence. Runs of sentences are dealt to the folds in turn.

    Single sentences would be too easy, as neighbours share their words. One block a fold would
    be too hard, as it can hold all of a genre.
    """
    if not 2 <= folds <= count:
        raise DisflError(
            f"Cannot cut {count} sentences into {folds} folds. "
            "Use at least 2 folds, and no more folds than sentences."
        )
    run = min(100, max(1, count // (10 * folds)))
    return [place // run % folds for place in range(count)]


def cross_validate[Analysis](
    train: Callable[[list[Analysis]], Analyser[Analysis]],
    analyses: Sequence[Analysis],
    sentences: Sequence[Sentence],
    folds: int = 5,
    k: int = 50,
    run: Callable[..., Iterable[list[list[Candidate[Analysis]]]]] = map,
) -> list[list[Candidate[Analysis]]]:
    """A list for every training sentence, with the errors that the model makes on new text.

    For folds in parallel, `run` is a process pool's `map`.
    """
    one_fold = partial(_fold_lists, train, analyses, sentences, folds=folds, k=k)
    by_fold = [iter(lists) for lists in run(one_fold, range(folds))]
    return [next(by_fold[fold]) for fold in fold_of(len(analyses), folds)]


def _fold_lists[Analysis](
    train: Callable[[list[Analysis]], Analyser[Analysis]],
    analyses: Sequence[Analysis],
    sentences: Sequence[Sentence],
    fold: int,
    folds: int,
    k: int,
) -> list[list[Candidate[Analysis]]]:
    """The lists of one fold's sentences, from a model trained on the other folds' analyses."""
    held = [number == fold for number in fold_of(len(analyses), folds)]
    model = train([analysis for analysis, out in zip(analyses, held, strict=True) if not out])
    return model.nbest(list(compress(sentences, held)), k)
