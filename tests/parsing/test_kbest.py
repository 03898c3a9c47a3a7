"""The k-best search, against listing every tree."""

import math
from itertools import product

import numpy as np
import pytest

pytest.importorskip("numba")

from spacy_disfl.errors import DisflError
from spacy_disfl.parsing.kbest import NONE, Forest, best_trees
from spacy_disfl.parsing.limits import nbest_within_limit
from spacy_disfl.parsing.trees import ROOT, Tree
from spacy_disfl.reranking.lists import Candidate

LABELS = ["A", "B"]
CHAINS = [("A",), ("B",), (ROOT,)]


def random_grammar(seed):
    """Scores of A and B over each pair of labels, and over each of four words. Some are -inf."""
    rng = np.random.default_rng(seed)
    rules, tags = rng.normal(size=(2, 2, 2)), rng.normal(size=(2, 4))
    rules[rng.random(rules.shape) < 0.3] = -np.inf
    return rules, tags


def forest_of(n, rules, tags):
    first, edges, nodes = [0] * (n + 1), [], {}
    for width in range(1, n + 1):
        for i, a in product(range(n - width + 1), range(2)):
            j = i + width
            if width == 1:
                edges.append((i, NONE, tags[a, i], a))
            for m, b, c in product(range(i + 1, j), range(2), range(2)):
                edges.append((nodes[i, m, b], nodes[m, j, c], rules[a, b, c], a))
            nodes[i, j, a] = len(first) - 1
            first.append(len(edges))
    edges += [(nodes[0, n, a], NONE, 0.0, 2) for a in range(2)]
    left, right, score, chain = zip(*edges, strict=True)
    first, left, right, chain = map(np.int32, ([*first, len(edges)], left, right, chain))
    return Forest(first, left, right, np.array(score), chain)


def every_tree(words, i, j, a, rules, tags):
    if j == i + 1:
        yield Tree(LABELS[a], word=words[i]), tags[a, i]
    for m, b, c in product(range(i + 1, j), range(2), range(2)):
        sides = every_tree(words, i, m, b, rules, tags), every_tree(words, m, j, c, rules, tags)
        for (left, x), (right, y) in product(*sides):
            if rules[a, b, c] > -np.inf:
                yield Tree(LABELS[a], (left, right)), rules[a, b, c] + x + y


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("n", "k"), [(1, 5), (3, 1), (4, 50), (4, 1000)])
def test_k_best_equals_brute_force(seed, n, k):
    words, grammar = list("wxyz"[:n]), random_grammar(seed)
    scores = {
        Tree(ROOT, (tree,)): score
        for a in range(2)
        for tree, score in every_tree(words, 0, n, a, *grammar)
    }
    total = math.log(sum(map(math.exp, scores.values())))
    found = best_trees(forest_of(n, *grammar), words, CHAINS, k)
    expected = sorted(scores.values(), reverse=True)[:k]
    assert [logprob + total for _, logprob in found] == pytest.approx(expected)
    assert [scores[tree] for tree, _ in found] == pytest.approx(expected)
    assert len({tree for tree, _ in found}) == len(found)


def test_a_forest_without_a_derivation_has_no_trees():
    forest = forest_of(3, np.full((2, 2, 2), -np.inf), np.zeros((2, 4)))
    assert best_trees(forest, list("xyz"), CHAINS, 5) == []


def two_flat_trees(sentences, k):
    return [
        [
            Candidate(Tree(ROOT, tuple(Tree(tag, word=word) for word in words)), logprob)
            for tag, logprob in [("A", -1.0), ("B", -1.0 - len(words))][:k]
        ]
        for words in sentences
    ]


def test_a_long_sentence_is_parsed_in_pieces():
    (found,) = nbest_within_limit(two_flat_trees, [list("vwxyz")], 3, max_words=3)
    tags = ["".join(leaf.label for leaf in tree.leaves()) for tree, _ in found]
    assert tags == ["AAAAA", "BBAAA", "AABBB"]
    assert [logprob for _, logprob in found] == [-2, -4, -5]
    assert found[0].analysis.words == list("vwxyz")


def test_unparsable_and_empty_sentences_get_a_tree():
    lists = nbest_within_limit(lambda pieces, k: [[] for _ in pieces], [["so", "uh"], []], 5)
    assert [[len(tree.children) for tree, _ in found] for found in lists] == [[2], [0]]


def test_no_trees_cannot_be_asked_for():
    with pytest.raises(DisflError, match="at least 1"):
        nbest_within_limit(two_flat_trees, [["so"]], 0)
