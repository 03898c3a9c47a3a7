import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_disfl.corpora.markup import format_markup, parse_markup
from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import FILLER, FLUENT, REPARANDUM, TAGS, Word


def brief(line, **settings):
    return " ".join(
        word.text
        + ("" if word.tag == FLUENT else f"/{word.tag[0]}")
        + ("" if word.repair is None else str(word.repair))
        for word in parse_markup(line, **settings)
    )


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", ""),
        ("fly [ to Rome + {F uh} to Oslo ] now", "fly to/R2 Rome/R2 uh/F to Oslo now"),
        ("[to Rome, + {E I mean,} to Oslo.]", "to/R2 Rome,/R2 I/E mean,/E to Oslo."),
        ("[I+I] do", "I/R1 I do"),
        ("on [ Monday + Friday ].", "on Monday/R1 Friday."),
        ("on [ Monday + Friday ] ?", "on Monday/R1 Friday?"),
        ('"[I + I] do"', '"I/R1 I do"'),
        ("[ it was + ] we left", "it/R0 was/R0 we left"),
        ("[ we -- + we ] left", "we/R1 -- we left"),
        ("[ [ I + I ] was + I am not ]", "I/R3 I/R3 was/R3 I am not"),
        ("[ a + [ the + the ] cat ]", "a/R2 the/R1 the cat"),
        ("[ the {F um} old + the ] cat", "the/R1 um/F old/R1 the cat"),
        (
            "{D well} [ a {D like} + {D like} a {D like} cat ]",
            "well/D a/R3 like/E like/E a like/D cat",
        ),
        ("{C and} {A by the way {F uh} no}", "and by the way uh/F no"),
        (r"C\+\+ \[sic\] \{x\} a\b", r"C++ [sic] {x} a\b"),
    ],
)
def test_tags_and_repair_lengths(line, expected):
    assert brief(line) == expected


def test_other_words_in_filler_braces():
    assert brief("{F Oh,} {F euh}") == "Oh,/F euh/F"
    assert brief("{F Oh,} {F uh}", fillers=frozenset({"uh"})) == "Oh,/D uh/F"


def test_a_fragment_against_the_plus_is_glued():
    fragment = Word("b-", REPARANDUM, 1, space=False)
    assert parse_markup("[b-b-+but]") == [fragment, fragment, Word("but")]
    assert parse_markup("[b- + but]") == [fragment._replace(space=True), Word("but")]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("[ a + b", "never closed"),
        ("{F uh", "never closed"),
        ("a ] b", r"no \[ before"),
        ("2 + 2", r"Write \\\+"),
        ("[laughter]", r"no \+"),
        ("[ a + b + c ]", "twice"),
        ("{X uh}", "F, E, D"),
        ("uh}", "closes nothing"),
        ("[" * 101, "deep"),
    ],
)
def test_malformed_lines_name_the_fault(line, fault):
    with pytest.raises(DisflError, match=fault):
        parse_markup(line)


@pytest.mark.parametrize(
    "line",
    [
        "fly [ to Rome, + {F uh,} {E I mean,} to Oslo. ]",
        "[ a + [ the + the ] cat ] {D you know}",
        "[ the {F um} old + the ] cat",
        "[ it was + ] we left",
        "so [ b-b-+but ] no",
        "[ 我+我 ]",
        r"\#1 is C\+\+ \\ \[sic\]",
    ],
)
def test_lines_round_trip(line):
    assert format_markup(parse_markup(line)) == line


@given(
    st.lists(
        st.builds(
            Word,
            st.sampled_from(["a", "b,", "th-", "C++", "[x]", "a\\"]),
            st.sampled_from([tag for tag in TAGS if tag != "DISCOURSE"]),
            st.none() | st.integers(0, 4),
            st.just(True),
        ),
        max_size=12,
    )
)
def test_any_unit_keeps_its_words_and_tags(unit):
    again = parse_markup(format_markup(unit))
    assert [word[:2] for word in again] == [word[:2] for word in unit]


@given(st.lists(st.sampled_from([*"[]{}+\\ ,-a", "{F ", "uh"]), max_size=14).map("".join))
def test_any_line_is_read_or_refused(line):
    try:
        words = parse_markup(line)
    except DisflError:
        return
    assert "".join(word.text for word in words).count("a") == line.count("a")
    assert all(word.text for word in words)
    assert "{F " in line or all(word.tag != FILLER for word in words)
