import json

import pytest
import srt
import webvtt

from spacy_disfl import DisflError, parse


def whisper(*segments):
    keys = ("speaker", "start", "end", "text")
    return json.dumps({"segments": [dict(zip(keys, row, strict=True)) for row in segments]})


TALK = whisper(
    ("Ann", 0, 1, "Um, we"), ("Ann", 1, 2, "left."), ("Bob", 2, 3, "Uh."), ("Cy", 3, 4, "Oh.")
)


@pytest.mark.parametrize(
    ("to", "after"),
    [
        ("text", "Ann: We left.\nCy: Oh.\n"),
        (
            "srt",
            "1\n00:00:00,000 --> 00:00:01,000\nAnn: We\n\n"
            "2\n00:00:01,000 --> 00:00:02,000\nleft.\n\n"
            "3\n00:00:03,000 --> 00:00:04,000\nCy: Oh.\n\n",
        ),
        (
            "vtt",
            "WEBVTT\n\n00:00:00.000 --> 00:00:01.000\n<v Ann>We\n\n00:00:01.000 --> 00:00:02.000\n"
            "<v Ann>left.\n\n00:00:03.000 --> 00:00:04.000\n<v Cy>Oh.\n",
        ),
    ],
)
def test_conversion(clean, to, after):
    assert clean(TALK, "json", to) == after


def test_text_never_becomes_markup_or_a_cue(clean):
    text = "<b>1 & 2\n\n9\n00:00:05,000 --> 00:00:06,000"
    source = whisper(("<i>\n", 0, 1, text))
    for to in ("srt", "vtt"):
        (segment,) = parse(clean(source, "json", to), to).segments
        assert segment.text.replace("\u2060", "").split()[-len(text.split()) :] == text.split()
    assert len(webvtt.from_string(clean(source, "json", "vtt"))) == 1


def test_long_speech_is_split_at_its_word_times(clean):
    source = "".join(f"f A {i / 2} 0.5 word{i}\n" for i in range(60))
    cues = list(srt.parse(clean(source, "ctm", "srt")))
    assert " ".join(cue.content for cue in cues).split() == [f"word{i}" for i in range(60)]
    for cue in cues:
        assert cue.content.startswith(f"word{2 * cue.start.total_seconds():.0f}")
        assert (cue.end - cue.start).total_seconds() <= 7
        assert len(cue.content) <= 84


@pytest.mark.parametrize(("to", "message"), [("srt", "has times"), ("ctm", "srt, vtt, text")])
def test_impossible_conversions_are_refused(clean, to, message):
    with pytest.raises(DisflError, match=message):
        clean("No times here.", "text", to)
