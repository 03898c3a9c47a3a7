"""The component and its commands, with parsers trained on toy treebanks."""

import json
import pickle
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest
import spacy
from spacy.cli.evaluate import evaluate
from spacy.tokens import Doc, DocBin

from spacy_disfl.errors import DisflError
from spacy_disfl.parsing.brackets import bracket_counts, edited_counts, total
from spacy_disfl.parsing.corpora import sentences_of
from spacy_disfl.parsing.docs import tree_of, write_trees
from spacy_disfl.parsing.model import import_extra
from spacy_disfl.parsing.notation import from_brackets, read_brackets
from spacy_disfl.parsing.treebanks import read_penn, spoken
from spacy_disfl.workflow.parser import main as train
from tests.cli.conftest import command  # noqa: F401

QUICK = Path(__file__).parents[2] / "assets" / "quick"
SMALL = json.dumps({"splits": 1, "grammars": 1})
MANDARIN = """
(TOP (S (NP (Nh 我們)) (VK 喜歡) (NP (Na 音樂) (Caa 、) (Na 電影))))
(TOP (S (NP (Na 老師)) (Df 很) (VK 喜歡) (NP (Nh 他們))))
(TOP (S (NP (Nh 他們)) (VC 看) (NP (Na 電影))))
"""


def toy(name):
    return list(read_penn({name: (QUICK / f"trees-{name}.txt").read_text("utf-8")}, Counter()))


def trained(folder, trees, **options):
    write_trees(trees, folder / "train.spacy", Counter())
    train(folder / "train.spacy", folder / "parser", settings=SMALL, **options)
    return folder / "parser"


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("en"), toy("train"), rerank=True, folds=2)


@pytest.fixture(scope="module")
def nlp(saved):
    return spacy.load(saved)


@pytest.fixture(scope="module")
def mandarin(tmp_path_factory):
    trees = list(read_brackets(MANDARIN)) * 4
    return spacy.load(trained(tmp_path_factory.mktemp("zh"), trees, lang="zh"))


def strings(doc):
    return [sent._.parse_string for sent in doc.sents]


def test_what_the_parser_does_not_see_is_attached_afterwards(nlp):
    assert strings(nlp("Ann: I like th- (the) garden.")) == [
        "(TOP (CODE Ann:) (S (NP (PRP I)) (VP (VBP like) (XX th-) (PU -LRB-) "
        "(NP (DT the) (PU -RRB-) (NN garden)))) (PU .))"
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Uh-huh. I don’t know!", ["uh-huh", "i do n’t know"]),
        ('He said "go." "Where?" Dr. Lee... left', ["he said go", "where", "dr. lee left"]),
        ("A: we have\nB: a dog", ["we have", "a dog"]),
        ("I 'm here . . . so . ' Yes '", ["i 'm here", "so", "yes"]),
        ("wh-what is it's- that", ["what is that"]),
    ],
)
def test_words_and_sentences(nlp, text, expected):
    trees = [spoken(from_brackets(string)) for string in strings(nlp(text))]
    assert [" ".join(tree.words) for tree in trees] == expected


@pytest.mark.parametrize("text", ["", " \n", "?!", "th-", "\n😀 qwzx", "we like it and " * 60])
def test_every_token_is_in_a_tree(nlp, text):
    doc = nlp(text)
    written = [word for sent in doc.sents if sent._.parse_string for word in tree_of(sent).words]
    assert "".join(written) == "".join(text.split())


def test_given_sentences_are_kept(nlp):
    words, starts = ["yeah", ".", "yeah", "we", "left"], [True, False, False, True, False]
    doc = nlp(Doc(nlp.vocab, words=words, sent_starts=starts))
    assert [tree_of(sent).words for sent in doc.sents] == [words[:3], words[3:]]


def test_the_nbest_list_begins_with_the_sentences_tree(nlp):
    *_, sent = nlp("Yeah. Well, I saw a dog with a ticket.").sents
    trees, scores = zip(*nlp.get_pipe("speech_parser").nbest(sent, 5), strict=True)
    assert trees[0] == tree_of(sent) and len(set(trees)) == len(trees) > 1
    assert list(scores) == sorted(scores, reverse=True)


def test_mandarin_is_segmented_and_cut_at_commas(mandarin):
    doc = mandarin("老師喜歡電影、音樂，他們看iPad。")
    expected = [["老師", "喜歡", "電影", "、", "音樂", "，"], ["他們", "看", "iPad", "。"]]
    assert [tree_of(sent).words for sent in doc.sents] == expected
    assert "(Caa 、)" in strings(doc)[0]
    assert strings(pickle.loads(pickle.dumps(mandarin))(doc.text)) == strings(doc)
    assert tree_of(mandarin("我 們 看")[:]).words == ["我", "們", "看"]


def test_raw_text_becomes_sentences_to_learn_from():
    found = sentences_of("Um, I don't. Th- OK\n\nyes", "en", toy("train"))
    assert list(found) == [["um", "i", "do", "n't"], ["ok"], ["yes"]]


def test_it_survives_bytes_docbins_and_workers(nlp):
    texts = ["Uh, we we need a car. Yeah.", "They left."]
    expected = [strings(nlp(text)) for text in texts]
    copy = spacy.blank("en")
    copy.add_pipe("speech_parser")
    docs = list(copy.from_bytes(nlp.to_bytes()).pipe(texts, n_process=2, batch_size=1))
    stored = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(copy.vocab)
    assert [strings(doc) for doc in stored] == expected


def test_spacy_evaluate_gives_the_parsers_own_score(nlp, saved, tmp_path):
    gold = [*toy("dev"), from_brackets("(TOP (FRAG (EDITED (X a) (X b)) (UH uh-huh)))")]
    write_trees(gold, tmp_path / "dev.spacy", Counter())
    scores = evaluate(str(saved), tmp_path / "dev.spacy", spans_key="brackets")
    lists = nlp.get_pipe("speech_parser").trained.nbest([tree.words for tree in gold], 1)
    guesses = [candidates[0].analysis for candidates in lists]
    assert (
        0.5
        < scores["spans_brackets_f"]
        == total(map(bracket_counts, gold, guesses, strict=True)).f1
        < 1
    )
    assert scores["edited_word_f"] == total(map(edited_counts, gold, guesses, strict=True)).f1


def test_errors_give_the_remedy(saved, tmp_path, monkeypatch):
    untrained = spacy.blank("en")
    with pytest.raises(DisflError, match="no trees"):
        _ = untrained("hello")[:]._.parse_string
    untrained.add_pipe("speech_parser")
    with pytest.raises(DisflError, match="untrained"):
        untrained("hello")
    file = shutil.copytree(saved, tmp_path / "copy") / "speech_parser" / "model"
    data = file.read_bytes()
    file.write_bytes(data[:-9] + bytes([data[-9] ^ 1]) + data[-8:])
    with pytest.raises(DisflError, match="damaged"):
        spacy.load(tmp_path / "copy")
    file.write_bytes(data.replace(b'"format": 1', b'"format": 9', 1))
    with pytest.raises(DisflError, match="Upgrade"):
        spacy.load(tmp_path / "copy")
    monkeypatch.delitem(sys.modules, "spacy_disfl.parsing.segmenter", raising=False)
    monkeypatch.setitem(sys.modules, "pycrfsuite", None)
    with pytest.raises(DisflError, match=r"spacy-disfl\[parsing\]"):
        import_extra("segmenter")


def test_the_commands(command, nlp, saved):  # noqa: F811
    text = "We left. Yeah.\n\nUh, I like it\n"
    assert command("parse", "--model", saved, stdin=text).out.splitlines() == strings(nlp(text))
    lines = command("parse", "--lines", "--model", saved, stdin=text).out.splitlines()
    assert [line.count("(TOP") for line in lines] == [1, 0, 1]
    lists = command("parse", "--nbest", 2, "--model", saved, stdin="I saw it with a cat").out
    assert [line.count("\t(TOP") for line in lists.splitlines()] == [1, 1, 0]
    converted = command("convert", "penn", QUICK / "trees-dev.txt", "-o", "dev.spacy")
    assert converted.out.startswith("dev.spacy: 10 docs")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--model", "fast"], "no parser is bundled"),
        (["missing.txt", "--model", "x"], "Cannot read missing.txt"),
        (["a.txt", "-o", "a.txt", "--model", "x"], "is an input"),
    ],
)
def test_parse_refuses(command, arguments, cause):  # noqa: F811
    result = command("parse", *arguments, stdin="hello")
    assert result.status == 1 and cause in result.err and not result.out
