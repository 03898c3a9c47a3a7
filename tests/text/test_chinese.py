"""The rules of the fluent text without spaces, and with full-width punctuation."""

import re
from itertools import cycle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_disfl.scheme import FLUENT, TAGS, group
from spacy_disfl.text.content import vet
from spacy_disfl.text.edits import OffsetMap, apply, mend
from spacy_disfl.text.layout import scan
from spacy_disfl.text.removals import Policy, select
from spacy_disfl.text.words import find_words


@pytest.mark.parametrize(
    ("marked", "fluent"),
    [
        ("他说：「{F 呃}，不行。」", "他说：「不行。」"),
        ("他说“{F 呃}我不去”就走了", "他说“我不去”就走了"),
        ('他说"{F 呃}，不行，{F 呃}"就走了', '他说"不行"就走了'),
        ("这个（{F 呃}）不行", "这个不行"),
        ("苹果、{F 呃}、香蕉、橘子", "苹果、香蕉、橘子"),
        ("好，{F 呃}；走", "好；走"),
        ("大势所趋{D 嘛}，要统一", "大势所趋，要统一"),
        ("被{R 挑}，挑出来", "被挑出来"),
        ("我买了iPhone，{F 呃}，他没买", "我买了iPhone，他没买"),
        ("我——{F 呃}——想想", "我想想"),
        ("{R 我}……我想想", "我想想"),
        ("{F 嗯}～好的", "好的"),
        ("很好，{D 是吧}？", "很好。"),
        ("你去不去，{D 啊}？", "你去不去？"),
        ("我用 {F um} 这个", "我用这个"),
        ("我用 {R iPad}，{E 不对}，电脑拍照", "我用电脑拍照"),
        ("我用 iPhone {F 呃} 拍照", "我用 iPhone 拍照"),
        ("我用{F 呃} New York 的", "我用 New York 的"),
        ("我用iPhone{F 呃}iPad", "我用iPhone iPad"),
        ("{F 呃} 我们 {F 呃} 走 {F 呃}", "我们 走"),
        ("张三：{F 呃}，好。\n李四：{R 我}我去。", "张三：好。\n李四：我去。"),
        ("看https://a.org/x{F 呃}就知道了", "看https://a.org/x就知道了"),
        ("{R 一一}一个人", "一个人"),
    ],
)
def test_mending(clean, marked, fluent):
    assert clean(marked, "zh", level="all") == fluent


@pytest.mark.parametrize(
    "marked",
    [
        "{F 嗯}。",
        "你去吗？{F 嗯嗯}。那走吧。",
        "{F 嗯哼}，对",
        "他说「{F 呃}」两次。",
        "他总说“{D 那个}”这个词。",
        "一九{R 九}九年",
        "电话是八{R 八}八八六",
        "{R 私}私は学生です。",
        "{R the} the cat sat on the mat",
    ],
)
def test_content_and_other_languages_stay(clean, tagged, marked):
    assert clean(marked, "zh", level="all") == tagged(marked)[0]


def test_keep_and_remove_need_no_spaces(clean):
    assert clean("{R 看}看那个书", "zh", keep=["看看"], remove=["那个"]) == "看看书"


PAIRS = ["{}", "{}", "{}", "「{}」", "“{}”", "‘{}’", "（{}）", "《{}》"]
_phrase = st.builds(
    str.format,
    st.sampled_from(PAIRS),
    st.lists(st.sampled_from(["呃", "我", "我们", "看看", "好"]), min_size=1, max_size=4).map(
        "".join
    ),
)
_sentence = st.builds(
    lambda first, rest, stop: first + "".join(map("".join, rest)) + stop,
    _phrase,
    st.lists(st.tuples(st.sampled_from([*"，，，、；", "", "——", "……"]), _phrase), max_size=3),
    st.sampled_from("。？！"),
)


@settings(max_examples=300, derandomize=True)
@given(
    st.lists(_sentence, min_size=1, max_size=3).map("".join),
    st.lists(st.sampled_from([FLUENT, *TAGS]), min_size=1, max_size=12),
)
def test_random_tags_leave_tidy_text_that_maps_back(text, guessed):
    layout, tags = scan(text), cycle(guessed)
    words = find_words(text)
    found = group(text, words, [next(tags) for _ in words], [None] * len(words))
    removals = select(text, layout, vet(text, layout, found, language="zh"), Policy("all"))
    edits = mend(text, layout, removals)
    result, offsets = apply(text, edits), OffsetMap(edits)

    marks = result.replace("……", "…").replace("——", "—")
    assert not re.search(
        r"(?:^|[，、；。？！…—「“‘（《])[，、；。？！…—]|[，、；][」”’）》]|\s", marks
    )
    for opening, _, _, closing in PAIRS[3:]:
        assert result.count(opening) == result.count(closing) and opening + closing not in result
    assert result == "" or result.rstrip("」”’）》")[-1] in "。？！"
    kept = [i for i, _ in words if not any(mark.start <= i < mark.end for mark in removals)]
    assert [offsets.to_original(*word)[0] for word in find_words(result)] == kept
