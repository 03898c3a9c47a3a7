import json
import math
import pickle
from itertools import pairwise, product

import numpy as np
import pytest

from spacy_disfl.errors import DisflError
from spacy_disfl.nn.spans import span_index, spans_of
from spacy_disfl.parsing import spans, spans_grammar
from spacy_disfl.parsing.brackets import phrases
from spacy_disfl.parsing.notation import from_brackets
from spacy_disfl.parsing.trees import ROOT, Tree

TREES = [
    from_brackets(f"(TOP {text})")
    for text in (
        "(S (NP (PRP i)) (VP (VBD saw) (NP (DT the) (NN cat))))",
        "(S (NP (DT the) (JJ old) (NN dog)) (VP (VBD slept)))",
        "(S (EDITED (NP (PRP i))) (NP (PRP i)) (VP (VBD slept)))",
        "(UH oh) (S (VP (VB look)))",
        "(UH oh)",
    )
]
SENTENCES = [tree.words for tree in TREES]
TINY = {"width": 32, "layers": 1, "epochs": 150, "dropout": 0.0, "word_dropout": 0.0}


@pytest.fixture(scope="module")
def parser():
    return spans.train(TREES, **TINY)


def best(parser, sentences):
    return [candidates[0].analysis for candidates in parser.nbest(sentences, 1)]


def every_tree(parser, words):
    """Each tree with its score, found by trying every way to cut every span into children."""
    tags, odds = next(parser.model.predict([words]))
    grammar = parser.grammar
    most = spans_grammar.PHRASES_A_WORD * len(words) + spans_grammar.MORE_PHRASES
    least = np.sort(odds[:, 1:], axis=None)[-most:][0]

    def runs(start, end, fewest):
        for cuts in product((False, True), repeat=end - start - 1):
            edges = [start, *(i for i, cut in enumerate(cuts, start + 1) if cut), end]
            if len(edges) > fewest:
                for parts in product(*(subtrees(a, b) for a, b in pairwise(edges))):
                    yield tuple(tree for tree, _ in parts), sum(score for _, score in parts)

    def subtrees(start, end):
        is_word = end - start == 1
        leaf = Tree(grammar.tags[tags[start]], word=words[start])
        for children, inside in [((leaf,), 0.0)] if is_word else runs(start, end, 2):
            for chain, score in zip(grammar.chains, odds[span_index(start, end)], strict=True):
                trees = children
                for label in chain:
                    trees = (Tree(label, trees),)
                if score >= least if chain else is_word:
                    yield trees[0], inside + float(score)

    def by_grammar(tree):
        moves = [tuple(map(grammar.symbols.get, move)) for move in spans_grammar.moves_of(tree)]
        bonus = spans_grammar.PHRASE_BONUS * len(phrases(tree))
        return bonus + sum(float(grammar.moves[move]) for move in moves)

    trees = ((Tree(ROOT, children), score) for children, score in runs(0, len(words), 1))
    return {tree: score + by_grammar(tree) for tree, score in trees}


def test_overfits_saves_and_reloads(parser):
    assert best(parser, SENTENCES) == TREES
    lists = parser.nbest(SENTENCES, 5)
    assert spans.load(parser.files()).nbest(SENTENCES, 5) == lists
    assert pickle.loads(pickle.dumps(parser)).nbest(SENTENCES, 5) == lists


@pytest.mark.parametrize(
    ("sentence", "phrases_a_word"),
    [("oh", 99), ("the cat", 99), ("cat saw zebras", 7), ("i saw the old dog", 4)],
)
def test_k_best_equals_brute_force(parser, monkeypatch, sentence, phrases_a_word):
    monkeypatch.setattr(spans_grammar, "PHRASES_A_WORD", phrases_a_word)
    monkeypatch.setattr(spans_grammar, "MORE_PHRASES", 0)
    scores = every_tree(parser, sentence.split())
    total = np.logaddexp.reduce(list(scores.values()))
    [everything] = parser.nbest([sentence.split()], len(scores) + 10)
    assert len(everything) == len(scores)
    assert dict(everything) == pytest.approx(
        {tree: s - total for tree, s in scores.items()}, abs=1e-5
    )
    assert sum(math.exp(logprob) for _, logprob in everything) == pytest.approx(1)
    [fifty] = parser.nbest([sentence.split()], 50)
    wanted = sorted(scores.values(), reverse=True)[:50]
    assert [logprob + total for _, logprob in fifty] == pytest.approx(wanted, abs=1e-5)


def test_spans_are_numbered_in_order():
    assert [span_index(*span) for span in spans_of(6).T] == list(range(21))


def test_scores_do_not_depend_on_batch_mates(parser):
    for words, (_, odds) in zip(SENTENCES, parser.model.predict(SENTENCES), strict=True):
        np.testing.assert_allclose(next(parser.model.predict([words]))[1], odds, atol=1e-3)


@pytest.mark.parametrize(
    "words",
    [[], ["喵", "", "a b", "("], ["the", "cat"] * 40, ["oh"] * (2 * spans.MAX_WORDS + 1)],
    ids=["empty", "odd words", "longest", "too long"],
)
def test_any_sentence_gets_a_tree(parser, words):
    [tree] = best(parser, [words])
    assert tree.label == ROOT
    assert [leaf.word for child in tree.children for leaf in child.leaves()] == words


def test_continues_with_new_labels_and_leaves_its_start_alone(parser):
    before = parser.nbest(SENTENCES, 3)
    new = from_brackets("(TOP (PP (IN at) (NP (DT the) (NN dog))))")
    further = spans.train([*TREES, new], start=parser, **TINY, further_epochs=300, learn_rate=0.01)
    assert best(further, [*SENTENCES, new.words]) == [*TREES, new]
    assert parser.nbest(SENTENCES, 3) == before


def test_repeats_weight_a_tree():
    one, other = (from_brackets(f"(TOP ({label} (NN cat)))") for label in ("NP", "FRAG"))
    parser = spans.train([one, *[other] * 3], **TINY)
    assert [tree for tree, _ in parser.nbest([["cat"]], 2)[0]] == [other, one]
    _, [[_, one_odds, other_odds]] = next(parser.model.predict([["cat"]]))
    assert math.exp(other_odds - one_odds) == pytest.approx(3, rel=0.2)


def test_the_next_child_has_probabilities_that_sum_to_one(parser):
    totals = np.exp(parser.grammar.moves / spans_grammar.WEIGHT).sum(-1)
    np.testing.assert_allclose(totals, 1, rtol=1e-5)


def test_learns_from_trees_with_no_phrase():
    tree = from_brackets("(TOP (UH oh) (UH well))")
    assert best(spans.train([tree], **TINY | {"epochs": 1}), [tree.words]) == [tree]


@pytest.mark.parametrize(
    ("trees", "settings", "message"),
    [
        ([], {}, "No tree"),
        (TREES, {"epochs": 0}, "epochs is 0"),
        (TREES, {"dropout": 1}, "dropout is 1"),
        (TREES, {"width": 50}, "multiple of 32"),
        (TREES, {"epoch": 3}, "no setting 'epoch'"),
    ],
)
def test_refuses_bad_training(trees, settings, message):
    with pytest.raises(DisflError, match=message):
        spans.train(trees, **settings)


@pytest.mark.parametrize("name", ["grammar.json", "pieces.json", "spans.safetensors"])
@pytest.mark.parametrize(
    "data", [b"", json.dumps({"tags": [], "chains": [[]], "moves": []}).encode()]
)
def test_refuses_damaged_files(parser, name, data):
    with pytest.raises(DisflError, match="damaged"):
        spans.load(parser.files() | {name: data})
