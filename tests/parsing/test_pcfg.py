"""The latent PCFG, on treebanks small enough to reason about."""

import json
import math
from collections import Counter
from dataclasses import replace
from itertools import pairwise, product

import numpy as np
import pytest

pytest.importorskip("numba")

from spacy_disfl.errors import DisflError
from spacy_disfl.parsing import pcfg
from spacy_disfl.parsing.limits import MAX_WORDS
from spacy_disfl.parsing.notation import from_brackets
from spacy_disfl.parsing.pcfg import sweeps
from spacy_disfl.parsing.pcfg.backbone import START
from spacy_disfl.parsing.pcfg.chart import coarse_grammar, likely_edges, prune
from spacy_disfl.parsing.pcfg.training import Trainer
from spacy_disfl.parsing.trees import ROOT, Tree


def attachment(subject, verb, noun, preposition):
    """`with` goes with the verb and `of` with the noun: only a split of IN can tell them apart."""
    thing = f"(NP (DT the) (JJ old) (NNS {noun}))"
    phrase = f"(PP (IN {preposition}) (NP (NN wood)))"
    rest = f"{thing} {phrase}" if preposition == "with" else f"(NP {thing} {phrase})"
    return from_brackets(f"(TOP (S (NP (PRP {subject})) (VP (VBD {verb}) {rest})))")


VERBS, NOUNS = ["fixed", "filled", "mended"], ["boats", "carts", "doors"]
TREES = [attachment(*words) for words in product(["we", "you"], VERBS, NOUNS, ["with", "of"])]
ODD_TREES = [
    from_brackets("(TOP (S (VP (VB go))))"),
    from_brackets("(TOP (INTJ (UH uh)) (EDITED (NP (PRP we))) (S (VP (VB go))))"),
    from_brackets("(TOP (UH yeah))"),
]
# With so few words, each must speak for itself.
SMALL = {"grammars": 2, "splits": 2, "split_passes": 30, "word_prior": 0}


@pytest.fixture(scope="module")
def parser():
    return pcfg.train(TREES + ODD_TREES, **SMALL)


def best(parser, trees):
    return [found[0].analysis for found in parser.nbest([tree.words for tree in trees], 1)]


def test_subcategories_learn_what_the_plain_grammar_cannot(parser):
    assert best(parser, TREES) == TREES
    assert best(pcfg.train(TREES, **SMALL | {"splits": 0}), TREES) != TREES


@pytest.mark.parametrize("tree", ODD_TREES)
def test_unary_chains_and_wide_roots_come_back_whole(parser, tree):
    assert best(parser, [tree]) == [tree]


def test_em_never_lowers_the_likelihood():
    unsmoothed = pcfg.Settings(rule_smoothing=0, word_smoothing=0, word_prior=0)
    trainer = Trainer(Counter(TREES + ODD_TREES * 2), unsmoothed)
    grammar, rng, gains = trainer.plain, np.random.default_rng(0), []
    for _ in range(2):
        grammar, likelihoods = grammar.split(rng), []
        for _ in range(25):
            grammar, likelihood = trainer.step(grammar)
            likelihoods.append(likelihood)
        gains += [after - before for before, after in pairwise(likelihoods)]
        grammar = trainer.merge(grammar)
    assert min(gains) > -1e-4  # Weights are rounded to 32 bits.
    assert sum(gains) > 10
    assert np.allclose(grammar.unsplit().rule_counts, trainer.plain.rule_counts)


def derivations(grammar, weights, emissions, rows, i, j, symbol, upper):
    """Every derivation of a node by brute force: its tuple of edges, and its inside scores."""
    rules = grammar.backbone.rules
    if not upper and j == i + 1 and rows[i, symbol] >= 0:
        row = rows[i, symbol]
        yield (len(rules) + row,), emissions[row, : grammar.sizes[symbol]]

    def under(*node):
        return derivations(grammar, weights, emissions, rows, *node)

    for index, (rule, block) in enumerate(zip(rules, weights, strict=True)):
        if rule.parent != symbol or (rule.right < 0) != upper:
            continue
        if rule.left < 0:
            yield from (((index, *e), block[:, 0, 0] * x) for e, x in under(i, j, symbol, False))
        elif upper:
            tails = under(i, j, rule.left, symbol == START)
            yield from (((index, *e), block[:, :, 0] @ x) for e, x in tails)
        for m in range(i + 1, j) if not upper else ():
            sides = under(i, m, rule.left, True), under(m, j, rule.right, True)
            yield from (((index, *e, *f), block @ y @ x) for (e, x), (f, y) in product(*sides))


def test_the_chart_s_posteriors_equal_brute_force():
    trees = ["(A (x a) (B (y b) (x a)))", "(B (A (x a) (x b) (y b)) (A (y a)))", "(A (B (x b)))"]
    trainer = Trainer({from_brackets(f"(TOP {tree})"): 1 for tree in trees * 2}, pcfg.Settings())
    grammar = trainer.fit(trainer.plain.split(np.random.default_rng(0)), 3)
    readings, rows = trainer.lexicon.look_up(list("abba"))
    plain, emissions = (trainer.lexicon.emitter(g)(readings) for g in (trainer.plain, grammar))
    coarse = coarse_grammar(grammar.backbone, trainer.plain.weights(0.0))
    edges = likely_edges(*coarse, rows, plain, 0.0)
    edges, _ = prune(edges, np.ones(len(edges)), 0.0, len(rows))
    weights = grammar.weights(0.1)
    found = sweeps.posteriors(edges, grammar.blocks, weights, emissions)

    blocks = list(replace(grammar, rule_counts=weights).each_rule())
    every = list(derivations(grammar, blocks, emissions, rows, 0, 4, START, True))
    expected = np.zeros(len(blocks) + len(emissions))
    for rules, score in every:
        np.add.at(expected, list(rules), score[0] / sum(x[0] for _, x in every))
    assert len(every) > 5
    assert np.allclose(np.bincount(edges[:, 3], found, len(expected)), expected)


def test_the_trees_differ_and_their_probabilities_add_up_to_one(parser):
    (found,) = parser.nbest([TREES[0].words], 100_000)
    logprobs = [logprob for _, logprob in found]
    assert len({tree for tree, _ in found}) == len(found) > 1
    assert logprobs == sorted(logprobs, reverse=True)
    assert sum(map(math.exp, logprobs)) == pytest.approx(1)


@pytest.mark.parametrize(
    ("nouns", "verbs", "new"),
    [
        ("boats carts doors walls", "fixed filled mended used", ["zebras", "zoomed"]),
        ("桌子 椅子 房子 鞋子", "打開 打破 打掃 打敗", ["杯子", "打倒"]),
    ],
)
def test_a_new_word_is_tagged_by_its_spelling(nouns, verbs, new):
    leaves = [Tree("N", word=w) for w in nouns.split()] + [Tree("V", word=w) for w in verbs.split()]
    parser = pcfg.train([Tree(ROOT, (leaf,)) for leaf in leaves], **SMALL)
    lists = parser.nbest([[word] for word in new], 1)
    assert [found[0].analysis.children[0].label for found in lists] == ["N", "V"]


@pytest.mark.parametrize("words", [[], ["the", "the"], ["🙂"], ["wood", "of"] * MAX_WORDS])
def test_any_sentence_gets_a_tree(parser, words):
    ((tree, logprob),) = parser.nbest([words], 1)[0]
    assert tree.label == ROOT and logprob <= 0
    assert [word for child in tree.children for word in child.words] == words


def test_continuing_keeps_the_subcategories_and_takes_in_new_rules(parser):
    new = from_brackets("(TOP (SQ (MD can) (NP (PRP we)) (VP (VB swim))))")
    continued = pcfg.train([new, *TREES], start=parser, start_passes=1)
    assert best(continued, [new, *TREES]) == [new, *TREES]
    assert continued.settings.grammars == SMALL["grammars"]


@pytest.mark.parametrize("weights", [[3, 1], [1, 3]])
def test_the_heavier_tree_wins(weights):
    trees = [from_brackets(f"(TOP ({label} (UH so)))") for label in ("INTJ", "ADVP")]
    ((first, _),) = pcfg.train(trees, weights=weights, **SMALL).nbest([["so"]], 2)
    assert first.analysis == trees[weights.index(3)]


def test_it_saves_and_loads_the_same(parser):
    sentences = [TREES[0].words, ["we", "painted", "the", "old", "sheds"]]
    loaded = pcfg.load(parser.files())
    assert loaded.nbest(sentences, 50) == parser.nbest(sentences, 50)
    assert loaded.files() == parser.files() == pcfg.train(TREES + ODD_TREES, **SMALL).files()


@pytest.mark.parametrize("name", ["pcfg.json", "grammar-1.npz"])
def test_damaged_files_are_refused(parser, name):
    files = parser.files()
    for damaged in ({**files, name: files[name][:99]}, {n: files[n] for n in files if n != name}):
        with pytest.raises(DisflError, match="damaged"):
            pcfg.load(damaged)


def test_files_of_two_parsers_are_refused(parser):
    header = json.loads(parser.files()["pcfg.json"])
    header["entries"].pop()
    with pytest.raises(DisflError, match="does not fit"):
        pcfg.load(parser.files() | {"pcfg.json": json.dumps(header).encode()})


@pytest.mark.parametrize(
    ("trees", "settings", "message"),
    [
        ([], {}, "at least one tree"),
        (TREES[0].children, {}, "under TOP"),
        (TREES, {"split": 2}, "no setting 'split'"),
        (TREES, {"splits": 2.5}, "whole number from 0"),
        (TREES, {"weights": [1]}, "for each of the 36 trees"),
    ],
)
def test_bad_input_is_named(trees, settings, message):
    with pytest.raises(DisflError, match=message):
        pcfg.train(trees, **settings)
