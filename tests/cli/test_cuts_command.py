import json
import shutil
import wave
from pathlib import Path

import pytest

CTM = "a 1 0.000 0.500 so\na 1 0.500 0.250 um\na 1 0.750 0.250 go\na 1 1.000 0.500 uh\n"
needs_ffmpeg = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")


@pytest.fixture(autouse=True)
def talk(command):
    Path("talk.ctm").write_text(CTM)
    with wave.open("-talk.wav", "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(2 * 16_000))


def seconds(path):
    with wave.open(path) as file:
        return file.getnframes() / file.getframerate()


def test_a_list_is_printed(run):
    status, out, err = run("cuts", "--padding", 0.1, stdin=CTM)
    assert (status, err) == (0, "")
    assert [(c["start"], c["end"]) for c in json.loads(out)["cuts"]] == [(0.5, 0.75), (1, 1.6)]


@pytest.mark.parametrize(
    "source, note",
    [
        (CTM.replace("um", "we").replace("uh", "on"), "recogniser probably dropped them"),
        (CTM.replace("uh", "uh 0.01"), "1 left uncut"),
    ],
)
def test_notes(run, source, note):
    status, _, err = run("cuts", "--format", "ctm", stdin=source)
    assert status == 0 and note in err


@needs_ffmpeg
def test_the_recording_and_its_transcript_are_cut(run):
    assert run("cuts", "talk.ctm", "--media", "-talk.wav", "-o", "-short.wav").status == 0
    assert seconds("-short.wav") == 0.95
    assert Path("-short.retimed.ctm").read_text() == "a 1 0.000 0.500 so\na 1 0.500 0.250 go\n"


@needs_ffmpeg
def test_an_edited_list_needs_no_model(run, monkeypatch):
    run("cuts", "talk.ctm", "-o", "cuts.csv")
    Path("cuts.csv").write_text("\n".join(Path("cuts.csv").read_text().splitlines()[:2]))
    monkeypatch.setattr("spacy_disfl.loading.load_pipeline", None)
    cut = ["--list", "cuts.csv", "--media", "-talk.wav", "-o"]
    assert run("cuts", "talk.ctm", *cut, "a.wav", "--retimed", "a.srt").status == 0
    assert Path("a.srt").read_text() == "1\n00:00:00,000 --> 00:00:01,250\nso go uh\n\n"
    assert run("cuts", *cut, "b.wav").status == 0
    assert seconds("a.wav") == seconds("b.wav") == 1.75


@needs_ffmpeg
def test_an_edl(run):
    out = run("cuts", "talk.ctm", "--media", "-talk.wav", "--to", "edl", "--fps", 24).out
    assert "002  AX       A     C        00:00:00:18 00:00:01:00 00:00:00:12 00:00:00:18" in out


def test_a_batch_goes_on_past_a_file_without_word_times(run):
    Path("notes.txt").write_text("Um, hello.")
    status, _, err = run("cuts", ".", "-o", "lists", "--to", "labels")
    assert status == 1 and "notes.txt: it has no word times" in err
    assert [path.name for path in Path("lists").iterdir()] == ["talk.ctm.cuts.txt"]


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("-o short.wav", "--media to cut a recording"),
        ("-o a.edl", "Give --media"),
        ("--media -talk.wav", "-o short.wav"),
        ("talk.ctm", "Name a folder"),
        ("talk.ctm --media -talk.wav -o out", "one transcript"),
        ("--retimed talk.ctm", "talk.ctm is an input"),
        ("--retimed a.ctm -o missing/cuts.csv", "Cannot write missing/cuts.csv"),
        ("--retimed a.ctm --padding 9", "from 0 to 1"),
        pytest.param("--media -talk.wav -o -talk.wav", "is an input", marks=needs_ffmpeg),
        pytest.param("--media -talk.wav -o a.nonsense", "Cannot write a.no", marks=needs_ffmpeg),
    ],
)
def test_a_refusal_is_one_line_and_writes_nothing(run, arguments, message):
    status, out, err = run("cuts", "talk.ctm", *arguments.split())
    assert (status, out, err.count("\n")) == (1, "", 1) and message in err
    assert sorted(path.name for path in Path().iterdir()) == ["-talk.wav", "talk.ctm"]
