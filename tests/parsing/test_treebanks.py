"""Brackets, treebank readers, scores and Docs."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_disfl.errors import DisflError
from spacy_disfl.parsing.brackets import Counts, bracket_counts, edited_counts, phrases, total
from spacy_disfl.parsing.docs import read_trees, to_doc, tree_of, write_trees
from spacy_disfl.parsing.notation import from_brackets, to_brackets
from spacy_disfl.parsing.treebanks import read_penn, read_sinica, read_switchboard
from spacy_disfl.parsing.trees import ROOT, Tree


@st.composite
def phrase_over(draw, words):
    if len(words) == 1 and draw(st.booleans()):
        return Tree("NN", (), words[0])
    cuts = sorted(draw(st.sets(st.integers(1, len(words)), max_size=3)) | {len(words)})
    parts = [words[a:b] for a, b in zip([0, *cuts], cuts, strict=False)]
    if len(parts) == 1 and not draw(st.booleans()):
        children = [Tree("NN", (), word) for word in words]
    else:
        children = [draw(phrase_over(part)) for part in parts]
    return Tree(draw(st.sampled_from(["NP", "VP", "S"])), tuple(children))


def trees_over(words):
    return phrase_over(words).map(lambda phrase: Tree(ROOT, (phrase,)))


def read(reader, text, **options):
    return [to_brackets(tree) for tree in reader({"bank": text}, Counter(), **options)]


@given(trees_over(["f(x)", "<a>", ")", "#", "書"]))
def test_brackets_and_docs_lose_nothing(tree):
    assert from_brackets(to_brackets(tree)) == tree
    assert tree_of(to_doc(Vocab(), tree)[:]) == tree


def test_a_docbin_keeps_unary_chains_in_order(tmp_path):
    trees = [from_brackets("(TOP (S (VP (S (VB go)))) (NP (NP (NN x))))")]
    write_trees(trees, tmp_path / "trees.spacy", Counter())
    assert read_trees(tmp_path / "trees.spacy") == trees


@given(trees_over(list("abcdef")), trees_over(list("abcdef")))
def test_counts_agree_with_an_independent_evalb(gold, guess):
    parser, scorer = (pytest.importorskip(f"PYEVALB.{name}") for name in ("parser", "scorer"))
    both = [parser.create_from_bracket_string(to_brackets(tree)) for tree in (gold, guess)]
    theirs, ours = scorer.Scorer().score_trees(*both), bracket_counts(gold, guess)
    # Unlike the C program, PYEVALB counts the root, and matches a repeated bracket only once.
    shared = Counter(phrases(gold)) & Counter(phrases(guess))
    assert ours.matched - (shared.total() - len(shared)) == theirs.matched_brackets - 1
    assert (ours.gold, ours.guessed) == (theirs.gold_brackets - 1, theirs.test_brackets - 1)


def test_a_worked_score():
    gold = from_brackets(
        "(TOP (S (EDITED (NP (NP (X i))) (X go)) (NP (X i)) (VP (X go) (PRT (X on)))))"
    )
    guess = from_brackets(
        "(TOP (S (EDITED (NP (NP (Y i)))) (VP (Y go) (NP (Y i))) (VP (Y go) (ADVP (Y on)))))"
    )
    assert bracket_counts(gold, guess) == Counts(matched=6, gold=7, guessed=8)
    assert bracket_counts(gold, guess).f1 == pytest.approx(0.8)
    assert edited_counts(gold, guess) == Counts(matched=1, gold=2, guessed=1)
    assert total([]).f1 == 0


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (
            "*x* Copyright (C) 1995 *x*\r\n( (CODE (SYM SpeakerA1) (. .) ))\r\n"
            "( (S\r\n  (NP-SBJ-1 (PRP I) )\r\n  (VP (^VBP Go) (NP (-NONE- *-1) )) (. .) ))",
            "(TOP (S (NP (PRP i)) (VP (VBP go))))",
        ),
        (
            "<S ID=1>\n( (IP-HLN (NP-PN-SBJ (NR 上海))\n (VP (VV 开发)) (PU 。)) )\n</S>\n",
            "(TOP (IP (NP (NR 上海)) (VP (VV 开发))))",
        ),
        (
            "\ufeff(ROOT (S (EDITED (RM (-DFL- \\[)) (X (DT th-))) (ADVP|PRT=2 (RB up))))",
            "(TOP (S (ADVP (RB up))))",
        ),
        ("(UH Yes)", "(TOP (UH yes))"),
    ],
)
def test_penn(written, expected):
    assert read(read_penn, written) == [expected]


def test_sinica():
    line = (
        "#1:1.[7] S(agent:NP(Head:Nhaa:我)|Head:VC2[+NEG]:看不見|goal:NP(Head:Nab:書))#。(PERIOD)"
    )
    assert read(read_sinica, line) == ["(TOP (S (NP (Nh 我)) (VC 看不見) (NP (Na 書))))"]
    marked = "(TOP (S (NP (Nh* 我)) (VC* 看不見) (NP (Na* 書))))"
    assert read(read_sinica, line, heads=True) == [marked]


def test_switchboard_gives_a_tree_once_however_many_rows_it_spans():
    rows = "trees,ptb_treenumbers\n(NP (NN a)),1\n(UH b),2\n,\n(NP (NN a))|||(UH b),1|||3\n"
    assert read(read_switchboard, rows) == ["(TOP (NP (NN a)))", "(TOP (UH b))", "(TOP (UH b))"]


@pytest.mark.parametrize(
    ("reader", "text", "cause"),
    [
        (read_penn, "(UH a)\n(S (NN b)\n(UH c)", "line 2: a bracket never closes"),
        (read_penn, "(UH a))", r"'\)' is out of place"),
        (read_penn, "plain words", "'plain' is out of place"),
        (read_penn, "(S (NP ))", "holds no word"),
        (read_penn, "(S " * 9000, "nest over"),
        (read_sinica, "(UH a)", "line 1 is not a Sinica tree"),
        (read_sinica, "#1 NP(Head:Na:書))#", "line 1 is not a Sinica tree"),
        (read_switchboard, "caller,text\nA,hello", "not SwDA's csv"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else None,
)
def test_errors_name_the_file_and_the_cause(reader, text, cause):
    with pytest.raises(DisflError, match=f"^bank.*{cause}"):
        read(reader, text)
