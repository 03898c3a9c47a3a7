import math

import pytest

from spacy_disfl.errors import DisflError
from spacy_disfl.parsing.features import CharniakJohnson, CollinsKoo
from spacy_disfl.parsing.heads import CHINESE, ENGLISH, head_of, learn, table_for
from spacy_disfl.parsing.notation import from_brackets
from spacy_disfl.parsing.reranker import TreeReranker, quality
from spacy_disfl.parsing.trees import Tree
from spacy_disfl.reranking.lists import Candidate


def attachments(verb, preposition):
    """A prepositional phrase under the noun, and under the verb."""
    pp = f"(PP (IN {preposition}) (NP (NN rice)))"
    return [
        Candidate(from_brackets(f"(TOP (VP (VB {verb}) (NP (NP (NN fish)) {pp})))"), -0.6),
        Candidate(from_brackets(f"(TOP (VP (VB {verb}) (NP (NN fish)) {pp}))"), -0.8),
    ]


def names(templates, candidates):
    features, members = templates.describe(candidates, ENGLISH)
    return [sorted(name for part in parts for name in features[part]) for parts in members]


@pytest.mark.parametrize(
    ("rule", "children", "head"),
    [
        (ENGLISH["S"], "EDITED NP VP", 2),
        (ENGLISH["VP"], "BES RB VP", 0),
        (ENGLISH["NP"], "DT NN NNS", 2),
        (ENGLISH["NP"], "NP CC NP", 0),
        (CHINESE["CP"], "IP DEC", 1),
        ("L", "EDITED INTJ DT JJ", 2),
        ("R", "EDITED INTJ", 1),
    ],
)
def test_heads(rule, children, head):
    assert head_of(rule, children.split()) == head


def test_a_head_table_is_learnt_from_marks():
    table = learn([from_brackets("(TOP (S (NP (Na 國際) (Na* 機票)) (Dd 已) (VC* 發行)))")])
    assert table == {"S": "L VC", "NP": "R Na"}


def test_the_labels_choose_the_table():
    assert table_for([from_brackets("(TOP (IP (VP (VV 走))))")]) is CHINESE
    assert table_for([from_brackets("(TOP (S (VP (VB go))))")]) is ENGLISH


def test_the_papers_templates():
    low, high = names(CollinsKoo, attachments("eat", "with"))
    wanted = {
        "rule VP>VB,NP,PP",
        "bigram VP > NP PP",
        "grandparent-rule VP PP>IN,NP",
        "modifier TOP VP > VB PP False",
        "pp VP eat with rice",
    }
    assert wanted <= set(high) - set(low)
    assert "pp NP fish with rice" in low


@pytest.mark.parametrize("templates", [CollinsKoo, CharniakJohnson])
def test_sharing_a_subtree_changes_no_feature(templates):
    shared = from_brackets("(NP (PRP i))")
    trees = [
        Tree("TOP", (Tree("EDITED", (shared,)), shared)),
        Tree("TOP", (Tree("S", (shared, shared)),)),
    ]
    apart = ["(TOP (EDITED (NP (PRP i))) (NP (PRP i)))", "(TOP (S (NP (PRP i)) (NP (PRP i))))"]
    together = names(templates, [Candidate(tree, 0) for tree in trees])
    assert together == [names(templates, [Candidate(from_brackets(t), 0)] * 2)[0] for t in apart]
    assert "copy exact True" in set(together[0]) - set(together[1])


def test_quality_is_f1_times_the_gold_brackets():
    candidates = attachments("eat", "with")
    assert quality([candidates], [candidates[1].analysis]) == [[pytest.approx(4 * 8 / 9), 4]]


@pytest.mark.parametrize("method", ["rankboost", "maxent"])
@pytest.mark.parametrize("tuned", [False, True])
def test_it_learns_where_a_phrase_attaches_and_reloads(method, tuned):
    lists = [attachments(f"verb{n}", word) for n in range(20) for word in ("of", "with")]
    gold = [candidates[n % 2].analysis for n, candidates in enumerate(lists)]
    trained = TreeReranker.train(method, lists, gold, dev=(lists, gold) if tuned else None)
    new = [attachments("eat", "of"), attachments("eat", "with"), [Candidate(Tree("TOP"), 0.0)]]
    reranked = TreeReranker.load(trained.files()).rerank(new)
    assert reranked == trained.rerank(new)
    assert [row[0].analysis for row in reranked[:2]] == [new[0][0].analysis, new[1][1].analysis]
    assert [sum(math.exp(c.logprob) for c in row) for row in reranked] == pytest.approx([1] * 3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: TreeReranker.train("svm", [], []), "rankboost or maxent"),
        (lambda: TreeReranker.load({}), "reranker.json"),
        (lambda: learn([from_brackets("(TOP (NP (Na 書)))")]), "marks a head"),
    ],
)
def test_bad_input_is_explained(call, message):
    with pytest.raises(DisflError, match=message):
        call()
