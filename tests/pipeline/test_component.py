"""The component with the bundled model."""

import json
import pickle
import socket

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from spacy_disfl.errors import DisflError

TEXTS = {
    "Um, book a flight to Boston, I mean, to Denver.": "Book a flight to Denver.",
    "Um, I I think so.": "I think so.",
    "we we could uh try the the other door": "we could try the other door",
    "B-b-but th- the shop is shut.": "But the shop is shut.",
    "She had had a very, very long day.": "She had had a very, very long day.",
    "Er kommt um acht nach Hause.": "Er kommt um acht nach Hause.",
    "ANN: It is the\nBOB: the blue one.": "ANN: It is the\nBOB: the blue one.",
    "": "",
    " \n ?! ": " \n ?! ",
}


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("disfluency", config=config)
    return nlp


def results(docs):
    return [
        (doc._.fluent_text, [(t._.disfluency, t._.disfluency_score) for t in doc]) for doc in docs
    ]


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


@pytest.fixture(scope="module")
def saved(nlp, tmp_path_factory):
    nlp.to_disk(path := tmp_path_factory.mktemp("saved"))
    return path


@pytest.mark.parametrize(("text", "fluent"), TEXTS.items())
def test_fluent_text(nlp, text, fluent):
    assert nlp(text)._.fluent_text == fluent


@pytest.mark.parametrize(
    ("config", "fluent"),
    [
        ({"level": "none"}, "Um, it was, you know, the the best day."),
        ({"level": "fillers"}, "It was, you know, the the best day."),
        ({"level": "all"}, "It was the best day."),
        ({"keep": ["um"], "remove": ["best"]}, "Um, it was, you know, the day."),
        ({"spans_key": "speech"}, "It was, you know, the best day."),
    ],
)
def test_settings_decide_what_goes_but_not_the_tags(config, fluent):
    nlp = pipeline(**config)
    doc = nlp("Um, it was, you know, the the best day.")
    assert doc._.fluent_text == fluent
    spans = doc.spans[config.get("spans_key", "disfluency")]
    assert [span.label_ for span in spans] == ["FILLER", "DISCOURSE", "REPARANDUM"]
    assert spans[-1]._.repair.text == "the"
    # Without its user data, a DocBin still knows the settings.
    (again,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert again._.fluent_text == fluent


def test_the_threshold_decides_the_tags():
    doc = pipeline(threshold=1)("Take the red, no, the blue one.")
    assert not doc.spans["disfluency"]
    assert 0.5 < doc[2]._.disfluency_score < 1


@pytest.mark.parametrize(
    "config", [{"level": "most"}, {"threshold": 1.5}, {"threshold": 0}, {"model": {"name": "big"}}]
)
def test_bad_settings_are_refused_at_once(config):
    with pytest.raises(DisflError):
        pipeline(**config)


def test_tags_do_not_depend_on_batch_mates(nlp):
    def tags(docs):
        return [[token._.disfluency for token in doc] for doc in docs]

    assert tags(nlp.pipe(TEXTS)) == tags(map(nlp, TEXTS))


@pytest.mark.parametrize("text", list(TEXTS)[:4])
def test_any_tokenisation_gives_the_same_text(nlp, text):
    by_space = Doc(nlp.vocab, text.split(), [True] * text.count(" ") + [False])
    by_letter = Doc(nlp.vocab, list(text), [False] * len(text))
    assert nlp(by_space)._.fluent_text == nlp(by_letter)._.fluent_text == TEXTS[text]


def test_it_runs_after_other_components_and_replaces_earlier_results(nlp):
    later = pipeline(level="none")
    later.add_pipe("sentencizer", first=True)
    doc = nlp("Um, I I think so. Good.")
    assert doc._.fluent_text == "I think so. Good."
    assert [sent._.fluent_text for sent in later(doc).sents] == ["Um, I I think so.", "Good."]


def test_a_long_unpunctuated_text_is_tagged_across_windows(nlp):
    sentences = ["we went to {} market on the corner", "and then my aunt found {} last ticket"] * 60
    text = " ".join(sentences)
    assert nlp(text.replace("{}", "the the"))._.fluent_text == text.replace("{}", "the")


def test_two_processes_agree_with_one(nlp):
    alone = [doc._.fluent_text for doc in nlp.pipe(TEXTS)]
    assert [doc._.fluent_text for doc in nlp.pipe(TEXTS, n_process=2, batch_size=2)] == alone


def test_saving_loading_and_pickling_change_nothing(nlp, saved):
    expected = results(nlp.pipe(TEXTS))
    from_bytes = pipeline().from_bytes(pipeline().to_bytes())
    for again in (spacy.load(saved), from_bytes, pickle.loads(pickle.dumps(nlp))):
        assert results(again.pipe(TEXTS)) == expected


def test_a_saved_pipeline_needs_no_bundled_weights(saved, monkeypatch):
    monkeypatch.delattr("spacy_disfl.pipeline.component.read_bundled")
    assert spacy.load(saved)("Um, yes.")._.fluent_text == "Yes."


def test_a_bare_initialize_keeps_the_weights_and_nothing_uses_the_network(monkeypatch):
    monkeypatch.delattr(socket, "socket")
    nlp = pipeline()
    nlp.initialize()
    assert nlp("Um, I I think so.")._.fluent_text == "I think so."


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("model", lambda data: data[:1000], "is damaged"),
        ("model", lambda data: b"", "is damaged"),
        ("model", lambda data: data[:-99_999] + bytes(9_999) + data[-90_000:], "is damaged"),
        ("cfg", lambda data: b"{}", "is damaged"),
        ("cfg", lambda data: json.dumps({"format": 99}).encode(), "format 99.*Upgrade"),
    ],
)
def test_a_damaged_or_newer_model_is_named(saved, tmp_path, file, damage, message):
    for part in (saved / "disfluency").iterdir():
        data = part.read_bytes()
        (tmp_path / part.name).write_bytes(damage(data) if part.name == file else data)
    with pytest.raises(DisflError, match=f"{tmp_path.name}.*{message}"):
        pipeline().get_pipe("disfluency").from_disk(tmp_path)
