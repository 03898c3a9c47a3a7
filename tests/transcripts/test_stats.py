import csv
import io
import json

import pytest

from spacy_disfl import Stats, parse
from spacy_disfl.transcripts.stats import report

VTT = """WEBVTT

00:00.000 --> 00:20.000
<v Ann>Um, uh, so oops

00:15.000 --> 00:30.000
<v Ann>oops we like um go now [laughter]

00:30.000 --> 01:30.000
<v =1+1>I I agree fully
"""


@pytest.fixture(scope="module")
def stats(nlp):
    return Stats(parse(VTT, name="a.vtt"), nlp)


def figures(*values):
    return dict(zip(("count", "removed", "per_100_words", "per_minute"), values, strict=True))


def test_a_worked_example(stats):
    ann = stats.speakers["Ann"]
    assert (ann.words, ann.seconds) == (10, 30)  # Her cues overlap, and nobody says [laughter].
    assert ann.figures("filler") == figures(3, 3, 30, 6)
    assert ann.figures("correction") == figures(1, 1, 10, 2)  # once, though in two cues
    assert ann.figures("discourse") == figures(1, 0, 10, 2)
    assert stats.speakers["=1+1"].figures() == figures(1, 1, 25, 1)
    assert stats.total.figures() == figures(6, 5, 42.86, 4)


@pytest.mark.parametrize("top, expected", [(1, ["um", "like"]), (5, ["um", "uh", "like"]), (0, [])])
def test_the_commonest(stats, top, expected):
    data = json.loads(stats.render("json", top=top))
    assert [entry["text"] for entry in data["total"]["commonest"]] == expected


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Um, so.", figures(1, 1, 50, None)),
        ("", figures(0, 0, None, None)),
        ("[00:00:00] Ann: Um, so.\n[00:00:30] Bob: Uh, um.\n", figures(3, 3, 75, 2)),
    ],
)
def test_rates_per_minute_count_only_speech_that_has_times(nlp, text, expected):
    stats = Stats(parse(text), nlp)
    assert stats.total.figures() == expected
    assert "(all)" in stats.render()


def test_a_recognisers_runners_up_are_not_counted(nlp):
    said = [{"transcript": w, "words": [{"word": w, "start": 0, "end": 1}]} for w in ("so", "um")]
    stats = Stats(parse(json.dumps({"results": {"channels": [{"alternatives": said}]}})), nlp)
    assert (stats.total.words, stats.total.figures()["count"]) == (1, 0)


def test_the_table(stats):
    lines = [" ".join(line.split()) for line in stats.render().splitlines()]
    assert lines[2:4] == ["Ann 10 0.5 5 4 50.0 10.0", "filler 3 3 30.0 6.0"]
    assert "commonest filler: um (2), uh (1)" in lines


def test_csv_adds_up_files_and_keeps_formulas_as_text(stats):
    rows = csv.DictReader(io.StringIO(report([stats, stats], "csv")))
    totals = [(r["file"], r["speaker"], r["count"]) for r in rows if r["type"] == "(all)"]
    each = [("a.vtt", "Ann", "5"), ("a.vtt", "'=1+1", "1"), ("a.vtt", "(all)", "6")]
    assert totals == [*each, *each, ("(all)", "(all)", "12")]
