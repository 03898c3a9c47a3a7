"""N-best analyses, what rerankers see of them, and a reranker inside the component."""

import math
from itertools import product

import numpy as np
import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from murmurhash import hash_unicode

from spacy_disfl.errors import DisflError
from spacy_disfl.pipeline import copies
from spacy_disfl.pipeline.nbest import Beliefs, Tagging, nbest, sentence_lists, taggings
from spacy_disfl.pipeline.ngrams import LanguageModel
from spacy_disfl.pipeline.reranker import TagReranker
from spacy_disfl.reranking.linear import Reranker
from spacy_disfl.reranking.lists import Candidate
from spacy_disfl.scheme import TAGS

TEXT = [line.split() for line in ("we fly to denver", "we fly to boston", "they go to denver")]
LANGUAGE_MODEL = LanguageModel.learn(TEXT)
DOUBTFUL = "she said that that was fine"


@pytest.fixture(scope="module")
def fast():
    nlp = spacy.blank("en")
    nlp.add_pipe("disfluency", config={"model": {"name": "fast"}})
    return nlp


@pytest.fixture
def tagger(fast):
    yield fast.get_pipe("disfluency")
    fast.get_pipe("disfluency").reranker = None


def reranker(**weights):
    keys = np.array([hash_unicode(name) for name in weights], np.int32)
    model = Reranker(1.0, keys, np.array(list(weights.values()), np.float32), {})
    return TagReranker("maxent", LANGUAGE_MODEL, model)


@given(st.lists(st.floats(-8, 8), max_size=6), st.integers(1, 70))
def test_the_list_equals_brute_force(odds, k):
    def logprob(abandoned):
        return -sum(math.log1p(math.exp(-o if a else o)) for o, a in zip(odds, abandoned))  # noqa: B905

    found = taggings("w" * len(odds), Beliefs(odds, ["O"] * len(odds), [1] * len(odds)), k)
    wanted = sorted(map(logprob, product((False, True), repeat=len(odds))), reverse=True)[:k]
    assert [candidate.logprob for candidate in found] == pytest.approx(wanted, abs=1e-9)
    assert len({analysis.tags for analysis, _ in found}) == len(found)
    for analysis, value in found:
        assert logprob([tag == "REPARANDUM" for tag in analysis.tags]) == pytest.approx(value)


def test_a_marker_is_an_editing_term_only_after_a_reparandum():
    first, second = taggings("ab", Beliefs([1.0, -9.0], ["O", "DISCOURSE"], [1, 1]), 2)
    assert first.analysis.tags == ("REPARANDUM", "EDIT")
    assert second.analysis.tags == ("O", "DISCOURSE")


def test_users_get_docs_whose_probabilities_sum_to_one(fast):
    analyses = nbest(fast, "Um, I I agree.", k=100)
    assert len(analyses) == 2**4
    assert analyses[0].analysis._.fluent_text == "I agree."
    assert sum(math.exp(logprob) for _, logprob in analyses) == pytest.approx(1)


@pytest.mark.parametrize("text", ["", " ...\n"])
def test_text_without_words_has_one_analysis(fast, text):
    ((doc, logprob),) = nbest(fast, text)
    assert (doc._.fluent_text, logprob) == (text, 0)


def test_no_analyses_cannot_be_asked_for(fast):
    with pytest.raises(DisflError, match="at least one"):
        nbest(fast, "yes", k=0)


def test_a_sentence_keeps_its_words_where_the_tagger_reads_others(fast):
    words = ("'cause", "https://example.com", "b-but", "?", "i", "i", "agree")
    (best, *_), (empty,) = sentence_lists(fast, [words, ()], 5)
    assert best.analysis.words == words
    assert best.analysis.tags[1::2] == ("O", "O", "O")
    assert best.analysis.tags[4] == "REPARANDUM"
    assert empty.analysis.tags == ()


@pytest.mark.parametrize("context", [[], ["we", "fly"], ["go", "to"], ["never", "seen"]])
def test_the_language_model_is_a_distribution(context):
    words = sorted({word for sentence in TEXT for word in sentence})
    *known, unseen, end = LANGUAGE_MODEL.logprobs(
        [*([*context, word] for word in [*words, "zebra"]), context]
    )
    chances = np.exp([row[len(context)] for row in (*known, end)])
    unseen_words = 100_000 - len(chances)
    assert chances.sum() + unseen_words * math.exp(unseen[len(context)]) == pytest.approx(1, 1e-4)


def test_the_language_model_prefers_the_cleaned_sentence():
    model = LanguageModel.from_bytes(LANGUAGE_MODEL.to_bytes())
    sentences = ["they fly to denver", "they fly fly denver"]
    clean, spoken = map(sum, model.logprobs([line.split() for line in sentences]))
    assert clean > spoken + 2


def test_features_describe_the_copy_and_what_is_left():
    words = tuple("we fly to boston uh to denver".split())
    initials = {tag[0]: tag for tag in TAGS}
    candidates = [
        Candidate(Tagging(words, tuple(initials[c] for c in tags), (None,) * 7), -1.0)
        for tags in ("OORRFOO", "OOOOFOO")
    ]
    features, members = copies.describe(LANGUAGE_MODEL, candidates)
    repaired, whole = ({name for part in row for name in features[part]} for row in members)
    wanted = {"kind correction 2", "copied 1 1", "distance 0 2", "meeting fly to"}
    assert wanted <= repaired - whole
    assert "echo 2 to" in whole - repaired


def test_a_reranker_without_weights_changes_nothing(fast, tagger):
    text = f"um {DOUBTFUL} and we we left"
    before = fast(text)
    tagger.reranker = reranker()
    after = fast(text)
    assert after._.fluent_text == before._.fluent_text
    scores = [[token._.disfluency_score for token in doc] for doc in (before, after)]
    assert scores[1] == pytest.approx(scores[0], abs=0.01)


@pytest.mark.parametrize(("weight", "wanted"), [(12, "she said that was fine"), (-12, DOUBTFUL)])
def test_a_reranker_decides_every_doubtful_place(fast, tagger, weight, wanted):
    tagger.reranker = reranker(**{"abandoned that repetition": weight})
    between = " and then we all went home to have dinner with the rest of the family and "
    texts = ["", DOUBTFUL, between.join([DOUBTFUL] * 12)]
    cleaned = [doc._.fluent_text for doc in fast.pipe(texts)]
    assert cleaned == ["", wanted, between.join([wanted] * 12)]


def test_a_reranker_is_saved_with_its_pipeline(fast, tagger, tmp_path):
    tagger.reranker = reranker(repair=-30)
    fast.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("disfluency").reranker.to_bytes() == (
        tagger.reranker.to_bytes()
    )
    (saved := tmp_path / "disfluency/reranker").write_bytes(saved.read_bytes()[:-9])
    with pytest.raises(DisflError, match="damaged"):
        spacy.load(tmp_path)
    tagger.reranker = None
    fast.to_disk(tmp_path)
    assert spacy.load(tmp_path).get_pipe("disfluency").reranker is None
