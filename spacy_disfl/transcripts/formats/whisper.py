"""The JSON of Whisper, its API, faster-whisper, whisper-timestamped and WhisperX."""

import re
from itertools import chain
from statistics import mode
from typing import Any

from spacy_disfl.transcripts.align import locate, mirror, pair_up, with_words
from spacy_disfl.transcripts.fields import Entry, each, get, number
from spacy_disfl.transcripts.formats.recognisers import (
    RecogniserJson,
    read_word,
    respell,
    write_words,
)
from spacy_disfl.transcripts.segments import Segment, TimedWord, join

_WORD_LISTS = ("word_segments", "words")  # at the top level: WhisperX's, and OpenAI's


class Whisper(RecogniserJson):
    format = "whisper"

    @staticmethod
    def fits(data: Any) -> bool:
        if isinstance(data, list):
            return all(isinstance(entry, dict) and "text" in entry for entry in data[:1])
        if not isinstance(data, dict) or "status" in data:
            return False
        return "segments" in data or isinstance(data.get("text"), str)

    def _read_data(self) -> list[Segment]:
        top = self._top = {"segments": self.data} if isinstance(self.data, list) else self.data
        if top.get("segments") is None and "text" in top:
            segments = [Segment(get(top, "text", str).strip())]
        else:
            segments = each(top, "segments", _read_segment)
        own = [word for segment in segments for word in segment.words]
        self._lists = {key: each(top, key, read_word) for key in _WORD_LISTS if top.get(key)}
        for words in self._lists.values():
            if own:
                for i, j in pair_up([word.text for word in words], [word.text for word in own]):
                    words[i] = own[j]
            else:
                _share_out(words, segments)
                own = words
        return segments

    def _write_data(self) -> Any:
        top = dict(self._top)
        if top.get("segments"):
            pairs = zip(top["segments"], self.segments, strict=True)
            top["segments"] = [_write_segment(e, s) for e, s in pairs if not s.is_emptied]
        for key, words in self._lists.items():
            top[key] = write_words(top[key], words)
        if isinstance(top.get("text"), str):
            (top["text"],) = mirror([top["text"]], list(chain(*map(_changes, self.segments))))
        return top["segments"] if isinstance(self.data, list) else top


def _read_segment(entry: Entry) -> Segment:
    words = each(entry, "words", read_word, required=False)
    speaker = entry.get("speaker")
    if speaker is None and words and "speaker" in entry["words"][0]:
        speaker = mode(str(word["speaker"]) for word in entry["words"] if "speaker" in word)
    text, start, end = get(entry, "text", str).strip(), number(entry, "start"), number(entry, "end")
    segment = Segment(text, None if speaker is None else str(speaker), start, end)
    return with_words(segment, words) if words else segment


def _share_out(words: list[TimedWord], segments: list[Segment]) -> None:
    """Give segments their words, where only the top level lists them."""
    whole, i = join(segments), 0
    for word, chars in zip(words, locate(whole.text, [word.text for word in words]), strict=True):
        if not segments:
            return
        if chars:
            while chars[0] > whole.offsets[i] + len(segments[i].text):
                i += 1
            word.chars = (chars[0] - whole.offsets[i], chars[1] - whole.offsets[i])
        segments[i].words.append(word)
    if segments[0].start is None and len(segments) == 1:
        segments[0].start, segments[0].end = words[0].start, words[-1].end


def _write_segment(entry: Entry, segment: Segment) -> Entry:
    if segment.cells is None:
        return entry
    written = entry | {"text": respell(entry["text"], segment.fluent_text)}
    if entry.get("words"):
        written["words"] = write_words(entry["words"], segment.words)
    chars = entry.get("chars")  # WhisperX's alignment of single characters
    if isinstance(chars, list) and len(chars) == len(entry["text"]):
        lead, _, trail = entry["text"].partition(segment.text)
        pairs = zip(chars, [*lead, *segment.cells, *trail], strict=True)
        written["chars"] = [e | {"char": c} for e, cell in pairs for c in cell if type(e) is dict]
    return written


def _changes(segment: Segment) -> list[tuple[str, str]]:
    if segment.cells is None:
        return [(segment.text, segment.text)]
    words = re.finditer(r"\S+", segment.text)
    return [(word[0], "".join(segment.cells[slice(*word.span())]).strip()) for word in words]
