"""What co-training is given: a task, two views of it, and settings."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from spacy_disfl.errors import DisflError
from spacy_disfl.reranking.lists import Analyser, Candidate, Sentence
from spacy_disfl.reranking.sparse import FeatureLists

Files = dict[str, bytes]
Learner = Literal["maxent", "rankboost"]
type Featurise[Analysis] = Callable[[Sequence[Sequence[Candidate[Analysis]]]], FeatureLists]


@dataclass(frozen=True)
class Task[Analysis]:
    """All that need be known of analyses.

    Here and in `View`, functions go to other processes and into the names of checkpoints. So
    each is a module's own function, or a `functools.partial` of one.
    """

    words: Callable[[Analysis], Sentence]
    parts: Callable[[Analysis], Iterable[Hashable]]  # what F1 counts: tuples of str and int
    write: Callable[[Analysis], str]
    read: Callable[[str], Analysis]


@dataclass(frozen=True)
class View[Analysis]:
    """One kind of model, and the reranker that goes with it."""

    name: str
    train: Callable[..., Analyser[Analysis]]  # train(analyses, *, start=None, seed=0)
    load: Callable[[Files], Analyser[Analysis]]
    featurise: Featurise[Analysis]
    learner: Learner
    takes_weights: bool = False  # `train` has `weights`, one an analysis. Else they are repeated.


class Recipe(NamedTuple):
    """A student learns the sentences that its teacher is surest of and that it is least sure of."""

    teacher_share: float = 0.3
    student_share: float = 0.3
    gold_weight: int = 1  # how many times each labelled example counts


@dataclass(frozen=True)
class Settings:
    rounds: int = 3
    cache: int = 10_000  # unlabelled sentences a round
    # The first round tries each, and each model goes on with the one that does best on dev.
    recipes: tuple[Recipe, ...] = (Recipe(), Recipe(0.8, 0.8, 2))
    k: int = 50
    folds: int = 5
    subsets: int = 4  # halves of the cache that a reranker tries, in search of agreement
    probe: int = 2_000  # unlabelled sentences set aside to measure agreement on
    chunk: int = 500  # sentences a job
    seed: int = 0

    def __post_init__(self) -> None:
        least = {"rounds": 0, "folds": 2, "seed": 0}
        for name, value in vars(self).items():
            low = least.get(name, 1)
            if name != "recipes" and not (isinstance(value, int) and value >= low):
                raise DisflError(f"{name} cannot be {value!r}. Give a whole number from {low} up.")
        if not self.recipes:
            raise DisflError("There is no recipe. Give at least one.")
        for teacher, student, gold in self.recipes:
            if not (0 <= teacher <= 1 and 0 <= student <= 1 and isinstance(gold, int) and gold > 0):
                raise DisflError(
                    f"The recipe {teacher:g},{student:g},{gold} is out of range. Give two shares "
                    "from 0 to 1 and a whole weight of 1 or more."
                )
