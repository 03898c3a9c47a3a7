"""Word segmentation for Chinese: a CRF that tags each character with its place in a word."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import accumulate, pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Lock

import pycrfsuite

from spacy_disfl.parsing.brackets import Counts, total
from spacy_disfl.reranking.lists import Sentence

_FOLDS = 10
_LONGEST_WORD = 6
_NUMERAL = re.compile(r"[\d〇○零一二兩两三四五六七八九十百千萬万億亿幾几]")


class Segmenter:
    """Splits text into the words of the treebank that it learnt from."""

    def __init__(self, files: dict[str, bytes]) -> None:
        self.files = files  # CRFsuite reads from these bytes, and makes no copy.
        self._lexicon = frozenset(json.loads(files["words.json"]))
        self._tagger, self._lock = pycrfsuite.Tagger(), Lock()
        self._tagger.open_inmemory(files["model.crfsuite"])

    @classmethod
    def train(cls, sentences: Sequence[Sentence]) -> Segmenter:
        settings = {"c1": 0.05, "c2": 0.1, "max_iterations": 100}
        trainer = pycrfsuite.Trainer(params=settings, verbose=False)
        counts = Counter(word for words in sentences for word in words)
        # Each part sees only the other parts' words, or the CRF would never meet a new one.
        for start, end in pairwise(len(sentences) * i // _FOLDS for i in range(_FOLDS + 1)):
            part = sentences[start:end]
            lexicon = counts - Counter(word for words in part for word in words)
            for words in part:
                places = "".join("B" + "I" * (len(w) - 2) + "E" if w[1:] else "S" for w in words)
                trainer.append(_features("".join(words), lexicon), list(places))
        with TemporaryDirectory() as folder:
            trainer.train(str(path := Path(folder, "model")))
            model = path.read_bytes()
        return cls({"model.crfsuite": model, "words.json": json.dumps(sorted(counts)).encode()})

    def starts(self, text: str) -> set[int]:
        """The characters at which words begin."""
        features = _features(text, self._lexicon)
        with self._lock:
            places = self._tagger.tag(features)
        return {i for i, place in enumerate(places) if i == 0 or place in "BS"}

    def score(self, sentences: Iterable[Sentence]) -> Counts:
        """Of the words whose two ends are both right."""

        def count(words: Sentence) -> Counts:
            text = "".join(words)
            gold = set(pairwise(accumulate(map(len, words), initial=0)))
            guess = set(pairwise([*sorted(self.starts(text)), len(text)]))
            return Counts(len(gold & guess), len(gold), len(guess))

        return total(map(count, sentences))


def _kind(character: str) -> str:
    return "9" if _NUMERAL.match(character) else unicodedata.category(character)[-1]


def _features(text: str, lexicon: Collection[str]) -> list[list[str]]:
    # For each character, the longest known word that begins at it, holds it and ends at it.
    begins, holds, ends = ([0] * len(text) for _ in range(3))
    for length in range(2, _LONGEST_WORD + 1):
        for i in range(len(text) - length + 1):
            if text[i : i + length] in lexicon:
                begins[i] = ends[i + length - 1] = length
                holds[i + 1 : i + length - 1] = [length] * (length - 2)
    padded = f"^^{text}$$"
    kinds = "".join(map(_kind, padded))
    features = []
    for i, known in enumerate(zip(begins, holds, ends, strict=True)):
        a, b, c, d, e = tuple(padded[i : i + 5])
        features.append(
            [
                *(f"{n}{gram}" for n, gram in enumerate((a, b, c, d, e))),
                *(f"p{n}{gram}" for n, gram in enumerate((a + b, b + c, c + d, d + e, b + d))),
                *(f"w{n}{length}" for n, length in enumerate(known)),
                *(f"c{n}{length}{c}" for n, length in enumerate(known)),
                f"w{known}",
                f"k{kinds[i + 1 : i + 4]}",
                f"r{a == c:d}{b == c:d}{c == d:d}{c == e:d}",
            ]
        )
    return features
