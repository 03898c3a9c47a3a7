"""Running ffmpeg and ffprobe, and what they say of a recording."""

import json
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path
from subprocess import DEVNULL, PIPE
from typing import Any, NamedTuple

from spacy_disfl.errors import DisflError

MAX_FPS = 240
_USUAL_FPS = Fraction(30)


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
            if 0 < frames <= MAX_FPS * seconds:
                return Fraction(frames, seconds)
        return _USUAL_FPS

    def sound(self, track: int | None = None) -> dict[str, Any]:
        count = len(self.sounds)
        track = 1 if track is None and count == 1 else track
        if track is None or not 1 <= track <= count:
            raise DisflError(
                f"{self.path} has {count} sound track{'s' * (count > 1)}. Choose one with --track, "
                "counting from 1, or write an EDL."
            )
        return self.sounds[track - 1]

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
    with running(["ffprobe", *shown, *as_input(path)], failure, stdout=PIPE) as process:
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


def as_input(path: str | Path) -> list[str]:
    # With `file:`, no name is an option or an address. Nor may a playlist reach the network.
    return ["-protocol_whitelist", "file", "-i", f"file:{Path(path).absolute()}"]


@contextmanager
def running(
    command: list[str], failure: str, is_incomplete: Callable[[], bool] = bool, **pipes: Any
) -> Iterator[subprocess.Popen[bytes]]:
    """A process that is waited for, or killed on an error. Its own error becomes one line.

    ffmpeg reads past damage and exits with 0. That counts as failure if `is_incomplete`.
    """
    with tempfile.TemporaryFile() as log:
        streams: dict[str, Any] = {"stdin": DEVNULL, "stdout": DEVNULL, "stderr": log, **pipes}
        try:
            process = subprocess.Popen([command[0], "-v", "error", *command[1:]], **streams)
        except FileNotFoundError:
            raise DisflError(
                f"Audio and video need {command[0]}, which is not on the PATH. Install ffmpeg."
            ) from None
        try:
            yield process
        except BaseException as error:
            # If its input pipe broke, it has stopped by itself, and says why.
            if not (isinstance(error, BrokenPipeError) and process.stdin):
                process.kill()
                raise
        finally:
            for pipe in filter(None, (process.stdin, process.stdout)):
                with suppress(BrokenPipeError):
                    pipe.close()
            process.wait()
        log.seek(0)
        line = log.readline(1000).decode(errors="replace").strip()
        if process.returncode or (line and is_incomplete()):
            cause = re.sub(r"^(\[[^]]*\] )+|file:.*?(: |'|$)", "", line).rstrip(".")
            raise DisflError(f"{failure} ({command[0]}: {cause}). Check the file and its format.")
