"""The JSON of AWS Transcribe, where punctuation marks are items of their own."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from spacy_disfl.transcripts.align import from_words, interleave, spell_out
from spacy_disfl.transcripts.fields import Entry, FieldError, each, get, inside, number
from spacy_disfl.transcripts.formats.recognisers import (
    Originals,
    RecogniserJson,
    is_emptied,
    write_text,
)
from spacy_disfl.transcripts.segments import Segment, TimedWord

_MARKS = ".,?!:;…。、？！"


class _Items(NamedTuple):
    words: list[TimedWord]
    groups: list[list[Entry]]  # each word's item, and then its punctuation


class AwsTranscribe(RecogniserJson):
    format = "aws"

    @staticmethod
    def fits(data: Any) -> bool:
        results = data.get("results") if isinstance(data, dict) else None
        return isinstance(results, dict) and ("items" in results or "transcripts" in results)

    def _read_data(self) -> list[Segment]:
        return inside(self.data, "results", self._read_results)

    def _read_results(self, results: Entry) -> list[Segment]:
        self._items = _read_items(results)
        self._channels = _each_inside(results, "channel_labels", "channels", _read_items)
        self._labels = _each_inside(results, "speaker_labels", "segments", _read_labels)
        self._segments = each(
            results, "segments", lambda s: each(s, "alternatives", _read_items), required=False
        )
        each(results, "transcripts", dict, required=False)
        each(results, "audio_segments", lambda s: get(s, "items", list), required=False)
        labels = {start: speaker for speaker, starts in self._labels for start in starts}

        words, channels = self._items.words, {}
        original = Originals(words if self._channels else [])
        for i, channel in enumerate(self._channels):
            channel.words[:] = map(original, channel.words)
            channels.update(dict.fromkeys(channel.words, f"ch_{i}"))
        original = Originals(words if self._segments else [])
        for best, *others in filter(None, self._segments):
            best.words[:] = map(original, best.words)
            self._alternatives += [spell_out(other.words) for other in others]
        tracks = defaultdict(list)
        for word, (item, *_) in zip(*self._items, strict=True):
            speaker = labels.get(word.start) or item.get("speaker_label") or channels.get(word)
            tracks[channels.get(word)].append((word, speaker and str(speaker)))
        return interleave([from_words(*zip(*track, strict=True)) for track in tracks.values()])

    def _write_data(self) -> Any:
        results, words = dict(self.data["results"]), self._items.words
        groups = _write_groups(self._items)
        results["items"] = [item for group in groups for item in group]
        if results.get("transcripts"):
            # With several channels, the text has them in turn, whatever order the items are in.
            said = [word for channel in self._channels for word in channel.words] or words
            results["transcripts"] = [
                write_text(t, "transcript", said) for t in results["transcripts"]
            ]
        if self._channels:
            channels = map(
                _write_part, results["channel_labels"]["channels"], self._channels, strict=False
            )
            results["channel_labels"] = results["channel_labels"] | {"channels": list(channels)}
        if self._segments:
            results["segments"] = [
                entry
                | {
                    "alternatives": list(
                        map(_write_part, entry["alternatives"], items, strict=False)
                    )
                }
                for entry, items in zip(results["segments"], self._segments, strict=True)
                if not (items and is_emptied(items[0].words))
            ]
        if self._labels:
            results["speaker_labels"] = self._write_labels(results["speaker_labels"])
        if results.get("audio_segments"):
            index = {str(group[0].get("id")): i for i, group in enumerate(self._items.groups)}
            entries, results["audio_segments"] = results["audio_segments"], []
            for entry in entries:
                own = [index[key] for key in map(str, entry["items"]) if key in index]
                if not is_emptied(said := [words[i] for i in own]):
                    ids = [item["id"] for i in own for item in groups[i] if "id" in item]
                    written = write_text(entry, "transcript", said) | {"items": ids}
                    results["audio_segments"].append(written)
        return self.data | {"results": results}

    def _write_labels(self, labels: Entry) -> Entry:
        """These name the words by their times alone."""
        words, segments = self._items.words, []
        gone = {word.start for word in words if word.removal}
        gone -= {word.start for word in words if not word.removal}
        for segment, (_, starts) in zip(labels["segments"], self._labels, strict=True):
            kept = [
                item for item, at in zip(segment["items"], starts, strict=True) if at not in gone
            ]
            if kept or not starts:
                segments.append(segment | {"items": kept})
        return labels | {"segments": segments}


def _each_inside[T](results: Entry, key: str, name: str, read: Callable[[Entry], T]) -> list[T]:
    return inside(results, key, partial(each, key=name, read=read, required=False), required=False)


def _read_labels(segment: Entry) -> tuple[Any, list[float | None]]:
    return segment.get("speaker_label"), each(segment, "items", partial(number, key="start_time"))


def _best(item: Entry) -> Entry:
    """What holds an item's content: its first alternative, or in `segments` the item itself."""
    return item if "content" in item else item["alternatives"][0]


def _read_items(entry: Entry) -> _Items:
    items = _Items([], [])

    def read(item: Entry) -> None:
        best = item if "content" in item else next(iter(get(item, "alternatives", list)), None)
        if not isinstance(best, dict):
            raise FieldError("alternatives", "should open with an object")
        content = get(best, "content", str)
        if item.get("type") == "punctuation" and items.words:
            items.words[-1].text += content
            items.groups[-1].append(item)
        else:
            start, end = number(item, "start_time"), number(item, "end_time")
            items.words.append(TimedWord(content, start, end, number(best, "confidence")))
            items.groups.append([item])

    each(entry, "items", read)
    return items


def _with_content(item: Entry, content: str) -> Entry:
    best = _best(item) | {"content": content}
    return best if "content" in item else item | {"alternatives": [best, *item["alternatives"][1:]]}


def _write_groups(items: _Items) -> list[list[Entry]]:
    written: list[list[Entry]] = []
    spare: list[Entry] = []  # the punctuation of the removed words that follow
    for word, group in zip(reversed(items.words), reversed(items.groups), strict=True):
        if not word.fluent_text:
            spare += group[1:]
            written.append([])
            continue
        if word.mended is not None:
            own = _best(group[0])["content"]  # It may end in a mark of its own, as `Dr.` does.
            length = len(word.mended.rstrip(_MARKS)) + len(own) - len(own.rstrip(_MARKS))
            marks = {_best(item)["content"]: item for item in spare + group[1:]}
            blank = {"alternatives": [{"confidence": "0.0"}], "type": "punctuation"}
            model = next(iter(marks.values()), blank)
            group = [_with_content(group[0], word.mended[:length])]
            if mark := word.mended[length:]:
                group.append(marks.get(mark) or _with_content(model, mark))
        written.append(group)
        spare = []
    return written[::-1]


def _write_part(entry: Entry, items: _Items) -> Entry:
    written = [item for group in _write_groups(items) for item in group]
    return write_text(entry, "transcript", items.words) | {"items": written}
