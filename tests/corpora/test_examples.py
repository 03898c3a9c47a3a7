"""Docs, noise, views and the mixture that draws on them."""

from collections import Counter
from itertools import islice
from pathlib import Path
from random import Random

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

from spacy_disfl.corpora.docs import from_doc, join, to_doc
from spacy_disfl.corpora.markup import parse_markup
from spacy_disfl.corpora.mixture import UNLABELLED, Mixture, Source
from spacy_disfl.corpora.noise.paper import RepeatOrInsert
from spacy_disfl.corpora.noise.spoken import SpokenNoise
from spacy_disfl.corpora.views import VIEWS, mark_fragments, plain
from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import bare

QUICK = Path(__file__).parents[2] / "assets" / "quick"
MARKED = [parse_markup(line) for line in (QUICK / "train.txt").read_text().splitlines()[1:]]
FLUENT = [parse_markup(line) for line in (QUICK / "unlabelled.txt").read_text().splitlines()]
NOISES = {"paper": RepeatOrInsert(FLUENT), "spoken": SpokenNoise(MARKED, FLUENT)}
NLP = spacy.blank("en")


def fluent_words(words):
    return [bare(word.text) for word in words if word.tag == "O"]


@pytest.mark.parametrize(
    "marked",
    [
        '{F "Um,} [b-+but] why?"',
        "I [ don't, + don't ] know.",
        "fly [ to Boston + {F uh} {E I mean} to Denver ]",
        "[ I was, + I [ want + went ] ] home.",
        "[ We could + ] it is late.",
    ],
)
def test_words_survive_a_doc(marked):
    units = [parse_markup(marked), parse_markup("Uh-huh.")]
    assert from_doc(to_doc(NLP, units)) == units


@pytest.mark.parametrize("name", NOISES)
@given(unit=st.sampled_from(FLUENT), seed=st.integers())
def test_noise_only_adds_tagged_words(name, unit, seed):
    before = list(unit)
    assert fluent_words(NOISES[name](unit, Random(seed))) == fluent_words(unit)
    assert unit == before


def test_spoken_noise_makes_every_kind_of_repair():
    rng = Random(0)
    docs = [to_doc(NLP, [NOISES["spoken"](unit, rng)]) for unit in FLUENT * 20]
    kinds = {span.label_ for doc in docs for spans in doc.spans.values() for span in spans}
    assert kinds == {"FILLER", "REPARANDUM", "EDIT"} | {
        "repetition",
        "correction",
        "restart",
        "fragment",
    }


@pytest.mark.parametrize("repeats", [0, 1])
def test_paper_noise_can_be_all_repeats_or_all_insertions(repeats):
    noise, rng = RepeatOrInsert(FLUENT, repeats), Random(0)
    added = [word for unit in FLUENT for word in noise(unit, rng) if word.tag == "REPARANDUM"]
    assert {word.repair > 0 for word in added} == {bool(repeats)}


def test_paper_noise_adds_one_to_fifteen_words():
    rng = Random(0)
    added = {len(NOISES["paper"](unit, rng)) - len(unit) for unit in FLUENT * 50}
    assert min(added) == 1
    assert 10 < max(added) <= 15


@pytest.mark.parametrize("view", VIEWS)
@given(unit=st.sampled_from(MARKED), seed=st.integers())
def test_views_keep_the_fluent_words(view, unit, seed):
    assert fluent_words(VIEWS[view](unit, Random(seed))) == fluent_words(unit)


def test_plain_view_has_no_case_punctuation_or_fragments():
    assert join(plain(parse_markup("[ Th- + The ] end, -- I think."))) == "the end i think"


def test_only_fragments_that_are_replaced_get_marked():
    unit = mark_fragments(parse_markup("wh- pre- and post-war is wh-"))
    assert [word.tag for word in unit] == ["REPARANDUM", "O", "O", "O", "O", "O"]


@pytest.fixture
def corpora(tmp_path):
    DocBin(docs=[to_doc(NLP, MARKED)]).to_disk(tmp_path / "marked.spacy")
    DocBin(docs=[to_doc(NLP, FLUENT, labelled=False)]).to_disk(tmp_path / "text.spacy")
    return str(tmp_path / "marked.spacy"), str(tmp_path / "text.spacy")


def test_mixture_follows_the_weights_and_corrupts_unlabelled_text(corpora):
    sources = [Source(corpora[0], weight=3), Source(corpora[1], labelled=False, noise=1)]
    words = Counter()
    for example in islice(Mixture(sources, NOISES["paper"])(NLP), 300):
        unlabelled = UNLABELLED in example.reference.user_data
        words[unlabelled] += len(example.text.split())
        assert not example.predicted.spans
        assert example.reference.spans["disfluency"] or not unlabelled
    assert words[False] / words[True] == pytest.approx(3, rel=0.1)


def test_an_unlabelled_source_discards_spans(corpora):
    examples = islice(Mixture([Source(corpora[0], labelled=False)])(NLP), 50)
    tagged = {span.text for example in examples for span in example.reference.spans["disfluency"]}
    assert all(text.endswith("-") for text in tagged)


def test_unlabelled_docs_are_not_taken_for_fluent(corpora):
    with pytest.raises(DisflError, match="labelled = false"):
        next(Mixture([Source(corpora[1])])(NLP))


def test_spoken_noise_borrows_no_empty_word_from_lone_punctuation():
    marked = [parse_markup("[ It was -- a + ] we go [ now + {E no -- wait} today ]")]
    fluent = [parse_markup("Then - to the shop we all went on Monday")]
    noise, rng = SpokenNoise(marked, fluent), Random(0)
    assert all(word.text.strip(",") for _ in range(500) for word in noise(fluent[0], rng))
