"""Shorten a recording with ffmpeg.

The sound is decoded, spliced here to the sample, and encoded again, a block at a time. The
picture loses whole frames, chosen by the total cut so far, so the two never drift apart.
"""

import math
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from subprocess import PIPE
from typing import IO, Any

from tqdm import tqdm

from spacy_disfl.errors import DisflError
from spacy_disfl.files import atomic_path
from spacy_disfl.text.lexicon import word_set
from spacy_disfl.transcripts.cutlists import CutList
from spacy_disfl.transcripts.media_ffmpeg import Media, as_input, probe, running

_FADE = 0.005  # seconds, on each side of a join
_AUDIO = word_set("aac ac3 aif aiff au caf flac m4a m4b mka mp2 mp3 oga ogg opus wav wma wv")
_VIDEO = word_set("avi flv m2ts m4v mkv mov mp4 mpeg mpg mts ogv ts webm wmv")
# Whole-number samples travel as they are, so lossless sound stays bit for bit.
_RAW = {"s16": ("s16le", "<i2"), "s32": ("s32le", "<i4")}
_FLOAT = ("f32le", "<f4")


def check_output(media: Media, output: str | Path, track: int | None) -> None:
    """Refuse at once what `cut_media` could not write."""
    media.sound(track)
    if Path(output).suffix.lower()[1:] not in _AUDIO | _VIDEO:
        raise DisflError(f"Cannot write {output}: name it as audio or video, such as .wav or .mp4.")
    if Path(output).exists() and Path(output).samefile(media.path):
        raise DisflError(f"{output} is an input: the recording itself. Name another output.")


def cut_media(
    source: str | Path,
    cuts: CutList,
    output: str | Path,
    *,
    track: int | None = None,
    progress: bool = False,
) -> None:
    """Write a recording without its cuts, in the format of the output's extension."""
    media = probe(source)
    check_output(media, output, track)
    if media.picture and cuts:  # The length of an MP3 is a guess until it has been decoded.
        media.check_fits(cuts[-1].start)
    sound, suffix = media.sound(track), Path(output).suffix.lower()
    # Both ffmpegs keep the file's own timestamps, and count from the first sound, as a
    # recogniser does.
    command = ["ffmpeg", "-copyts", *_raw(sound)[0], "-i", "pipe:0", *as_input(source)]
    with ExitStack() as stack:
        if media.picture and suffix[1:] in _VIDEO:
            # In a file, as thousands of cuts would not fit on a command line.
            script = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "filters"
            script.write_text(_picture_filters(media, sound, cuts))
            command += ["-map", f"1:{media.picture['index']}", "-r", str(media.fps)]
            command += ["-/filter:v" if media.libavformat > 60 else "-filter_script:v", str(script)]
            command += ["-crf", "18", "-q:v", "2"]  # An encoder takes the one that it knows.
        command += ["-map", "0:a", "-map_metadata", "1", "-map_chapters", "-1"]
        command += _same_quality(sound) if suffix == media.path.suffix.lower() else []
        command += ["-y", f"file:{stack.enter_context(atomic_path(output)).absolute()}"]
        with running(command, f"Cannot write {output}", stdin=PIPE) as encoder:
            assert encoder.stdin
            _send_sound(media, sound, cuts, encoder.stdin, progress)


def _start(stream: dict[str, Any]) -> float:
    return float(stream.get("start_time", 0))


def _raw(sound: dict[str, Any]) -> tuple[list[str], str]:
    """How a track's samples go through a pipe: ffmpeg's options, and numpy's type."""
    name, dtype = _RAW.get(sound.get("sample_fmt", "").removesuffix("p"), _FLOAT)
    return ["-f", name, "-ar", sound["sample_rate"], "-ac", str(sound["channels"])], dtype


def _send_sound(
    media: Media, sound: dict[str, Any], cuts: CutList, encoder: IO[bytes], progress: bool
) -> None:
    import numpy as np

    from spacy_disfl.transcripts.media_splice import Samples, splice

    (options, dtype), rate, channels = _raw(sound), int(sound["sample_rate"]), sound["channels"]
    command = ["ffmpeg", "-copyts", *as_input(media.path), "-map", f"0:{sound['index']}"]
    if media.picture:  # A gap in the sound is filled, to keep the two together.
        command += ["-af", f"asetpts=PTS-({_start(sound)})/TB,aresample=async=1:first_pts=0"]
    width, decoded, sent = np.dtype(dtype).itemsize * channels, 0, 0

    def read(count: int) -> Samples:
        nonlocal decoded
        assert decoder.stdout
        data = decoder.stdout.read(count * width)
        count = len(data) // width
        decoded += count
        bar.update(decoded // rate - bar.n)
        return np.frombuffer(data, dtype, count * channels).reshape(-1, channels)

    def is_short() -> bool:
        return decoded / rate + 1 < (media.duration or 0)

    total, failure = math.ceil(media.duration or 0), f"{media.path} is cut off or damaged"
    with (
        tqdm(total=total, unit="s", leave=False, disable=None if progress else True) as bar,
        running([*command, *options, "pipe:1"], failure, is_short, stdout=PIPE) as decoder,
    ):
        for block in splice(read, _dropped(cuts, rate), round(_FADE * rate)):
            sent += encoder.write(block.tobytes())
    media.check_fits(cuts[-1].start if cuts else 0, decoded / rate)
    if not sent:
        raise DisflError(f"The cuts leave nothing of {media.path}. Check the list.")


def _same_quality(sound: dict[str, Any]) -> list[str]:
    codec = sound.get("codec_name", "")
    if codec.startswith("pcm_") or codec in ("flac", "alac"):
        return ["-c:a", codec]
    # ffmpeg's default is 128 kbit/s or so, whatever came in.
    is_better = codec in ("mp3", "aac") and int(sound.get("bit_rate", 0)) > 128_000
    return ["-b:a", sound["bit_rate"]] if is_better else []


def _dropped(cuts: CutList, rate: float, phase: float = 0) -> list[tuple[int, int]]:
    """The samples or frames that each cut takes, if number `n` comes at `(n + phase) / rate`.

    It is the running total that is rounded, so errors never add up.
    """
    ranges, before = [], 0
    for cut in cuts:
        join = cuts.retime(cut.start)
        at, after = math.ceil(round(join * rate, 3)), round((cut.end - join) * rate - phase)
        if after > before:
            ranges.append((at + before, at + after))
            before = after
    return ranges


def _picture_filters(media: Media, sound: dict[str, Any], cuts: CutList) -> str:
    def is_kept(ranges: Sequence[tuple[int, int]]) -> str:
        """A binary search, as an expression that ffmpeg works out for each frame `n`."""
        if not ranges:
            return "1"
        i = len(ranges) // 2
        earlier, later = is_kept(ranges[:i]), is_kept(ranges[i + 1 :])
        return f"if(lt(n,{ranges[i][0]}),{earlier},if(gte(n,{ranges[i][1]}),{later}))"

    fps, start = media.fps, _start(sound)
    first = (_start(media.picture or {}) - start) * fps
    select = is_kept(_dropped(cuts, float(fps), first - round(first)))
    # After `fps` the time base is one frame, so a frame's timestamp is its number.
    return f"setpts=PTS-({start})/TB,fps={fps}:start_time=0,select='{select}',setpts=N"
