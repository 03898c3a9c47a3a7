import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

import spacy_disfl
from spacy_disfl import DisflError, parse
from spacy_disfl.scheme import FILLER, REPARANDUM
from spacy_disfl.text.edits import apply
from spacy_disfl.transcripts import Segment
from spacy_disfl.transcripts.align import locate, mirror
from spacy_disfl.transcripts.clock import format_like
from spacy_disfl.transcripts.segments import join, speaker_turns

WORD = st.sampled_from(
    ["um", "Um,", "uh.", "the", "the,", '"so', 'so"', "(um", "it)", "I", "b-but"]
)
LINES = st.lists(st.lists(WORD, min_size=1, max_size=4).map(" ".join), min_size=1, max_size=2)


@given(st.lists(LINES.map("\n".join), min_size=1, max_size=4))
def test_segments_together_are_the_fluent_text(nlp, texts):
    segments = [Segment(text) for text in texts]
    passage = join(segments)
    doc = nlp(passage.text)
    passage.annotate(doc._.disfluency_removals, doc._.disfluency_edits)
    assert " ".join(s.fluent_text for s in segments).split() == doc._.fluent_text.split()
    for segment in segments:
        assert apply(segment.text, segment.edits) == segment.fluent_text
        assert all(line and line == line.strip() for line in segment.fluent_text.splitlines())


@pytest.mark.parametrize(
    ("rows", "sizes"),
    [
        ([("A", 0, 1), ("A", 1, 2)], [2]),
        ([("A", 0, 1), ("A", 9, 10)], [1, 1]),
        ([("A", 0, 1), ("B", 1, 2), ("A", 2, 3)], [1, 1, 1]),
        ([("A", 0, 4), ("B", 2, 3), ("A", 4.1, 6)], [2, 1]),
        ([("A", None, None), ("B", None, None), ("A", None, None)], [1, 1, 1]),
    ],
    ids=["follows", "long pause", "interrupted", "talked over", "no times"],
)
def test_turns(rows, sizes):
    assert [len(turn) for turn in speaker_turns(Segment("x", *row) for row in rows)] == sizes


CTM = "f 1 0 1 Um,\nf 1 1 1 we\nf 1 2 1 we\nf 1 3 1 left\nf 2 9 1 for\nf 2 10 1 Rome\n"


def test_words_know_what_removes_them(nlp):
    words = parse(CTM, "ctm").tag(nlp).segments[0].words
    assert [w.removal and w.removal.tag for w in words] == [FILLER, REPARANDUM, None, None]
    assert [w.fluent_text for w in words] == ["", "", "We", "left"]


def test_tagging_again_replaces_the_result(nlp, rules):
    assert parse(CTM, "ctm").tag(nlp).tag(rules(level="none")).render() == CTM


@pytest.mark.parametrize(
    ("phrase", "location"),
    [("We", ("1", 2, 3)), ("We left", ("1", 2, 4)), ("Rome", ("2", 10, 11))],
)
def test_clean_text_resolves_to_speaker_and_times(nlp, phrase, location):
    fluent = parse(CTM, "ctm").tag(nlp).fluent()
    assert fluent.text == "We left\n\nfor Rome"
    start = fluent.text.index(phrase)
    assert fluent.locate(start, start + len(phrase)) == location


def test_a_range_outside_the_clean_text_is_refused(nlp):
    with pytest.raises(IndexError):
        parse(CTM, "ctm").tag(nlp).fluent().locate(3, 99)


def test_max_length_is_no_limit_and_is_put_back(rules):
    nlp = rules()
    nlp.max_length = 5
    assert parse("So um it goes on.").tag(nlp).render() == "So it goes on."
    assert nlp.max_length == 5


def test_a_pipeline_without_the_component_is_refused():
    with pytest.raises(DisflError, match="add_pipe"):
        parse("um").tag(spacy.Language())


@pytest.mark.parametrize(
    ("text", "pieces", "found"),
    [
        ("a, b", ["a,", "b"], ["a,", "b"]),
        ("Hello, world.", ["hello", "world"], ["Hello", "world"]),
        (
            "we saw it, the end",
            ["we", "the", "saw", "it,", "the"],
            ["we", None, "saw", "it,", "the"],
        ),
        ("我想想去", ["我", "想", "想去"], ["我", "想", "想去"]),
    ],
)
def test_locate(text, pieces, found):
    assert [chars and text[slice(*chars)] for chars in locate(text, pieces)] == found


def test_a_copy_punctuated_otherwise_loses_the_same_words():
    changes = [("um", ""), ("we", "we"), ("left", "left"), ("uh", "")]
    assert mirror(["Um, we left, uh", "More."], changes)[0] == "we left,"


@pytest.mark.parametrize(
    ("like", "written"),
    [
        ("00:00:00,000", "00:01:05,250"),
        ("00:00.0", "01:05.250"),
        ("0:00", "01:05"),
        ("1.5", "65.250"),
    ],
)
def test_times_keep_their_notation(like, written):
    assert format_like(65.25, like) == written


def test_files_are_read_and_written_in_their_encoding(nlp, tmp_path):
    (tmp_path / "a.TXT").write_bytes("Um, café.".encode("cp1252"))
    spacy_disfl.read(tmp_path / "a.TXT", encoding="cp1252").tag(nlp).write(tmp_path / "b.txt")
    assert (tmp_path / "b.txt").read_bytes() == "Café.".encode("cp1252")


def test_the_package_has_only_its_exports():
    assert "read" in dir(spacy_disfl)
    assert not hasattr(spacy_disfl, "no_such_name")
