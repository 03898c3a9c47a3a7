"""Mandarin and French corpora, and the measures for text without spaces."""

import json
import re
from collections import Counter
from random import Random

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.training import Example

from spacy_disfl.corpora.__main__ import main
from spacy_disfl.corpora.docs import from_doc, join, to_doc
from spacy_disfl.corpora.languages import LANGUAGES
from spacy_disfl.corpora.markup import format_markup, parse_markup
from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.corpora.sources import mandarin, ud
from spacy_disfl.corpora.views import VIEWS
from spacy_disfl.errors import DisflError
from spacy_disfl.pipeline.measures import words_lost
from spacy_disfl.pipeline.scorer import score_disfluency
from spacy_disfl.scheme import FLUENT, WRITTEN_WORD, bare


@pytest.fixture(scope="module")
def zh():
    return spacy.blank("zh")


def read(reader, text, **options):
    sides = reader({"file": text}, Counter(), **options)
    return [" / ".join(map(format_markup, side)) for side in sides]


def cs2w(text, labels):
    return json.dumps({"content": text, "disfluency_label": labels}) + "\n"


def conllu(*rows):
    fields = enumerate(map(str.split, rows), 1)
    table = (
        f"{i}\t{f}\t_\t{tag}\t_\t_\t{head}\t{rel}\t_\t_\n" for i, (f, tag, head, rel) in fields
    )
    return "".join(table) + "\n"


@pytest.mark.parametrize(
    ("text", "labels", "marked"),
    [
        ("我们我们走", "22000", "[ 我们+我们]走"),
        ("啊，我我我走", "102200", "{F 啊，}[我我+我]走"),
        ("就是嗯他走", "11100", "{D 就是}{F 嗯}他走"),
        ("你就是他走", "21100", "[ 你+]{E 就是}他走"),
        ("看NBA吧", "00000", "看NBA吧"),
        ("吃花生花生啊", "000220", "吃[花生+花生]啊"),
    ],
)
def test_cs2w(text, labels, marked):
    assert read(mandarin.read_cs2w, cs2w(text, labels), first_copies=True) == [marked]


def test_cs2w_is_scored_against_the_copy_that_its_annotators_chose():
    assert read(mandarin.read_cs2w, cs2w("吃花生花生啊", "000220")) == ["吃花生[花生+]啊"]


def test_stm_has_a_side_a_speaker_and_no_spaces_between_characters():
    text = ";; a comment\nm 0 A 0 1.5 <o,f0> 用 wi fi 吧\nm 0 B 1 2 好\nm 0 A 2 3 走 吧"
    assert read(mandarin.read_stm, text) == ["用wi fi吧 / 走吧", "好"]


@pytest.mark.parametrize(
    ("reader", "text"),
    [
        (mandarin.read_cs2w, "[1]"),
        (mandarin.read_cs2w, cs2w("我走", "03")),
        (mandarin.read_stm, "these are just five words"),
    ],
)
def test_other_files_are_refused(reader, text):
    with pytest.raises(DisflError, match="file, line 1"):
        read(reader, text)


def test_edited_talk_gives_its_repetitions_in_both_scripts():
    pytest.importorskip("opencc")
    text = "# 標題\n### 唐：\n開會。沒有重複。> \n我們看看。嗯，慢慢來。\n> 鼓掌鼓掌\n說說話。"
    reader = mandarin.simplified(mandarin.read_taiwan, but_one_in=3)
    assert read(reader, text) == ["开会。", "我们看看。", "說說話。"]


def test_sinica_trees_join_into_sentences():
    text = "#1:1.[0] NP(Head:Nab:書)#，(COMMA)\r\n#2:2.[0] S(x:NP(Head:N:我)|Head:V:看看)#。(STOP)"
    assert read(mandarin.read_sinica_text, text) == ["書，我看看。"]


@pytest.mark.parametrize(
    ("row", "is_filler"),
    [
        ("euh INTJ 2 discourse", True),
        ("Heum INTJ 2 discourse", True),
        ("ähm INTJ 2 discourse", True),
        ("呃 INTJ 2 discourse", True),
        ("e X 2 discourse:filler", True),
        ("eu AUX 2 aux", False),
        ("oui INTJ 2 discourse", False),
    ],
)
def test_treebank_fillers_in_any_language(row, is_filler):
    (marked,) = read(ud.read_conllu, conllu(row, "va VERB 0 root"))
    assert marked.startswith("{F") == is_filler


def test_training_leaves_out_the_sentences_of_dev_and_test(tmp_path, monkeypatch):
    parts = [part for part in LANGUAGES["zh"] if part.folder == "zh-cs2w"]
    monkeypatch.setitem(LANGUAGES, "zh", parts)
    (data := tmp_path / "zh-cs2w/data").mkdir(parents=True)
    val, test = cs2w("我我走", "200"), cs2w("你好", "00")
    train = val + cs2w("你，好。", "0000") + cs2w("他他来", "200") + cs2w("太短", "0")
    for name, text in (("val", val), ("test", test), ("train", train)):
        (data / f"{name}.jsonl").write_text(text)
    main(["zh"], data=tmp_path, output=tmp_path)
    names = "labelled-dev", "labelled-train", "fluent-train"
    texts = [doc.text for name in names for doc in read_docs(f"{tmp_path}/zh/{name}.spacy")]
    assert texts == ["我我走", "他他来", "他来"]


def test_every_language_writes_the_files_that_the_workflow_reads():
    assert len({frozenset(p.output[3:] for p in parts) for parts in LANGUAGES.values()}) == 1


def test_each_character_is_a_word_with_its_punctuation(zh):
    (unit,) = from_doc(to_doc(zh, [parse_markup("他说：「用New York的，好。」")]))
    assert [w.text for w in unit] == ["他", "说：", "「用", "New", "York", "的，", "好。」"]


@given(st.text(alphabet="我ア「「(」，a1_é- \n", max_size=12))
def test_written_words_cover_the_text_and_split_others_only_at_spaces(text):
    assert "".join(WRITTEN_WORD.findall(text)) == "".join(text.split())
    spaced = re.sub("[我ア]", "", text)
    assert WRITTEN_WORD.findall(spaced) == spaced.split()


def test_views_change_the_punctuation_of_chinese_and_nothing_else(zh):
    (unit,) = from_doc(to_doc(zh, [parse_markup("好，[我+我]走")]))
    shown = [VIEWS["repunctuated"](unit, Random(seed)) for seed in range(200)]
    assert {"好，我我走", "好我我走。", "好，我，我走。"} <= set(map(join, shown))
    assert {tuple((bare(w.text), w.tag == FLUENT) for w in words) for words in shown} == {
        (("好", True), ("我", False), ("我", True), ("走", True))
    }


def test_measures_count_characters(zh):
    gold = to_doc(zh, [parse_markup("{F 呃，}[我们+我们]用iPhone拍照看看。")])
    guess = to_doc(zh, [parse_markup("呃，[我们+我们]用iPhone拍照[看+看。]")])
    scores = score_disfluency([Example(guess, gold)])
    assert (scores["all_p"], scores["all_r"]) == pytest.approx((2 / 3, 2 / 3))
    assert words_lost([guess]) == pytest.approx(1e4 * 3 / 11)
