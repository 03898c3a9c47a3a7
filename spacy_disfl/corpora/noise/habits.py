"""What real repairs look like, and which words can stand for each other, counted from corpora."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import pairwise

from spacy.lang.en.stop_words import STOP_WORDS

from spacy_disfl.corpora.docs import Unit
from spacy_disfl.scheme import EDIT, FLUENT, REPARANDUM, Word, bare, core, stretches

PREPOSITIONS = frozenset(
    "to in on at for with from by of about after before under over near into until since".split()
)
DETERMINERS = frozenset("a an the my your his her our their this that these those some".split())
# Words that speakers often mix up, and that few contexts would show to be of a kind.
CLOSED_KINDS = [
    kind.split()
    for kind in (
        "Monday Tuesday Wednesday Thursday Friday Saturday Sunday",
        "January February March April June July August September October November December",
        "two three four five six seven eight nine ten twelve fifteen twenty thirty forty fifty",
        "first second third fourth fifth last",
        "today tomorrow yesterday tonight",
        "morning afternoon evening night",
        "minutes hours days weeks months years",
        "red blue green yellow black white brown",
        "north south east west",
        "hundred thousand million billion",
    )
]
# These occur inside real repairs, but between two alternatives they would not announce one.
_ANNOUNCE_NOTHING = frozenset("or and so well oh like you know see yeah yes okay now say".split())


def stripped(text: str) -> str:
    return text[slice(*core(text))]


def spoken(words: Iterable[Word]) -> list[str]:
    """The words without punctuation, of which some are nothing else."""
    return [text for word in words if (text := stripped(word.text))]


def is_content(word: str) -> bool:
    return bool(word) and word not in STOP_WORDS and "'" not in word and "’" not in word


def is_name(unit: Unit, i: int) -> bool:
    text = stripped(unit[i].text)
    return i > 0 and text[:1].isupper() and is_content(text.lower()) and len(text) > 1


def phrase_end(unit: Unit, start: int) -> int:
    """Where the simple phrase that opens with the preposition at `start` ends."""
    end = start + 1
    end += end < len(unit) and unit[end].text in DETERMINERS
    first = end
    while end < len(unit) and is_content(bare(unit[end].text)) and end - first < 4:
        end += 1
        if not unit[end - 1].text[-1].isalnum():
            break
    return end if first < end < first + 4 else start


class Habits:
    def __init__(self, labelled: Iterable[Unit], fluent: Iterable[Unit]) -> None:
        self.restarts: list[list[str]] = []
        self.editing_terms: list[tuple[str, ...]] = []
        self._seen: Counter[str] = Counter()
        self._onsets: Counter[str] = Counter()
        for unit in labelled:
            self._study_repairs(unit)
        self.onset_rate = self._onsets.total() / max(self._seen.total(), 1)

        self.known: Counter[str] = Counter()
        self.doubles: Counter[str] = Counter()
        self.names: dict[str, list[list[str]]] = defaultdict(list)
        self.phrases: dict[str, list[list[str]]] = defaultdict(list)
        self.between: dict[tuple[str, str], list[str]] = defaultdict(list)
        self.openings: list[list[str]] = []
        for unit in fluent:
            self._study_fluent(unit)
        self.kinds = {word.lower(): kind for kind in CLOSED_KINDS for word in kind}
        self.vocabulary = [word for word in self.known if word.isalpha() and len(word) > 3]

    def onset_weight(self, word: str) -> float:
        """How likely a repair is to begin at this word, smoothed towards a low rate."""
        return (self._onsets[word] + 5 * self.onset_rate + 1e-3) / (self._seen[word] + 20)

    def doubles_fluently(self, word: str) -> bool:
        return self.doubles[word] > 0.002 * self.known[word] + 1

    def _study_repairs(self, unit: Unit) -> None:
        self._seen.update(bare(word.text) for word in unit if word.tag == FLUENT)
        for start, end in stretches([word.tag for word in unit]):
            if unit[start].tag != REPARANDUM or end == len(unit):
                continue
            self._onsets[bare(unit[end].text)] += 1
            abandoned = spoken(word for word in unit[start:end] if word.tag == REPARANDUM)
            if unit[start].repair == 0 and start == 0 and 1 < len(abandoned) < 7:
                self.restarts.append(abandoned)
            term = tuple(map(str.lower, spoken(w for w in unit[start:end] if w.tag == EDIT)))
            if len(term) < 5 and not _ANNOUNCE_NOTHING.issuperset(term):
                self.editing_terms.append(term)

    def _study_fluent(self, unit: Unit) -> None:
        words = [bare(word.text) for word in unit]
        self.known.update(words)
        self.doubles.update(word for word, after in pairwise(words) if word == after)
        padded = ["", *words, ""]
        for i, word in enumerate(words):
            if is_name(unit, i):
                if not is_name(unit, i - 1):
                    pair = i + 1 < len(unit) and unit[i].text.isalpha() and is_name(unit, i + 1)
                    name = spoken(unit[i : i + 1 + pair])
                    self.names[words[i - 1]].append(name)
            elif i and is_content(word):
                self.between[padded[i], padded[i + 2]].append(word)
            elif word in PREPOSITIONS and (end := phrase_end(unit, i)) > i:
                self.phrases[word].append([word, *spoken(unit[i + 1 : end])])
        # An opening that breaks off where it plainly cannot end.
        for n in range(2, min(6, len(words))):
            if words[n - 1] in ("to", "the", "a", "of", "if", "with") and unit[n].text.islower():
                self.openings.append(spoken(unit[:n]))
