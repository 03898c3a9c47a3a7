"""The JSON of AssemblyAI."""

from typing import Any

from spacy_disfl.transcripts.align import from_words
from spacy_disfl.transcripts.fields import Entry, each
from spacy_disfl.transcripts.formats.recognisers import (
    Originals,
    RecogniserJson,
    is_emptied,
    read_word,
    write_text,
    write_words,
)
from spacy_disfl.transcripts.segments import Segment, TimedWord


class AssemblyAI(RecogniserJson):
    format = "assemblyai"
    per_second = 1000

    @staticmethod
    def fits(data: Any) -> bool:
        if not isinstance(data, dict) or "words" not in data:
            return False
        first = data["words"][0] if isinstance(data["words"], list) and data["words"] else None
        return "status" in data or (isinstance(first, dict) and "text" in first)

    def _read_data(self) -> list[Segment]:
        data = self.data
        words = self._words = each(data, "words", self._read_word)
        speakers = dict(zip(words, map(_speaker, data["words"]), strict=True))
        original = Originals(words if data.get("utterances") else [])

        def read_utterance(entry: Entry) -> list[TimedWord]:
            own = each(entry, "words", lambda word: original(self._read_word(word)))
            speakers.update(dict.fromkeys(own, _speaker(entry)))
            return own

        self._utterances = each(data, "utterances", read_utterance, required=False)
        # Early results repeat the word list as `segments`.
        self._segments = each(data, "segments", self._read_word, required=False)
        if self._segments:
            self._segments = list(map(Originals(words), self._segments))
        return from_words(words, [speakers[word] for word in words])

    def _read_word(self, entry: Entry) -> TimedWord:
        return read_word(entry, self.per_second)

    def _write_data(self) -> Any:
        data = _write_part(self.data, self._words)
        if self._utterances:
            pairs = zip(data["utterances"], self._utterances, strict=True)
            data["utterances"] = [_write_part(*pair) for pair in pairs if not is_emptied(pair[1])]
        if self._segments:
            data["segments"] = write_words(data["segments"], self._segments)
        return data


def _speaker(entry: Entry) -> str | None:
    speaker = entry.get("channel") if entry.get("speaker") is None else entry["speaker"]
    return None if speaker is None else str(speaker)


def _write_part(entry: Entry, words: list[TimedWord]) -> Entry:
    return write_text(entry, "text", words) | {"words": write_words(entry["words"], words)}
