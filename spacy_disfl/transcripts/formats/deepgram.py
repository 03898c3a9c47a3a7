"""The JSON of Deepgram."""

from bisect import bisect_left
from typing import Any

from spacy_disfl.transcripts.align import from_words, interleave, spell_out
from spacy_disfl.transcripts.fields import Entry, each, get, inside, number
from spacy_disfl.transcripts.formats.recognisers import (
    Originals,
    RecogniserJson,
    is_emptied,
    read_word,
    write_text,
    write_words,
)
from spacy_disfl.transcripts.segments import Segment, TimedWord


class Deepgram(RecogniserJson):
    format = "deepgram"

    @staticmethod
    def fits(data: Any) -> bool:
        results = data.get("results") if isinstance(data, dict) else None
        return isinstance(results, dict) and "channels" in results

    def _read_data(self) -> list[Segment]:
        return inside(self.data, "results", self._read_results)

    def _read_results(self, results: Entry) -> list[Segment]:
        # The words of each alternative of each channel.
        self._channels = each(results, "channels", lambda c: each(c, "alternatives", _read_part))
        self._best = [alternatives[0] if alternatives else [] for alternatives in self._channels]
        original = Originals([w for words in self._best for w in words])
        labels: dict[TimedWord, Any] = {}

        def read_utterance(entry: Entry) -> list[TimedWord]:
            own = list(map(original, _read_part(entry)))
            if "speaker" in entry:
                labels.update(dict.fromkeys(own, entry["speaker"]))
            return own

        self._utterances = each(results, "utterances", read_utterance, required=False)
        inside(results, "paragraphs", _check_paragraphs, required=False)
        tracks = []
        for i, words in enumerate(self._best):
            channel = f"Channel {i}" if len(self._best) > 1 else ""
            entries = results["channels"][i]["alternatives"][0]["words"] if words else []
            found = [labels.get(w, e.get("speaker")) for w, e in zip(words, entries, strict=True)]
            names = [channel if n is None else f"{channel} Speaker {n}".strip() for n in found]
            tracks.append(from_words(words, [name or None for name in names]))
            self._alternatives += [spell_out(other) for other in self._channels[i][1:]]
        return interleave(tracks)

    def _write_data(self) -> Any:
        results = dict(self.data["results"])
        results["channels"] = [
            channel
            | {"alternatives": list(map(_write_part, channel["alternatives"], words, strict=False))}
            for channel, words in zip(results["channels"], self._channels, strict=True)
        ]
        if self._utterances:
            pairs = zip(results["utterances"], self._utterances, strict=True)
            results["utterances"] = [_write_part(e, w) for e, w in pairs if not is_emptied(w)]
        if results.get("paragraphs") and self._best:
            results["paragraphs"] = _write_paragraphs(results["paragraphs"], self._best)
        return self.data | {"results": results}


def _read_part(entry: Entry) -> list[TimedWord]:
    inside(entry, "paragraphs", _check_paragraphs, required=False)
    return each(entry, "words", read_word)


def _check_paragraphs(entry: Entry) -> None:
    def check(sentence: Entry) -> object:
        return get(sentence, "text", str), number(sentence, "start"), number(sentence, "end")

    get(entry, "transcript", str, required=False)
    each(entry, "paragraphs", lambda paragraph: each(paragraph, "sentences", check), required=False)


def _write_part(part: Entry, words: list[TimedWord]) -> Entry:
    """An alternative or an utterance."""
    written = write_text(part, "transcript", words) | {"words": write_words(part["words"], words)}
    if part.get("paragraphs"):
        written["paragraphs"] = _write_paragraphs(part["paragraphs"], [words])
    return written


def _write_paragraphs(entry: Entry, channels: list[list[TimedWord]]) -> Entry:
    """Sentences have no word lists, so their words are found by time."""
    starts = [[word.start or 0.0 for word in words] for words in channels]
    # The transcript has a block for each paragraph, after a label where the speaker changes.
    rest, at, label = entry.get("transcript") or "", 0, ""
    paragraphs, blocks = [], []
    for paragraph in entry.get("paragraphs") or []:
        i = paragraph["channel"] if paragraph.get("channel") in range(len(channels)) else 0
        sentences, removed = [], 0
        for sentence in paragraph["sentences"]:
            first, last = (
                bisect_left(starts[i], number(sentence, k) or 0) for k in ("start", "end")
            )
            words = channels[i][first : max(last, first + 1)]
            removed += sum(not word.fluent_text for word in words)
            sentences.append(write_text(sentence, "text", words))
        old = " ".join(sentence["text"] for sentence in paragraph["sentences"])
        sentences = [sentence for sentence in sentences if sentence["text"]]
        if (found := rest.find(old, at, at + len(old) + 100)) >= 0:
            label = rest[at:found] if rest[at:found].strip() or not label else label
            at = found + len(old)
            if sentences:
                blocks.append(label + " ".join(sentence["text"] for sentence in sentences))
                label = ""
        if sentences:
            paragraphs.append(paragraph | {"sentences": sentences})
            if isinstance(paragraph.get("num_words"), int):
                paragraphs[-1]["num_words"] -= removed
    written = {"paragraphs": paragraphs, "transcript": "".join(blocks) + rest[at:]}
    return {key: value and written.get(key, value) for key, value in entry.items()}
