"""A tree for every sentence: those that are too long to parse whole, and those with no parse."""

from collections.abc import Callable, Sequence
from itertools import islice, pairwise

from spacy_disfl.errors import DisflError
from spacy_disfl.parsing.trees import ROOT, Tree
from spacy_disfl.reranking.lists import Candidate, Sentence

Lists = list[list[Candidate[Tree]]]

MAX_WORDS = 80
UNKNOWN_TAG = "X"
# A flat tree is a guess, and must never look like a confident parse.
_FLAT_LOGPROB_A_WORD = -10.0


def nbest_within_limit(
    parse: Callable[[Sequence[Sentence], int], Lists],
    sentences: Sequence[Sentence],
    k: int,
    max_words: int = MAX_WORDS,
) -> Lists:
    """From one to `k` trees for each sentence, of any length.

    `parse` sees from 1 to `max_words` words at a time, and may find no tree for them. A longer
    sentence is cut into equal pieces, whose phrases stand side by side under one root.
    """
    if k < 1:
        raise DisflError(f"Cannot give the {k} best trees: ask for at least 1.")
    cut = [_pieces(words, max_words) for words in sentences]
    pieces = [piece for sentence in cut for piece in sentence]
    parsed = zip(pieces, parse(pieces, k) if pieces else [], strict=True)
    lists = (candidates or [_flat(piece)] for piece, candidates in parsed)
    return [_joined(list(islice(lists, len(sentence))), k) for sentence in cut]


def _pieces(words: Sentence, max_words: int) -> list[Sentence]:
    if not words:
        return []
    count = -(-len(words) // max_words)
    return [words[a:b] for a, b in pairwise(len(words) * i // count for i in range(count + 1))]


def _flat(words: Sentence) -> Candidate[Tree]:
    leaves = tuple(Tree(UNKNOWN_TAG, word=word) for word in words)
    return Candidate(Tree(ROOT, leaves), _FLAT_LOGPROB_A_WORD * len(words))


def _joined(lists: Lists, k: int) -> list[Candidate[Tree]]:
    """The `k` best ways to take one tree from each list."""
    if len(lists) == 1:
        return lists[0]
    joined = [Candidate(Tree(ROOT), 0.0)]
    for candidates in lists:
        pairs = [
            (head.logprob + tail.logprob, head.analysis, tail.analysis)
            for rank, head in enumerate(joined, 1)
            for tail in candidates[: k // rank]  # any later pair has k better ones
        ]
        pairs.sort(key=lambda pair: -pair[0])
        joined = [Candidate(Tree(ROOT, a.children + b.children), lp) for lp, a, b in pairs[:k]]
    return joined
