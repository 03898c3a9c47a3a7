import pickle

import pytest

from spacy_disfl.errors import DisflError
from spacy_disfl.text.removals import Policy, select

MARKED = "{D Well}, {F um}, go {R left}, {F uh}, {E sorry}, right. It is, {E I mean}, near."


@pytest.mark.parametrize(
    ("settings", "fluent"),
    [
        ({"level": "none"}, "Well, um, go left, uh, sorry, right. It is, I mean, near."),
        ({"level": "fillers"}, "Well, go left, sorry, right. It is, I mean, near."),
        ({}, "Well, go right. It is, I mean, near."),
        ({"level": "all"}, "Go right. It is near."),
        ({"keep": ["UM"]}, "Well, um, go right. It is, I mean, near."),
        ({"keep": ["sorry"]}, "Well, go left, uh, sorry, right. It is, I mean, near."),
        ({"level": "all", "keep": ["mean"]}, "Go right. It is, I mean, near."),
        ({"remove": ["i mean", "well"]}, "Go right. It is near."),
        ({"remove": ["well"], "keep": ["well"]}, "Well, go right. It is, I mean, near."),
        ({"remove": ["right it", "ear"]}, "Well, go right. It is, I mean, near."),
        (
            {"level": "fillers", "remove": ["sorry"]},
            "Well, go left, sorry, right. It is, I mean, near.",
        ),
    ],
)
def test_settings(clean, settings, fluent):
    assert clean(MARKED, **settings) == fluent


@pytest.mark.parametrize(
    ("text", "phrase"),
    [
        ("Sort: See sort.com or `sort` [sort of].", "sort"),
        ("I re-read it.", "read"),
        ("Das ist also wirklich nicht mein Problem.", "also"),
    ],
)
def test_remove_spares_markup_compounds_and_other_languages(clean, text, phrase):
    assert clean(text, "en", remove=[phrase]) == text


def test_a_removed_phrase_keeps_the_tag_that_the_model_gave_it(tagged):
    text, layout, found = tagged("It’s, {E I mean}, basically {F um} fine")
    marks = select(text, layout, found, Policy(remove=["it's", "I mean", "basically um"]))
    assert [(text[mark.start : mark.end], mark.tag) for mark in marks] == [
        ("It’s", "DISCOURSE"),
        ("I mean", "EDIT"),
        ("basically", "DISCOURSE"),
        ("um", "FILLER"),
    ]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"level": "most"}, "choose one of none, fillers"),
        ({"keep": "um"}, r"`keep` takes a list such as \['um'\]"),
        ({"remove": None}, "`remove` takes a list"),
        ({"remove": ["..."]}, "a word or a phrase"),
        ({"keep": [3]}, "a word or a phrase"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(DisflError, match=message):
        Policy(**settings)


def test_a_policy_reaches_worker_processes():
    policy = Policy("all", keep=["um"], remove=["sort of"])
    assert {pickle.loads(pickle.dumps(policy))} == {policy}
