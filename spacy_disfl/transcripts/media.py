"""Shorten a recording with ffmpeg.

The sound is decoded, spliced here to the sample, and encoded again, a block at a time. The
picture loses whole frames, chosen by the total cut so far, so the two never drift apart.
"""

import json
import math
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from typing import IO, Any, NamedTuple

from tqdm import tqdm

from spacy_disfl.errors import DisflError
from spacy_disfl.files import atomic_path
from spacy_disfl.transcripts.cutlists import CutList

_FADE = 0.005  # seconds, on each side of a join
_BLOCK = 2**16  # samples
_SOUND_ONLY = re.compile(r"\.(aac|ac3|aiff?|au|caf|flac|m4[ab]|mka|mp[23]|og[ag]|opus|wav|wma|wv)")
# Whole-number samples travel as they are, so lossless sound stays bit for bit.
_RAW = {"s16": ("s16le", "<i2"), "s32": ("s32le", "<i4")}
_FLOAT = ("f32le", "<f4")
_MAX_FPS, _USUAL_FPS = 240, Fraction(30)


class Media(NamedTuple):
    """What ffprobe says of a file. The streams are its own records."""

    path: Path
    duration: float | None
    sounds: list[dict[str, Any]]
    picture: dict[str, Any] | None
    timecode: str | None
    libavformat: int  # ffmpeg's own version is free text

    @property
    def fps(self) -> Fraction:
        for key in ("r_frame_rate", "avg_frame_rate"):
            frames, seconds = map(int, (self.picture or {}).get(key, "0/0").split("/"))
            if 0 < frames <= _MAX_FPS * seconds:
                return Fraction(frames, seconds)
        return _USUAL_FPS

    def sound(self, track: int | None = None) -> dict[str, Any]:
        count = len(self.sounds)
        if not 1 <= (track or 1) <= count or track == 0 or (track is None and count > 1):
            raise DisflError(
                f"{self.path} has {count} sound track{'s' * (count > 1)}. Choose one with --track, "
                "counting from 1, or write an EDL."
            )
        return self.sounds[(track or 1) - 1]

    def check_fits(self, seconds: float, length: float | None = None) -> None:
        """Refuse a time that the recording does not reach."""
        length = self.duration if length is None else length
        if length is not None and seconds > length:
            raise DisflError(
                f"{self.path} ends at {length:.2f} s, before the cut at {seconds:.2f} s. "
                "Give the whole recording that was transcribed."
            )


def probe(path: str | Path) -> Media:
    if not Path(path).is_file():
        raise DisflError(f"Cannot read {path}: there is no such file. Check the path.")
    shown = ["-show_format", "-show_streams", "-show_library_versions", "-of", "json"]
    failure = f"Cannot read {path} as audio or video"
    with _running(["ffprobe", *shown, *_input(path)], failure, stdout=subprocess.PIPE) as process:
        output = process.communicate()[0]
    report = json.loads(output.decode(errors="replace"))
    streams, whole = report["streams"], report["format"]
    sounds = [s for s in streams if s.get("codec_type") == "audio" and s.get("channels")]
    if not sounds:
        raise DisflError(f"{path} has no sound. Give the recording that was transcribed.")
    pictures = (s for s in streams if s.get("codec_type") == "video")
    timecodes = (each.get("tags", {}).get("timecode") for each in [*streams, whole])
    return Media(
        Path(path),
        float(whole["duration"]) if "duration" in whole else None,
        sounds,
        next((s for s in pictures if not s["disposition"]["attached_pic"]), None),
        next(filter(None, timecodes), None),
        next(v["major"] for v in report["library_versions"] if v["name"] == "libavformat"),
    )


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
    sound, suffix = media.sound(track), Path(output).suffix.lower()
    if Path(output).exists() and Path(output).samefile(source):
        raise DisflError(f"{output} is the recording itself. Name another output.")
    last_cut = cuts[-1].start if cuts else 0.0
    if media.picture:  # The length of an MP3 is a guess until it has been decoded.
        media.check_fits(last_cut)
    rate, channels = int(sound["sample_rate"]), sound["channels"]
    raw, dtype = _RAW.get(sound.get("sample_fmt", "").removesuffix("p"), _FLOAT)
    pipe = ["-f", raw, "-ar", str(rate), "-ac", str(channels)]
    # Both ffmpegs keep the file's own timestamps, and count from the first sound, as a
    # recogniser does. Beside a picture, a gap in the sound is filled to keep them together.
    decode = ["-copyts", *_input(source), "-map", f"0:{sound['index']}"]
    decode += ["-af", "asetpts=PTS-STARTPTS,aresample=async=1"] if media.picture else []
    encode = ["-copyts", *pipe, "-i", "pipe:0", *_input(source)]

    with ExitStack() as stack:
        if media.picture and not _SOUND_ONLY.fullmatch(suffix):
            # In a file, as thousands of cuts would not fit on a command line.
            script = Path(stack.enter_context(tempfile.TemporaryDirectory())) / "filters"
            script.write_text(_picture_filters(cuts, media.fps, float(sound.get("start_time", 0))))
            encode += ["-map", f"1:{media.picture['index']}", "-r", str(media.fps)]
            encode += ["-/filter:v" if media.libavformat > 60 else "-filter_script:v", str(script)]
            encode += ["-crf", "18", "-q:v", "2"]  # An encoder takes the one that it knows.
        encode += ["-map", "0:a", "-map_metadata", "1", "-map_chapters", "-1"]
        encode += _same_quality(sound) if suffix == media.path.suffix.lower() else []
        temporary = stack.enter_context(atomic_path(output))
        encode += ["-y", f"file:{temporary.absolute()}"]
        encoder = stack.enter_context(
            _running(["ffmpeg", *encode], f"Cannot write {output}", stdin=subprocess.PIPE)
        )
        total = media.duration and round(media.duration)
        bar = stack.enter_context(
            tqdm(total=total, unit="s", unit_scale=True, leave=False, disable=not progress or None)
        )
        samples_in = samples_out = 0
        decode = ["ffmpeg", *decode, *pipe, "pipe:1"]
        # A broken pipe means that the encoder has stopped, and it says why.
        with (
            suppress(BrokenPipeError),
            _running(decode, f"Cannot decode {source}", stdout=subprocess.PIPE) as decoder,
        ):
            assert decoder.stdout and encoder.stdin
            read = _sample_reader(decoder.stdout, dtype, channels)

            def counted(count: int) -> Any:
                nonlocal samples_in
                block = read(count)
                samples_in += len(block)
                bar.update(len(block) / rate)
                return block

            for block in _spliced(counted, _dropped(cuts, rate), round(_FADE * rate)):
                encoder.stdin.write(block.tobytes())
                samples_out += len(block)
        if decoder.returncode == 0 and encoder.poll() is None:
            media.check_fits(last_cut, samples_in / rate)
            if not samples_out:
                raise DisflError(f"The cuts leave nothing of {source}. Check the list.")


def _input(path: str | Path) -> list[str]:
    # With `file:`, no name is an option or an address. Nor may a playlist reach the network.
    return ["-protocol_whitelist", "file", "-i", f"file:{Path(path).absolute()}"]


@contextmanager
def _running(command: list[str], failure: str, **pipes: Any) -> Iterator[subprocess.Popen[bytes]]:
    """A process that is waited for, or killed on an error. Its own error becomes one line."""
    with tempfile.TemporaryFile() as log:
        streams: dict[str, Any] = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.DEVNULL,
            **pipes,
        }
        try:
            process = subprocess.Popen(
                [command[0], "-v", "error", *command[1:]], stderr=log, **streams
            )
        except FileNotFoundError:
            raise DisflError(
                f"Audio and video need {command[0]}, which is not on the PATH. Install ffmpeg."
            ) from None
        with suppress(BrokenPipeError), process:
            try:
                yield process
            except BaseException:
                process.kill()
                raise
        if process.wait():
            log.seek(0)
            line = log.readline(1000).decode(errors="replace")
            cause = re.sub(r"^(\[[^]]*\] )+|file:.*?(: |'|$)", "", line.strip()).rstrip(".")
            raise DisflError(
                f"{failure} ({command[0]}: {cause}). Check the file and its extension."
            )


def _same_quality(sound: dict[str, Any]) -> list[str]:
    codec = sound.get("codec_name", "")
    if codec.startswith("pcm_") or codec in ("flac", "alac"):
        return ["-c:a", codec]
    # ffmpeg's default is 128 kbit/s or so, whatever came in.
    is_better = codec in ("mp3", "aac") and int(sound.get("bit_rate", 0)) > 128_000
    return ["-b:a", sound["bit_rate"]] if is_better else []


def _dropped(cuts: CutList, rate: float) -> list[tuple[int, int]]:
    """The samples or frames that each cut takes. Totals are rounded, so errors never add up."""
    ranges, before = [], 0
    for cut in cuts:
        join = cuts.retime(cut.start)
        at, after = math.ceil(round(join * rate, 3)), round((cut.end - join) * rate)
        if after > before:
            ranges.append((at + before, at + after))
            before = after
    return ranges


def _picture_filters(cuts: CutList, fps: Fraction, start: float) -> str:
    def is_kept(ranges: Sequence[tuple[int, int]]) -> str:
        """A binary search, as an expression that ffmpeg works out for each frame `n`."""
        if not ranges:
            return "1"
        i = len(ranges) // 2
        earlier, later = is_kept(ranges[:i]), is_kept(ranges[i + 1 :])
        return f"if(lt(n,{ranges[i][0]}),{earlier},if(gte(n,{ranges[i][1]}),{later}))"

    # After `fps` the time base is one frame, so a frame's timestamp is its number.
    select = is_kept(_dropped(cuts, float(fps)))
    return f"setpts=PTS-({start})/TB,fps={fps}:start_time=0,select='{select}',setpts=N"


def _sample_reader(stream: IO[bytes], dtype: str, channels: int) -> Callable[[int], Any]:
    import numpy as np

    width = np.dtype(dtype).itemsize * channels

    def read(count: int) -> Any:
        data = stream.read(count * width)
        return np.frombuffer(data[: len(data) - len(data) % width], dtype).reshape(-1, channels)

    return read


def _spliced(read: Callable[[int], Any], cuts: list[tuple[int, int]], fade: int) -> Iterator[Any]:
    """Blocks, (samples, channels), of the sound outside the cuts.

    A join is a crossfade that is centred on the cut's edges, so it costs no length.
    """
    import numpy as np

    def blocks(count: float) -> Iterator[Any]:
        while count > 0 and len(block := read(int(min(count, _BLOCK)))):
            count -= len(block)
            yield block

    def faded(leaving: Any, entering: Any) -> Any:
        gain = np.sin(np.linspace(0, np.pi / 2, len(leaving)))[:, None] ** 2
        return (leaving * (1 - gain) + entering * gain).astype(leaving.dtype)

    at = 0
    for (start, end), following in zip(cuts, [*cuts[1:], None], strict=False):
        room = min(fade, (following[0] - end) // 2) if following else fade
        half = min(room, start - at)
        yield from blocks(start - half - at)
        leaving = read(2 * half)
        # In a cut shorter than the fade, the two sides overlap.
        for _ in blocks(end - start - 2 * half):
            pass
        fresh = read(wanted := min(end - start, 2 * half))
        at = end + half
        if len(fresh) < wanted:  # The recording ends in this cut.
            yield faded(leaving[:half], 0)
        elif start == 0:
            opening = read(room)
            yield faded(np.zeros_like(opening), opening)
            at += room
        else:
            yield faded(leaving, np.concatenate([leaving, fresh])[wanted:])
    yield from blocks(math.inf)
