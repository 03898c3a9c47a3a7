import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_disfl import Cut, CutList, DisflError, find_cuts, follow_cuts, parse, read
from spacy_disfl.transcripts.cuts import has_fillers


def whisper(*turns):
    """A transcript of turns such as `A: so 0 1 | um 1 2 0.9`: word, times, confidence."""
    segments = []
    for turn in turns:
        speaker, _, rest = turn.rpartition(": ")
        words = [
            dict(zip(("word", "start", "end", "score"), [word, *map(float, numbers)], strict=False))
            for word, *numbers in map(str.split, rest.split("|"))
        ]
        timed = [word for word in words if "start" in word]
        times = {"start": timed[0]["start"], "end": timed[-1]["end"]}
        text = " ".join(word["word"] for word in words)
        segments.append({"text": text, "words": words, "speaker": speaker or None, **times})
    return parse(json.dumps({"segments": segments}))


def times(cuts):
    return [(cut.start, cut.end) for cut in cuts]


@pytest.mark.parametrize(
    "turns, expected",
    [
        (["so 0 1 | um 1.5 2 | yes 3 4"], [(1.45, 2.05)]),
        (["so 0 1 | um 1.02 2 | yes 2.04 4"], [(1.01, 2.02)]),
        (["um 0.01 1 | yes 2 3 | uh 4 5"], [(0, 1.05), (3.95, 5.05)]),
        (["so 0 1.04 | um 1 2 | yes 1.96 3"], [(1.04, 1.96)]),
        (["um 1 2 | uh 2.3 3 | yes 4 5"], [(0.95, 3.05)]),
        (["um 1 2 | uh 4 5 | yes 6 7"], [(0.95, 2.05), (3.95, 5.05)]),
        (["um 1 2 | a 2 2.1 | uh 2.1 3 | go 3 4"], [(0.95, 2), (2.1, 3)]),
        (["so 0 1 | we 1 2", "we 2 3 | go 3 4"], [(1, 2)]),
        (["A: um 1 2 | uh 2.4 3 | yes 3 4", "B: no 2.1 2.3"], [(0.95, 2.05), (2.35, 3)]),
        (["A: um 1 2 | yes 3 4", "B: no 0 1.2"], [(1.2, 2.05)]),
        (["so 0 1 | like 1 2 | yes 2 3"], []),
    ],
)
def test_cuts_are_padded_and_merged_but_spare_kept_words(nlp, turns, expected):
    assert times(find_cuts(whisper(*turns), nlp, padding=0.05)) == expected


def test_a_cut_says_what_it_takes(nlp):
    cuts = find_cuts(whisper("Ann: Oops, 1 2 | um, 2 3 | I 3 4 | go. 4 5"), nlp, padding=0)
    assert list(cuts) == [Cut(1, 3, "Oops, um,", "correction+filler", 1.0, "Ann")]


@pytest.mark.parametrize(
    "turns, reason",
    [
        (["so 0 1 | um | yes 2 3"], "'um' has no times"),
        (["so 0 1 | um 1 2 | 20 | yes 3 4"], "'20' has no times"),
        (["so 0 1 | um 1 1.02 | yes 2 3"], "'um' lasts only 20 ms"),
        (["so 0 1 | um 1 2 | it 2 2 | is 2 3"], "'it' lasts only 0 ms"),
        (["so 0 1 | um 1 4 | yes 4 5"], "'um' lasts 3.0 s"),
        (["so 0 1 | um 1 2 0.05 | yes 2 3"], "'um' has a confidence of 0.05"),
        (["so 3 4 | um 1 2 | yes 4 5"], "'um' is timed before 'so'"),
        (["A: um 1 2 | yes 2 3", "B: no 0.5 1.8"], "'um' overlaps other speech"),
        (["A: um 1 2 | yes 2 3", "B: no 1.4 1.5"], "'um' overlaps other speech"),
        (["A: um 1 2 | yes 2 3", "B: in 0 0.5 | 2020 | too 2.5 3"], "'um' overlaps other speech"),
        (["so 0 1 | b-but 1 2 | yes 2 3"], "only part of 'b-but' is disfluent"),
        (["oops 0 1 | oops 1 2 0.1 | um 2 3 | yes 3 4"], "'oops' has a confidence of 0.10"),
    ],
)
def test_a_disfluency_with_a_doubtful_word_stays_whole(nlp, turns, reason):
    cuts = find_cuts(whisper(*turns), nlp)
    assert times(cuts) == []
    assert [why for _, why in cuts.skipped] == [reason]


def test_a_word_that_only_the_text_has_is_spared(nlp):
    data = whisper("so 0 1 | um 1 2 | yes 2 3").data
    data["segments"][0]["text"] = "so um never yes"
    assert find_cuts(parse(json.dumps(data)), nlp).skipped[0][1] == "'never' has no times"


spoken = st.lists(
    st.tuples(st.sampled_from(["um", "oops", "we", "go"]), st.integers(-5, 30), st.integers(0, 40)),
    min_size=1,
    max_size=8,
)


@given(spoken, spoken, st.sampled_from([0, 0.05, 1]))
def test_no_cut_touches_a_word_that_the_transcript_keeps(nlp, first, second, padding):
    turns = []
    for speaker, words in zip("AB", (first, second), strict=True):
        at, parts = 50, []
        for word, gap, length in words:
            parts.append(f"{word} {(at + gap) / 100} {(at := at + gap + length) / 100}")
        turns.append(f"{speaker}: {' | '.join(parts)}")
    transcript = whisper(*turns)
    cuts = find_cuts(transcript, nlp, padding=padding)
    words = [word for segment in transcript.segments for word in segment.words]
    fluent = [word for word in words if not word.removal]
    follow_cuts(transcript, cuts)
    kept = [word for word in words if not word.removal]
    assert set(fluent) <= set(kept)
    assert len(words) - len(kept) == sum(len(cut.words.split()) for cut in cuts)
    assert not any(c.start < w.end and w.start < c.end for c in cuts for w in kept)


@pytest.mark.parametrize(
    "cuts, expected",
    [
        ([(0, 1)], [("So,", 0, 1), ("uh,", 1, 2), ("we", 2, 3), ("go.", 3, 4)]),
        ([(0, 3)], [("We", 0, 1), ("go.", 1, 2)]),
        ([(1, 3), (4, 9)], [("Um,", 0, 1), ("we.", 1, 2)]),
        ([(0, 9)], []),
    ],
)
def test_the_transcript_follows_the_cuts_and_not_the_model(nlp, cuts, expected):
    transcript = whisper("Um, 0 1 | so, 1 2 | uh, 2 3 | we 3 4 | go. 4 5").tag(nlp)
    cuts = CutList(Cut(*cut) for cut in cuts)
    result = parse(follow_cuts(transcript, cuts).render(retime=cuts.retime))
    assert [(w.text, w.start, w.end) for s in result.segments for w in s.words] == expected


def test_subtitles_lose_only_the_cues_that_are_cut_whole():
    source = "".join(
        f"{i + 1}\n00:00:0{2 * i},000 --> 00:00:0{2 * i + 2},000\n{text}\n\n"
        for i, text in enumerate(["Hello there.", "Wrong take. Sorry.", "Good bye."])
    )
    cuts = CutList([Cut(1.5, 4)])
    result = parse(follow_cuts(parse(source), cuts).render(retime=cuts.retime))
    assert [(s.text, s.start, s.end) for s in result.segments] == [
        ("Hello there.", 0, 1.5),
        ("Good bye.", 1.5, 3.5),
    ]


@pytest.mark.parametrize(
    "source, options, message",
    [
        ("Um, hello.", {}, "no word times.*--word_timestamps"),
        ("a 1 0.0 1.0 um\nb 1 0.0 1.0 so\n", {}, "several recordings"),
        ("a 1 0.0 1.0 um\na 1 1.0 1.0 so\n", {"padding": -1}, "padding is -1"),
        ("a 1 0.0 1.0 um\na 1 1.0 1.0 so\n", {"min_confidence": float("nan")}, "from 0 to 1"),
    ],
)
def test_what_cannot_be_cut_is_refused(nlp, source, options, message):
    with pytest.raises(DisflError, match=message):
        find_cuts(parse(source), nlp, **options)


@pytest.mark.parametrize("text, expected", [("So, Umm, yes", True), ("uh-huh, summer", False)])
def test_has_fillers(text, expected):
    assert has_fillers(parse(text)) == expected


@pytest.mark.parametrize(
    "name",
    [
        "assemblyai-json/assemblyai-speakers-sample.json",
        "aws-transcribe-json/14-speaker-identification.json",
        "chat/batchalign.cha",
        "ctm/rev-kaldi-4386541.ctm",
        "deepgram-json/dg_speakers.json",
        "textgrid/batchalign-word.TextGrid",
        "whisper-json/accurate_apollo11.mp3.words.json",
        "whisperx-json/diarized.json",
    ],
)
def test_kept_words_of_real_files_keep_their_lengths(rules, shared, name):
    def lengths(transcript):
        words = (w for s in transcript.segments for w in s.words if not w.removal)
        return [w.end - w.start for w in words if None not in (w.start, w.end)]

    transcript = read(shared / "data" / "samples" / name)
    cuts = find_cuts(transcript, rules(remove=["the", "and", "I"]))
    result = parse(follow_cuts(transcript, cuts).render(retime=cuts.retime), name=name)
    assert cuts
    assert lengths(result) == pytest.approx(lengths(transcript), abs=0.002)
