# ruff: noqa: F811
import doctest
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_disfl import DisflError, Stream
from spacy_disfl.streaming import stream as module
from tests.transcripts.conftest import nlp, rules  # noqa: F401

# The stand-in removes `um`, `uh`, `oops`, fragments and the first of two equal words.


@pytest.fixture(scope="module")
def model():
    pipeline = spacy.blank("en")
    pipeline.add_pipe("disfluency")
    return pipeline


def played(stream, text):
    """The stable text, from one word a push."""
    return "".join(stream.push(word).stable for word in text.split(" ")) + stream.flush().stable


@pytest.mark.parametrize(
    "text",
    [
        "Um, we we should, uh, take the the train.",
        "If it rains all day long in the hills, um, we stay.",
        "Okay. Um. So we go. Uh, iPhones are dear.",
        'He said, "Um, no." It was (um) fine, uh.',
        "It was—um—fine, b-b-but th- the rest was not.",
        "Ann: Um, ready?\nBob: Uh, yes.\n\n- um, milk\n- eggs",
        "See https://example.com/a and [laughs] now, um, please.",
        "It costs $5, uh, or 5% of it.",
        "Um.",
        "",
    ],
)
def test_the_pieces_add_up_to_the_fluent_text(nlp, text):
    assert played(Stream(nlp), text) == nlp(text)._.fluent_text


SPOKEN = st.builds(
    lambda word, shape, mark: shape.format(word) + mark,
    st.sampled_from("um uh Um the The we red cars Denver th-".split()),
    st.sampled_from(["{}"] * 6 + ["({})", "“{}”"]),
    st.sampled_from(["", "", "", ",", ",", ".", "?", "...", " —"]),
)


def letters(text):
    return ["".join(filter(str.isalpha, word)).lower() for word in text.split() if word != "—"]


@settings(max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 2), st.lists(SPOKEN, max_size=4)), max_size=10))
def test_revised_words_leave_no_trace(nlp, steps):
    stream, said, stable = Stream(nlp), [], ""
    for n, words in steps:
        n = min(n, stream.pending)
        said[len(said) - n :] = " ".join(words).split()
        update = stream.revise(n, words)
        stable += update.stable
        shown = stable + update.tentative
        assert "  " not in shown and ",," not in shown and shown == shown.strip()
        assert shown.count("(") == shown.count(")") and shown.count("“") == shown.count("”")
        assert "um" not in letters(shown)
        remaining = iter(letters(" ".join(said)))
        assert all(word in remaining for word in letters(shown) if word)
        assert {"red", "cars", "denver"} & set(letters(" ".join(said))) <= set(letters(shown))


def test_flush_makes_the_tail_stable(nlp):
    stream = Stream(nlp)
    assert stream.push("Um, red cars stop fast.") == ("Red cars", " stop fast.")
    assert stream.pending == 2
    assert stream.flush() == (" stop fast.", "")
    assert stream.pending == 0
    assert stream.flush() == ("", "")
    assert played(stream, "Um, they do.") == " They do."


@pytest.mark.parametrize(
    ("context", "text", "added"),
    [
        ("Um, hello.", "Um, we won.", " We won."),
        ("Hello. ", "Um, we won.", "We won."),
        ("Dear Ann,\n\n", "Um, we won.", "We won."),
        ("I think", "uh, we won.", " we won."),
        ("I think,", "uh, we won.", " we won."),
        ("I think, ", "uh, we won.", "we won."),
        ("I think,", "uh.", ""),
        ("I said um", "uh yes", " yes"),
        ("I want the", "the red one", " the red one"),
        ("I want the", "the the red red one", " the the red one"),
        ("I want oops", "uh oops cars", " oops cars"),
        ("```\n" + "one two " * 9, "um um three", "um um three"),
    ],
)
def test_context_is_continued_and_never_changed(nlp, context, text, added):
    assert played(Stream(nlp, context), text) == added


def test_a_repair_that_reaches_into_stable_text_stays_whole(nlp):
    stream = Stream(nlp)
    assert played(stream, "take oops") + played(stream, "oops cars") == "take cars"
    assert played(stream, "cars cars stop") == " cars cars stop"


@pytest.mark.parametrize(
    ("config", "fluent"),
    [
        ({"level": "none"}, "um we we like need big red fast cars today"),
        ({"level": "fillers"}, "we we like need big red fast cars today"),
        ({"level": "all"}, "we need big red fast cars today"),
        ({"keep": ["um"]}, "um we like need big red fast cars today"),
        ({"remove": ["big red fast cars"]}, "we like need today"),
    ],
)
def test_the_pipelines_settings_apply(rules, config, fluent):
    assert played(Stream(rules(**config)), "um we we like need big red fast cars today") == fluent


@pytest.mark.parametrize(
    ("n", "words", "fluent"),
    [
        (1, "slowly", "big red cars stop slowly"),
        (2, "", "big red cars"),
        (2, ["um", "halt"], "big red cars halt"),
        # These reach the stable words, `big red cars`.
        (5, "big red cars stop fast now", "big red cars stop fast now"),
        (3, "cards top fast", "big red cars top fast"),
        (5, "a big bread cars stop here", "big red cars stop here"),
        (5, "Bigred Cars, stop here", "big red cars stop here"),
        (3, "carstop", "big red cars carstop"),
        (5, "", "big red cars"),
    ],
)
def test_revise(nlp, n, words, fluent):
    stream = Stream(nlp)
    stable = stream.push("big red cars stop fast").stable
    assert stable == "big red cars"
    assert stable + stream.revise(n, words).stable + stream.flush().stable == fluent


def test_a_recogniser_may_send_its_whole_hypothesis_each_time(nlp):
    words = [f"word{i}" for i in range(400)]
    stream = Stream(nlp)
    stable = "".join(stream.revise(n, words[: n + 20]).stable for n in range(0, 400, 20))
    assert stable + stream.flush().stable == " ".join(words)


@pytest.mark.parametrize(("n", "words"), [(-1, "a"), (3, "a"), (1.0, "a"), (1, None), (1, b"a")])
def test_a_bad_call_is_refused_and_changes_nothing(nlp, n, words):
    stream = Stream(nlp)
    stream.push("red cars")
    with pytest.raises(DisflError):
        stream.revise(n, words)
    assert stream.flush().stable == "red cars"


def test_a_pipeline_without_the_component_is_refused():
    with pytest.raises(DisflError, match="add_pipe"):
        Stream(spacy.Language())


@pytest.mark.parametrize("said", ["we took the train to Denver", "um", "the", "...", "[music]"])
def test_the_text_that_a_push_reads_is_bounded(rules, monkeypatch, said):
    pipeline, lengths = rules(), []
    make_doc = pipeline.make_doc
    monkeypatch.setattr(pipeline, "make_doc", lambda t: lengths.append(len(t)) or make_doc(t))
    played(Stream(pipeline), " ".join((said.split() * 300)[:300]))
    assert max(lengths[200:]) <= max(lengths[:200])


@pytest.mark.parametrize(
    ("text", "fluent"),
    [
        ("Um, book a flight to Boston, I mean, to Denver.", "Book a flight to Denver."),
        ("book a flight to boston i mean to denver", "book a flight to denver"),
        ("i think we should uh we should leave now", "i think we should leave now"),
        ("Wir treffen uns um acht Uhr am Bahnhof.", "Wir treffen uns um acht Uhr am Bahnhof."),
    ],
)
def test_the_bundled_model_word_by_word(model, text, fluent):
    assert played(Stream(model), text) == fluent


def test_a_correction_of_the_context_keeps_its_editing_term(model):
    stream = Stream(model, context="Book a flight to Boston,")
    assert played(stream, "I mean, to Denver.") == " I mean, to Denver."


def test_threads_share_a_pipeline(model):
    texts = [f"Um, we we took {n} trains to the, uh, to the coast." for n in range(2, 8)]
    with ThreadPoolExecutor(3) as pool:
        together = list(pool.map(lambda text: played(Stream(model), text), texts))
    assert together == [played(Stream(model), text) for text in texts]


def test_the_docstring_runs():
    result = doctest.testmod(module)
    assert result.attempted and not result.failed
