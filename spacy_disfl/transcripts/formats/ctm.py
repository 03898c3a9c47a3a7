"""NIST's time-marked words: `file channel start duration word [confidence ...]`."""

import math
import re
from collections import defaultdict

from spacy_disfl.transcripts.align import from_words, interleave
from spacy_disfl.transcripts.clock import Retime
from spacy_disfl.transcripts.segments import Segment, TimedWord
from spacy_disfl.transcripts.transcript import Transcript, split_lines


class Ctm(Transcript):
    format = "ctm"
    extensions = (".ctm",)
    signature = r"(?:\S+ +\S+ +\d+\.\d+ +\d+\.\d+ +\S+(?: +[\d.]+)?\r?\n){2}"

    def _read(self) -> list[Segment]:
        self._lines = split_lines(self.source)
        self._words: dict[int, TimedWord] = {}  # by line
        files: dict[str, dict[str, list[TimedWord]]] = defaultdict(lambda: defaultdict(list))
        for i, line in enumerate(self._lines):
            fields = line.split()
            if not fields or fields[0].startswith(";;"):
                continue
            start, duration, confidence = _number(fields, 2), _number(fields, 3), _number(fields, 5)
            if start is None or duration is None or len(fields) < 5:
                raise self.error("expected `file channel start duration word`.", line=i + 1)
            word = self._words[i] = TimedWord(
                fields[4], start, round(start + duration, 6), confidence
            )
            files[fields[0]][fields[1]].append(word)
        segments = []
        for file, channels in files.items():
            prefix = f"{file} " if len(files) > 1 else ""
            names = [prefix + name if prefix or len(channels) > 1 else None for name in channels]
            tracks = [
                from_words(w, [n] * len(w)) for n, w in zip(names, channels.values(), strict=True)
            ]
            segments += interleave(tracks)
        return segments

    def _write(self, retime: Retime | None) -> str:
        lines = list(self._lines)
        for i, word in self._words.items():
            if not word.fluent_text:
                lines[i] = ""
            elif retime or word.mended:
                parts = re.split(r"(\S+)", lines[i])  # Field n is part 2n + 1.
                parts[9] = word.fluent_text
                if retime:
                    start, end = retime(word.start or 0.0), retime(word.end or 0.0)
                    parts[5], parts[7] = f"{start:.3f}", f"{end - start:.3f}"
                lines[i] = "".join(parts)
        return "".join(lines)


def _number(fields: list[str], index: int) -> float | None:
    try:
        value = float(fields[index])
    except IndexError, ValueError:
        return None
    return value if math.isfinite(value) else None
