"""The noise of Wang et al. 2018, section 3.2.2: repeating and inserting."""

from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from random import Random

from spacy_disfl.corpora.docs import Unit
from spacy_disfl.scheme import REPARANDUM, Word

MAX_POSITIONS = 3
MAX_WORDS = 5
COMMONEST = 10_000


class RepeatOrInsert:
    """At one to three positions, repeats the next one to five words or inserts a common n-gram."""

    def __init__(self, fluent: Iterable[Unit], repeats: float = 0.5) -> None:
        self.repeats = repeats  # the share of the corrupted units that repeat and do not insert
        sentences = [[word.text for word in unit] for unit in fluent]
        self.ngrams = []
        for n in range(1, MAX_WORDS + 1):
            counts = Counter(
                tuple(words[i : i + n]) for words in sentences for i in range(len(words) - n + 1)
            )
            if counts:
                self.ngrams.append([ngram for ngram, _ in counts.most_common(COMMONEST)])

    def __call__(self, unit: Unit, rng: Random) -> Unit:
        count = min(rng.randint(1, MAX_POSITIONS), len(unit))
        positions = sorted(rng.sample(range(len(unit)), count))
        repeats = rng.random() < self.repeats
        noisy = unit[: positions[0]]
        for at, until in pairwise([*positions, len(unit)]):
            if repeats:
                copied = unit[at : at + rng.randint(1, min(MAX_WORDS, until - at))]
                noisy += [Word(w.text, REPARANDUM, len(copied), w.space) for w in copied]
            else:
                ngram = rng.choice(rng.choice(self.ngrams))
                noisy += [Word(text, REPARANDUM, 0, unit[at].space) for text in ngram]
            noisy += unit[at:until]
        return noisy
