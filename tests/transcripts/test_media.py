import os
import shutil
import subprocess
import wave
from pathlib import Path

import numpy as np
import pytest

from spacy_disfl import Cut, CutList, DisflError, cut_media
from spacy_disfl.transcripts.media_ffmpeg import probe

pytestmark = pytest.mark.skipif(not shutil.which("ffmpeg"), reason="ffmpeg is not installed")
RATE = 16_000


def ffmpeg(*arguments, stdin=None):
    command = ["ffmpeg", "-v", "error", *map(str, arguments)]
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def save(path, samples):
    with wave.open(str(path), "wb") as file:
        file.setparams((samples[0].size, 2, RATE, 0, "NONE", ""))
        file.writeframes(samples.astype("<i2").tobytes())
    return path


def samples_of(path):
    return np.frombuffer(ffmpeg("-i", f"file:{path}", "-f", "s16le", "-"), "<i2").astype(int)


def cut_list(*ranges):
    return CutList(Cut(*each) for each in ranges)


@pytest.fixture
def tone(tmp_path):
    return save(
        tmp_path / "tone.wav", 20_000 * np.sin(np.arange(2 * RATE) * 2 * np.pi * 217 / RATE)
    )


def test_sound_away_from_the_joins_is_bit_for_bit(tmp_path):
    noise = np.random.default_rng(0).integers(-30_000, 30_000, (RATE, 2))
    cut_media(save(tmp_path / "in.wav", noise), cut_list((0.25, 0.5)), tmp_path / "out.flac")
    result = samples_of(tmp_path / "out.flac").reshape(-1, 2)
    changed = np.flatnonzero((result != np.delete(noise, np.s_[4000:8000], 0)).any(1))
    assert 3920 <= changed.min() < 4000 <= changed.max() < 4080


@pytest.mark.parametrize(
    "ranges",
    [
        [(0.1 * i, 0.1 * i + 0.03 + 0.001 * i) for i in range(1, 19)],
        [(0, 0.301), (1.701, 5)],
        [(0.5, 0.502), (1, 1.102), (1.106, 1.2)],
    ],
)
def test_joins_do_not_click(tmp_path, tone, ranges):
    def steepest(samples):
        return np.abs(np.diff(samples, prepend=0)).max()

    original = samples_of(tone)
    cut_media(tone, cut_list(*ranges), tmp_path / "out.wav")
    result, gone = samples_of(tmp_path / "out.wav"), np.zeros(len(original), bool)
    for start, end in ranges:
        gone[round(start * RATE) : round(end * RATE)] = True
    assert len(result) == len(original[~gone])
    assert steepest(result) < 1.2 * steepest(original)
    assert steepest(original[~gone]) > 5 * steepest(original)


@pytest.mark.parametrize("fps, lead", [(100, 0), (30000 / 1001, 0), (100, 0.254)])
def test_picture_and_sound_stay_together_over_hundreds_of_cuts(tmp_path, fps, lead):
    # The samples count the time, and each frame shows its number as eight stripes.
    clock = save(tmp_path / "clock.wav", np.arange(2 * RATE))
    numbers = np.arange(round((2 + lead) * fps), dtype=np.uint8)
    frames = (255 * np.unpackbits(numbers)).repeat(16 * 8).tobytes()
    source, output, raw = tmp_path / "in.mkv", tmp_path / "out.mkv", ["-f", "rawvideo"]
    picture = [*raw, "-pix_fmt", "gray", "-s", "16x64", "-r", fps, "-i", "-"]
    sound = ["-itsoffset", lead, "-i", clock, "-c:a", "pcm_s16le"]
    ffmpeg(*picture, *sound, "-c:v", "ffv1", source, stdin=frames)
    cuts = cut_list(*((0.006 * i, 0.006 * i + 0.0023) for i in range(1, 301)))
    cut_media(source, cuts, output)
    heard = samples_of(output) / RATE
    seen = np.frombuffer(ffmpeg("-i", output, *raw, "-pix_fmt", "gray", "-"), np.uint8)
    seen = np.packbits(seen.reshape(-1, 16 * 8).mean(1) > 127) / fps - lead
    assert len(heard) == round((2 - cuts.seconds) * RATE)
    assert len(seen) == pytest.approx((2 - cuts.seconds) * fps, abs=1)
    at = np.minimum(np.arange(len(seen)) / fps * RATE, len(heard) - 1).astype(int)
    # Half a frame, and the sound of the cut that a join's crossfade runs over.
    assert np.abs(seen - heard[at]).max() < 0.5 / fps + 0.0023


def test_more_cuts_than_fit_on_a_command_line(tmp_path):
    ffmpeg("-f", "lavfi", "-i", "color=s=16x16:r=240:d=42[out0];sine=d=42:r=8000[out1]",
           "-c:v", "rawvideo", "-c:a", "pcm_s16le", tmp_path / "in.nut")  # fmt: skip
    cuts = cut_list(*((i / 120, (i + 0.5) / 120) for i in range(5000)))
    cut_media(tmp_path / "in.nut", cuts, tmp_path / "out.mov")
    assert int(probe(tmp_path / "out.mov").picture["nb_frames"]) == 42 * 240 - 5000


@pytest.mark.parametrize("name", ["-i", "pipe:0", "a 'b' %d"])
def test_any_file_name_is_a_file_name(tmp_path, tone, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    cut_media(tone.rename(f"{name}.wav"), cut_list((1, 1.5)), f"{name} out.wav")
    assert len(samples_of(f"{name} out.wav")) == 1.5 * RATE


def test_one_of_several_sound_tracks_is_chosen(tmp_path, tone):
    quiet = save(tmp_path / "quiet.wav", np.zeros(RATE))
    ffmpeg("-i", tone, "-i", quiet, "-map", 0, "-map", 1, "-c", "copy", tmp_path / "two.mka")
    with pytest.raises(DisflError, match=r"2 sound tracks.*--track"):
        cut_media(tmp_path / "two.mka", cut_list(), tmp_path / "out.wav")
    cut_media(tmp_path / "two.mka", cut_list(), tmp_path / "out.wav", track=2)
    assert samples_of(tmp_path / "out.wav").tolist() == [0] * RATE


@pytest.mark.parametrize(
    "source, cut, output, message",
    [
        ("gone.wav", (0, 1), "out.wav", "no such file"),
        ("text.wav", (0, 1), "out.wav", "Cannot read text.wav as audio"),
        ("tone.wav", (0, 1), "tone.wav", "the recording itself"),
        ("tone.wav", (0, 1), "out.nonsense", "Cannot write out.nonsense"),
        ("half.mka", (0, 0.1), "out.wav", "half.mka is cut off"),
        ("odd.wav", (0, 1), "out.ac3", r"Cannot write out.ac3 \(ffmpeg: \w"),
        ("tone.wav", (3, 4), "out.wav", "ends at 2.00 s, before the cut at 3.00 s"),
        ("tone.wav", (0, 4), "out.wav", "leave nothing"),
    ],
)
def test_a_failure_leaves_no_output(tmp_path, tone, monkeypatch, source, cut, output, message):
    monkeypatch.chdir(tmp_path)
    Path("text.wav").write_text("not a sound")
    save("odd.wav", np.zeros((2 * RATE, 13)))
    ffmpeg("-i", tone, "-c", "copy", "half.mka")
    os.truncate("half.mka", 20_000)
    before = set(tmp_path.iterdir())
    with pytest.raises(DisflError, match=message):
        cut_media(source, cut_list(cut), output)
    assert set(tmp_path.iterdir()) == before


def test_without_ffmpeg(tone, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(DisflError, match="Install ffmpeg"):
        cut_media(tone, cut_list(), tone.with_name("out.wav"))
