"""What the cuts leave of a recording, as a CMX 3600 edit decision list."""

import math
import re
from fractions import Fraction

from spacy_disfl.errors import DisflError
from spacy_disfl.transcripts.cutlists import CutList, describe
from spacy_disfl.transcripts.media_ffmpeg import MAX_FPS, Media

_TIMECODE = re.compile(r"(\d\d):(\d\d):(\d\d)([:;.])(\d{2,3})")


def to_edl(cuts: CutList, media: Media, fps: float | None = None) -> str:
    """An event for each part that stays. A cut shrinks to whole frames, away from kept words.

    `fps` is the timeline's rate: by default the picture's, or 30 for sound alone.
    """
    if fps is not None and not 1 <= fps <= MAX_FPS:
        raise DisflError(f"The frame rate is {fps}; it must be from 1 to {MAX_FPS}.")
    if media.duration is None:
        raise DisflError(f"{media.path} does not state its length. Copy it with ffmpeg -c copy.")
    media.check_fits(cuts[-1].start if cuts else 0)
    rate = media.fps if fps is None else Fraction(fps)
    nominal = max(round(rate), 1)
    if abs(rate - (ntsc := Fraction(nominal * 1000, 1001))) < 0.005 < abs(rate - nominal):
        rate = ntsc  # 29.97 is short for 30000/1001.
    # A camera's file has its own clock, by which an editor finds the frames.
    stamp = _TIMECODE.fullmatch(media.timecode or "") or _TIMECODE.fullmatch("00:00:00:00")
    assert stamp
    hours, minutes, seconds, frames = map(int, stamp.group(1, 2, 3, 5))
    # Drop-frame timecode skips this many numbers in each minute but every tenth.
    skips = nominal // 15 if stamp[4] != ":" and nominal % 30 == 0 else 0
    minutes += 60 * hours
    origin = (60 * minutes + seconds) * nominal + frames - skips * (minutes - minutes // 10)

    def timecode(frame: int) -> str:
        tens, rest = divmod(frame, 600 * nominal - 9 * skips)
        frame += skips * (9 * tens + max(rest - skips, 0) // (60 * nominal - skips))
        whole, part = divmod(frame, nominal)
        return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{':;'[skips > 0]}{part:02}"

    name = " ".join(media.path.name.split())
    channels = ("A" if media.sounds[0]["channels"] == 1 else "AA") + "/V" * bool(media.picture)
    channels = "B" if channels == "A/V" else channels
    lines = [f"TITLE: {name[:70]}", f"FCM: {'DROP' if skips else 'NON-DROP'} FRAME"]
    edges = [
        (math.ceil(round(cut.start * rate, 6)), math.floor(round(cut.end * rate, 6)), describe(cut))
        for cut in cuts
    ]
    length = math.floor(round(media.duration * rate, 3))
    at = recorded = event = 0
    for start, end, description in [*(e for e in edges if e[0] < e[1]), (length, length, "")]:
        if (kept := min(start, length) - at) > 0:
            event += 1
            times = map(timecode, (origin + at, origin + at + kept, recorded, recorded + kept))
            lines += ["", f"{event:03}  AX       {channels:<5} C        {' '.join(times)}"]
            lines += [f"* FROM CLIP NAME: {name}"]
            lines += [f"* CUT AFTER: {description[:200]}"] if description else []
            recorded += kept
        at = end
    return "\n".join(lines) + "\n"
