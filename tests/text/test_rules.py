"""The seven rules of the fluent text, against a model that tags at random."""

import re
from itertools import cycle, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_disfl.scheme import (
    FILLER,
    FLUENT,
    LEVELS,
    REPARANDUM,
    TAGS,
    group,
)
from spacy_disfl.text.content import vet
from spacy_disfl.text.edits import OffsetMap, apply, mend
from spacy_disfl.text.layout import scan, turns
from spacy_disfl.text.removals import Policy, select
from spacy_disfl.text.words import find_words

WORDS = ["um", "uh", "I", "we", "the", "well", "think", "if", "but", "Boston", "iPhone", "it's"]
ODDS = [
    *" \t\n.,?;:-—…\"'“”()[]*_`|>#$%，。🎉",
    *["\r\n", "\n\n", "--", "...", ", ", ". ", " ", " ", "Um", "The", "b-", "4", "p.m.", "我"],
    *["Ann: ", "[00:01] ", "<i>", "</i>", "[laughs]", "a.org/x", "- ", "é", "e\u0301", "ß"],
]
PAIRS = ["{}", "{}", "{}", '"{}"', "“{}”", "({})", "*{}*"]


@st.composite
def sentences(draw):
    """Well-formed: a capital, phrases that may be wrapped in a pair, and a closing mark."""
    text = ""
    for _ in range(draw(st.integers(1, 4))):
        phrase = " ".join(draw(st.lists(st.sampled_from(WORDS), min_size=1, max_size=3)))
        if text:
            text += draw(st.sampled_from([", ", ", ", " ", "; ", "—", " -- ", "... "]))
        elif phrase.split()[0] != "iPhone":
            phrase = phrase[0].upper() + phrase[1:]
        text += draw(st.sampled_from(PAIRS)).format(phrase)
    return text + draw(st.sampled_from(".?!"))


prose = st.lists(sentences(), min_size=1, max_size=3).map(" ".join)
jumble = st.lists(st.sampled_from(WORDS + ODDS), max_size=25).map("".join)
texts = prose | jumble | st.text(max_size=30)
guesses = st.lists(st.sampled_from([FLUENT, *TAGS]), min_size=1, max_size=12)
phrases = st.lists(st.sampled_from([*WORDS, "I think"]), max_size=2)
policies = st.builds(Policy, st.sampled_from(LEVELS), phrases, phrases)
ALL = Policy("all")


def run(text, guessed, policy=ALL, language=None):
    """The vetted disfluencies, the removals and the edits, with `guessed` as the tags."""
    layout, found, tags = scan(text), [], cycle(guessed)
    for passage in layout.passages:
        words = find_words(layout.speech, *passage)
        found += group(text, words, [next(tags) for _ in words], [None] * len(words))
    found = vet(text, layout, found, language=language)
    removals = select(text, layout, found, policy, language=language)
    return found, removals, mend(text, layout, removals)


def fluent(text, *args):
    return apply(text, run(text, *args)[2])


def letters(text):
    return [char.casefold() for char in text if char.isalnum()]


def is_ordered(ranges):
    offsets = [offset for start, end, *_ in ranges for offset in (start, end)]
    return all(a <= b for a, b in pairwise(offsets))


@settings(max_examples=300)
@given(texts, guesses, policies)
def test_1_exactly_the_removed_words_go(text, guessed, policy):
    _, removals, edits = run(text, guessed, policy)
    speech = scan(text).speech
    gone = {i for mark in removals for i in range(mark.start, mark.end) if speech[i] != " "}
    assert is_ordered(removals) and is_ordered(edits)
    assert letters(apply(text, edits)) == letters(c for i, c in enumerate(text) if i not in gone)


@given(prose, guesses)
def test_1_words_are_neither_joined_nor_split(text, guessed):
    _, removals, edits = run(text, guessed)
    rest = apply(text, [(mark.start, mark.end, " ") for mark in removals])
    assert re.findall(r"[\w']+", apply(text, edits).lower()) == re.findall(r"[\w']+", rest.lower())


@given(texts, guesses, phrases)
def test_2_nothing_to_remove_changes_nothing(text, guessed, remove):
    assert fluent(text, [FLUENT]) == text
    assert fluent(text, guessed, Policy("none", remove=remove)) == text


@given(texts, guesses, policies)
def test_3_a_repair_goes_whole_or_stays_whole(text, guessed, policy):
    found, removals, _ = run(text, guessed, policy)
    gone = {i for mark in removals for i in range(mark.start, mark.end)}
    for marks in (d.marks for d in found if d.marks[0].tag == REPARANDUM):
        spans = [range(mark.start, mark.end) for mark in marks if mark.tag != FILLER]
        assert len({i in gone for span in spans for i in span}) == 1
        assert any(a <= marks[0].start and marks[-1].end <= b for a, b in scan(text).passages)


@settings(max_examples=400)
@given(prose, guesses)
def test_4_punctuation_is_left_tidy(text, guessed):
    result = fluent(text, guessed)
    marks = result.replace("...", "…").replace(" -- ", "—")
    assert not re.search(r"[,;.?!…—]\s*[,;.?!…—]|(?:^|[\s(“])[,;.?!…—]|\s[\s)”]|^\s|\s$", marks)
    assert not re.search(r'[(“]\s|\(\)|“”|""|\*\*|,[)”]', result)
    assert result.count("(") == result.count(")") and result.count("“") == result.count("”")
    assert result.count('"') % 2 == result.count("*") % 2 == 0
    assert result == "" or result.rstrip('")”*')[-1] in ".?!"


@given(prose.filter(lambda text: "iPhone" not in text), guesses)
def test_4_the_capital_is_handed_on(text, guessed):
    assert not fluent(text, guessed).lstrip('"“(*')[:1].islower()


@given(prose, guesses)
def test_4_a_word_keeps_its_own_casing(text, guessed):
    assert not re.search("IPhone|boston|\\bi\\b", fluent(text, guessed))


OPENINGS = ["", "    ", "- ", "1. ", "> ", "## ", "Ann: ", "**Bob:** ", "[00:01] UM: "]
KEPT = ["https://um.org/uh", "um@uh.org", "`um um`", "<b>", "[uh huh]", "um_uh", "/um/uh"]


@given(
    st.lists(st.tuples(st.sampled_from(OPENINGS), prose, st.sampled_from(KEPT), prose), max_size=3),
    st.sampled_from(["\n", "\r\n", "\n\n"]),
    guesses,
    policies,
)
def test_5_the_layout_survives(lines, newline, guessed, policy):
    text = newline.join(f"{opening}{one} {kept} {two}" for opening, one, kept, two in lines)
    result = fluent(text, guessed, policy).split(newline) if lines else []
    for line, (opening, _, kept, _) in zip(result, lines, strict=True):
        assert line.startswith(opening) and kept in line


@given(texts, guesses)
def test_5_line_breaks_and_protected_text_survive_in_any_text(text, guessed):
    edits = run(text, guessed)[2]
    assert re.findall("[\r\n]", apply(text, edits)) == re.findall("[\r\n]", text)
    assert all(end <= a or b <= start for start, end, _ in edits for a, b in scan(text).protected)


CONTENT = ["uh-huh", "mm-hmm", "uh-uh", "uh-oh", "hmm", "5 mm", "the ER", "to err", 'said "um"']


@given(prose, st.sampled_from(CONTENT), prose)
def test_6_content_is_no_filler(before, content, after):
    assert content in fluent(f"{before} Then {content} it is. {after}", [FILLER])


@given(st.lists(st.sampled_from("0449"), min_size=3, max_size=8), st.data())
def test_6_dictated_digits_are_no_repetition(digits, data):
    repeated = [a == b and data.draw(st.booleans()) for a, b in pairwise(digits)]
    text = " ".join(digits)
    assert fluent(text, [REPARANDUM if tag else FLUENT for tag in [*repeated, False]]) == text


FOREIGN = ["Er kommt um acht.", "Um momento, por favor.", "Det er ikke så vanskelig."]


@given(prose, st.sampled_from(FOREIGN), prose, guesses)
def test_7_a_foreign_line_among_english_ones_stays(before, line, after, guessed):
    assert fluent(f"{before}\n{line}\n{after}", guessed, ALL, "en").split("\n")[1] == line


@given(texts, guesses)
def test_offsets_lead_back_and_forth(text, guessed):
    edits = run(text, guessed)[2]
    result, offsets = apply(text, edits), OffsetMap(edits)
    for i, char in enumerate(result):
        if char.isalnum():
            start, end = offsets.to_original(i, i + 1)
            assert text[start:end].casefold() == char.casefold()
            assert (offsets.to_fluent(start), offsets.to_fluent(end)) == (i, i + 1)
    assert offsets.to_fluent(len(text)) == len(result)


@pytest.mark.parametrize(
    ("part", "original"),
    [("Fly", "fly"), ("New York", "New, uh, York"), ("York.", "York, um."), ("", "")],
)
def test_a_range_maps_to_the_tightest_original(part, original):
    text = "Um, fly to New, uh, York, um."
    edits = [(0, 4, ""), (4, 5, "F"), (14, 19, ""), (24, 28, "")]
    start = apply(text, edits).index(part)
    assert text[slice(*OffsetMap(edits).to_original(start, start + len(part)))] == original


@given(texts)
def test_scan_only_blanks_and_its_ranges_are_ordered(text):
    speech, passages, protected = scan(text)
    assert all(said in (char, " ") for char, said in zip(text, speech, strict=True))
    assert is_ordered(passages) and is_ordered(protected)
    assert is_ordered([(turn.label_start, turn.end) for turn in turns(text)])


@given(texts.filter(lambda text: not text.endswith("\r")))
def test_a_final_line_break_changes_nothing(text):
    """This also holds the shortcut for one plain line to the answer of the long way."""
    speech, passages, protected = scan(text)
    assert scan(f"{text}\n") == (f"{speech}\n", passages, protected)


def test_a_long_unpunctuated_line():
    words = ["so", "um", "we", "we", "went", "there"] * 2_000
    tags = [FLUENT, FILLER, REPARANDUM, FLUENT, FLUENT, FLUENT]
    assert fluent(" ".join(words), tags, ALL, "en") == " ".join(["so we went there"] * 2_000)
