"""Whatever the model tags, these guards have the last word."""

import re

import pytest

from spacy_disfl.scheme import FILLER, REPARANDUM, Disfluency, Mark
from spacy_disfl.text.content import vet
from spacy_disfl.text.layout import scan


def unmarked(marked):
    return re.sub(r"\{[FRED] |\}", "", marked)


@pytest.mark.parametrize(
    "marked",
    [
        "It is 5 {F mm} long.",
        "It is 5 {F um} thick.",
        "She is in the {F ER}.",
        "SHE IS IN THE {F ER}.",
        "He studied at {F UM} for years.",
        "To {F err} is human.",
        "{F Err} on the safe side.",
        "{F Uh} huh.",
        "{F Uh} {D oh}.",
        "{F Um} hum, yes.",
        "{F Uh-huh}.",
        "{D Mm-hmm}.",
        "{D Hmm}, maybe.",
        "{R Uh-}uh.",
        "{F Uh-uh}, never.",
        "{R Uh-huh}, uh-huh.",
        'He said "{F um}" twice.',
        "He said ‘{D like}’ twice.",
        "Avoid the word {F um} on stage.",
        "You say {F um} a lot.",
        "I {R re-}read it.",
        "Is it a {R one-}, two- or three-pin plug?",
        "They study {R short-} and long-term memory.",
        "It is a {R win-}win.",
        "It was {R so-}so.",
        "The code is {R 4} 4 {R 9} 9.",
        "The code is {R 4 9} 4 9.",
        "Call {R five five} five one two.",
        "Dial nine {R one} one.",
        "It is {R A} A R O N.",
        "Go to {R w w} w dot org.",
        "In {R twenty} twenty we moved.",
        "She {R had} had enough.",
        "It was {R very}, very good.",
        "Write to {R ann@a.org}, {E sorry}, bob@a.org.",
        "Run `{R echo} echo {F um}` now.",
        "Take {R three}, {F mm}, four.",
        "It rose even more {R than}",
        "ANN: I wonder if {R that's} --\nBOB: It is.",
    ],
)
def test_content_stays(clean, marked):
    assert clean(marked, level="all") == unmarked(marked)


@pytest.mark.parametrize(
    ("marked", "fluent"),
    [
        ("Take 5, {F um}, pills.", "Take 5 pills."),
        ("Room 12\t{F Um}, hello.", "Room 12\tHello."),
        ("The cook, who came late, {F uh}, burned it.", "The cook, who came late, burned it."),
        ("{F UM}, WE LEFT.", "WE LEFT."),
        ("{F Err}, {F ummm}, we left.", "We left."),
        ("{F Uh}, oh well.", "Oh well."),
        ("{F Um}, {F hmm}, {F uh}, maybe.", "Hmm, maybe."),
        ("Meet at {R 3}, {E no}, 4.", "Meet at 4."),
        ("Meet at {R 3}, {F uh}, 4.", "Meet at 4."),
        ("It is 4 4 {R 9}, {E sorry}, 8.", "It is 4 4 8."),
        ("It is {R one} one of the best.", "It is one of the best."),
        ("It is {R one one} one of the best.", "It is one of the best."),
        ("About {R two} two hundred.", "About two hundred."),
        ("{R I I} I saw {R a} a dog.", "I saw a dog."),
        ("{R s s} so we left", "so we left"),
        ("{R We-}we {R re-}really left.", "We really left."),
        ("I {R had}, had a dog.", "I had a dog."),
        ("On {R Monday}, {E hmm, no}, Tuesday.", "On Tuesday."),
        ("Open {R a.txt}, {F um}, {E no}, b.txt.", "Open a.txt, no, b.txt."),
    ],
)
def test_lookalikes_go(clean, marked, fluent):
    assert clean(marked) == fluent


def test_a_repair_never_reaches_into_another_turn():
    text = "Ann: we, um\nBob: we left"
    repair = Disfluency((Mark(5, 7, REPARANDUM), Mark(9, 11, FILLER), Mark(17, 19, REPARANDUM)))
    assert vet(text, scan(text), [repair]) == [Disfluency((Mark(9, 11, FILLER),))]


@pytest.mark.parametrize(
    "marked",
    [
        "{F Er} kommt {F um} acht.",
        "{F Um} momento, por favor.",
        "Quero {F um}.",
        "{F Er} is een probleem.",
        "Tom {F er} her.",
        "{F Er} I sultne?",
        "{R Yavaş} yavaş yürüdü.",
        "{R Nous} nous levons tôt.",
        "我们{R 看}看吧。",
        "I think that is what he wrote. Ich bitte {F um} Hilfe. What does it mean?",
        "Ich habe ihn gestern im Büro gefragt, aber nichts erfahren. Was will {F er}?",
    ],
)
def test_other_languages_stay(clean, marked):
    assert clean(marked, language="en") == unmarked(marked) != clean(marked)


@pytest.mark.parametrize(
    "marked",
    [
        "{F Um}.",
        "{F Um}, yes.",
        "{F uh} okay",
        "{F Uh}, Rodriguez.",
        "{F Um}, Giovanni.",
        "{F Er}, no.",
        "{F Uh}, {F um}, {F er}... I forgot.",
        "{F Um}, 42.",
        "{F Um}, paracetamol.",
        "so {F um}",
        "{R i} i need {F um} ten metres of {F er} copper cable",
        "Ich bitte sehr höflich darum.\n{F Um}, what does it mean?",
    ],
)
def test_short_and_raw_english_is_cleaned(clean, marked):
    assert clean(marked, language="en") == clean(marked) != unmarked(marked)


@pytest.mark.parametrize(("language", "stays"), [("fr", False), ("de", True), ("xx", False)])
def test_the_guard_follows_the_language_of_the_model(clean, language, stays):
    marked = "Je pense que {R nous} nous partons demain matin."
    assert (clean(marked, language=language) == unmarked(marked)) is stays


def test_a_model_for_another_language_may_spell_its_fillers_otherwise(clean):
    french = "Je voudrais {F euh} une baguette et deux croissants."
    assert clean(french, "fr") == "Je voudrais une baguette et deux croissants."
    assert clean("I would like {F euh} a loaf.", "en") == "I would like euh a loaf."
