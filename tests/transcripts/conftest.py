"""A stand-in for the model, so that tests of files do not depend on what it predicts."""

import pytest
import spacy
from spacy.language import Language

from spacy_disfl.pipeline.extensions import annotate, group_passages
from spacy_disfl.pipeline.speech import read_speech
from spacy_disfl.scheme import DISCOURSE, FILLER, FLUENT, REPARANDUM
from spacy_disfl.text.removals import Policy
from spacy_disfl.transcripts import parse

WORDS = {"um": FILLER, "uh": FILLER, "like": DISCOURSE, "oops": REPARANDUM}


class Rules:
    """Tags `WORDS`, fragments, and a word that is said again at once."""

    def __init__(self, level="repairs", keep=(), remove=(), spans_key="disfluency"):
        self.policy, self.spans_key = Policy(level, keep, remove), spans_key

    def __call__(self, doc):
        speech, tags = read_speech(doc), []
        for bounds in speech.words:
            words = [speech.text[start:end].lower() for start, end in bounds]
            for word, following in zip(words, [*words[1:], None], strict=True):
                is_abandoned = word == following or word.endswith("-")
                tags.append(WORDS.get(word, REPARANDUM if is_abandoned else FLUENT))
        found = group_passages(speech, tags, [1] * len(tags))
        annotate(speech, found, self.policy, spans_key=self.spans_key)
        return doc


@Language.factory("rules", default_config={"settings": {}})
def make_rules(nlp, name, settings):
    return Rules(**settings)


@pytest.fixture(scope="session")
def rules():
    """Makes a pipeline with the given settings. All share a tokeniser, which is slow to build."""
    tokenizer = spacy.blank("en").tokenizer

    def make(**settings):
        nlp = Language(tokenizer.vocab, create_tokenizer=lambda _: tokenizer)
        nlp.add_pipe("rules", config={"settings": settings})
        return nlp

    return make


@pytest.fixture(scope="session")
def nlp(rules):
    return rules()


@pytest.fixture(scope="session")
def clean(nlp):
    def clean(source, format, to=None, retime=None, **options):
        return parse(source, format, **options).tag(nlp).render(to, retime=retime)

    return clean
