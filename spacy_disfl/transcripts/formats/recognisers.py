"""What the JSON of speech recognisers has in common."""

import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, ClassVar

from spacy_disfl.errors import DisflError
from spacy_disfl.scheme import bare
from spacy_disfl.transcripts.align import changes_of, mirror
from spacy_disfl.transcripts.clock import Retime, format_like
from spacy_disfl.transcripts.fields import Entry, FieldError, dump, get, load, number
from spacy_disfl.transcripts.segments import Segment, TimedWord
from spacy_disfl.transcripts.transcript import Transcript

_TIMES = frozenset({"start", "end", "start_time", "end_time"})
_DURATIONS = frozenset({"duration", "audio_duration"})  # of the whole recording, in seconds


class RecogniserJson(Transcript):
    """As a format of its own, `json`, it stands for whichever subclass fits the shape."""

    format = "json"
    extensions = (".json",)
    signature = r'\{\s*"|\[\s*\{'
    per_second: ClassVar[int] = 1

    def __init__(self, source: str, data: Any, **options: Any) -> None:
        self.data = data
        super().__init__(source, **options)

    @classmethod
    def open(cls, source: str, **options: Any) -> Transcript:
        name = options["name"]
        if not source.strip():
            raise DisflError(f"{name} is empty. Export it again.")
        try:
            data = load(source.removeprefix("\ufeff"))
        except json.JSONDecodeError as error:
            remedy = "pass --format jsonl" if error.msg == "Extra data" else "export it again"
            raise DisflError(
                f"{name}, line {error.lineno}, column {error.colno}: the JSON is cut off or "
                f"malformed ({error.msg.removesuffix(' at')}). Mend it, or {remedy}."
            ) from None
        kinds = cls.__subclasses__() or [cls]
        if kind := next((kind for kind in kinds if kind.fits(data)), None):
            return kind(source, data, **options)
        raise DisflError(
            f"{name}: this is not the JSON of {', '.join(kind.format for kind in kinds)}. "
            "Save the recogniser's whole result, or use JSON Lines with --field."
        )

    @staticmethod
    def fits(data: Any) -> bool:
        raise NotImplementedError

    def _read_data(self) -> list[Segment]:
        raise NotImplementedError

    def _write_data(self) -> Any:
        """A clean copy of `data`, which shares the parts that did not change."""
        raise NotImplementedError

    def _read(self) -> list[Segment]:
        try:
            return self._read_data()
        except FieldError as error:
            raise self.error(f"{error.path} {error.problem}. Mend that field.") from None

    def _write(self, retime: Retime | None) -> str:
        data = self._write_data()
        return dump(self._retimed(data, retime) if retime else data, like=self.source)

    def _retimed(self, node: Any, retime: Retime) -> Any:
        if isinstance(node, list):
            return [self._retimed(item, retime) for item in node]
        if not isinstance(node, dict):
            return node
        units = dict.fromkeys(_TIMES & node.keys(), self.per_second)
        units = units or dict.fromkeys(_DURATIONS, 1)
        return {
            key: _remap(value, retime, units[key]) if key in units else self._retimed(value, retime)
            for key, value in node.items()
        }


def _remap(value: Any, retime: Retime, unit: int) -> Any:
    try:
        seconds = number({"": value}, "", unit)
    except FieldError:  # An unknown field of the same name.
        return value
    if seconds is None:
        return value
    if isinstance(value, str):
        return format_like(retime(seconds), value)
    return round(retime(seconds) * unit, 6 if unit == 1 else None)


def respell(written: str, text: str) -> str:
    """`text` inside the white space of `written`, which Whisper puts before every word."""
    return written.replace(written.strip(), text, 1)


def word_key(entry: Entry) -> str:
    """The field that has a word as it is written in the text."""
    if "punctuated_word" in entry:
        return "punctuated_word"
    return "text" if "text" in entry and "word" not in entry else "word"


def read_word(entry: Entry, per_second: int = 1) -> TimedWord:
    scored = "probability" if "probability" in entry else "score" if "score" in entry else None
    return TimedWord(
        get(entry, word_key(entry), str).strip(),
        number(entry, "start", per_second),
        number(entry, "end", per_second),
        number(entry, scored or "confidence"),
    )


def write_words(entries: Sequence[Entry], words: Sequence[TimedWord]) -> list[Entry]:
    """A word list without the removed words, and with the mended ones respelt."""
    written = []
    for entry, word in zip(entries, words, strict=True):
        if word.mended:
            key = word_key(entry)
            entry = entry | {key: respell(entry[key], word.mended)}
            if key == "punctuated_word" and bare(word.mended) != bare(word.text):
                entry["word"] = bare(word.mended)  # `b-but` became `but`
        if not word.removal and word.mended != "":
            written.append(entry)
    return written


def write_text(entry: Entry, key: str, words: Sequence[TimedWord]) -> Entry:
    """An entry whose text under `key`, if it has any, is in step with `words`."""
    if not isinstance(entry.get(key), str):
        return entry
    return entry | {key: mirror([entry[key]], changes_of(words))[0]}


def is_emptied(words: Sequence[TimedWord]) -> bool:
    return bool(words) and not any(word.fluent_text for word in words)


class Originals:
    """Finds the word of the main list that a word of a second list repeats."""

    def __init__(self, words: Sequence[TimedWord]) -> None:
        self._waiting = defaultdict(list)
        for word in reversed(words):
            self._waiting[word.start, word.end, word.text].append(word)

    def __call__(self, copy: TimedWord) -> TimedWord:
        same = self._waiting.get((copy.start, copy.end, copy.text))
        return same.pop() if same else copy
