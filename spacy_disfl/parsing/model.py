"""All that a pipeline needs to parse raw text: a parser, its reranker, and its idea of a word."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from spacy_disfl.errors import DisflError
from spacy_disfl.parsing.trees import Tree
from spacy_disfl.parsing.words import HAN, is_spoken
from spacy_disfl.reranking.lists import Analyser, Candidate, Sentence

if TYPE_CHECKING:
    from spacy_disfl.parsing.reranker import TreeReranker
    from spacy_disfl.parsing.segmenter import Segmenter
    from spacy_disfl.reranking.views import Learner

# As in the paper, RankBoost follows the unlexicalised parser.
RERANKERS: dict[str, Learner] = {"pcfg": "rankboost", "spans": "maxent"}
PARSERS = tuple(RERANKERS)
RERANKED = 50  # how many of the parser's trees a reranker chooses from
_SETTINGS = "settings.json"
_EXTRA = ("numba", "scipy", "pycrfsuite")
# Punctuation that is rarer than this in a treebank is an annotator's slip or an oddity.
_MIN_MARK_SHARE = 0.001


def import_extra(name: str) -> ModuleType:
    """A module of this package that needs the `parsing` extra."""
    try:
        return import_module(f"{__package__}.{name}")
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in _EXTRA:
            raise
        raise DisflError(
            f"Parsing needs {error.name}. Run: pip install 'spacy-disfl[parsing]'"
        ) from None


def parser_module(kind: str) -> ModuleType:
    if kind not in PARSERS:
        raise DisflError(f"Unknown parser {kind!r}. Choose from: {', '.join(PARSERS)}.")
    return import_extra(kind)


def learn_words(treebank: Sequence[Tree]) -> tuple[Segmenter | None, list[str]]:
    """A segmenter if the treebank is Chinese, and the punctuation that it counts as words."""
    sentences = [tree.words for tree in treebank]
    is_chinese = 2 * sum(any(map(HAN.search, words)) for words in sentences) > len(sentences)
    counts = Counter(word for words in sentences for word in words)
    least = _MIN_MARK_SHARE * counts.total()
    marks = sorted(word for word, n in counts.items() if n >= least and not is_spoken(word))
    return import_extra("segmenter").Segmenter.train(sentences) if is_chinese else None, marks


@dataclass(frozen=True)
class ParsingModel:
    kind: str  # one of PARSERS
    parser: Analyser[Tree]
    reranker: TreeReranker | None = None
    segmenter: Segmenter | None = None
    marks: Sequence[str] = ()
    voter: Analyser[Tree] | None = None  # a parser of the other kind, for the reranker to consult

    @classmethod
    def build(
        cls,
        kind: str,
        parser: Analyser[Tree],
        reranker: TreeReranker | None,
        treebank: Sequence[Tree],
        voter: Analyser[Tree] | None = None,
    ) -> ParsingModel:
        return cls(kind, parser, reranker, *learn_words(treebank), voter)

    def nbest(self, sentences: Sequence[Sentence], k: int) -> list[list[Candidate[Tree]]]:
        if k < 1 or not self.reranker:  # The parser refuses a `k` below 1.
            return self.parser.nbest(sentences, k)
        votes = self.voter.nbest(sentences, RERANKED) if self.voter else None
        lists = self.reranker.rerank(self.parser.nbest(sentences, max(k, RERANKED)), votes)
        return [candidates[:k] for candidates in lists]

    def files(self) -> dict[str, bytes]:
        parts = {
            "parser": self.parser.files(),
            "reranker": self.reranker.files() if self.reranker else {},
            "segmenter": self.segmenter.files if self.segmenter else {},
            "voter": self.voter.files() if self.voter else {},
        }
        settings = json.dumps({"kind": self.kind, "marks": self.marks}).encode()
        named = {f"{part}/{name}": data for part in parts for name, data in parts[part].items()}
        return {_SETTINGS: settings, **named}

    @classmethod
    def load(cls, files: dict[str, bytes]) -> ParsingModel:
        def part(prefix: str) -> dict[str, bytes]:
            return {n.removeprefix(prefix): files[n] for n in files if n.startswith(prefix)}

        settings = json.loads(files[_SETTINGS])
        reranker, segmenter, voter = part("reranker/"), part("segmenter/"), part("voter/")
        other_kind = next(kind for kind in PARSERS if kind != settings["kind"])
        return cls(
            settings["kind"],
            parser_module(settings["kind"]).load(part("parser/")),
            import_extra("reranker").TreeReranker.load(reranker) if reranker else None,
            import_extra("segmenter").Segmenter(segmenter) if segmenter else None,
            settings["marks"],
            parser_module(other_kind).load(voter) if voter else None,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """For `n_process`: CRFsuite's tagger cannot be sent to a worker."""
        return self.load, (self.files(),)
