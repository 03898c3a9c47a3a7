"""Real files: another parser must find the kept words in the result, with their times."""

import json
import re
from pathlib import Path

import pylangacq
import pytest
import srt
import webvtt
from praatio import textgrid

from spacy_disfl import parse, read

SAMPLES = Path(__file__).parents[3] / "shared/data/samples"
NAMES = sorted(str(p.relative_to(SAMPLES)) for p in SAMPLES.glob("*/*") if p.suffix != ".md")
COMMON = ["the", "and", "a", "I", "you", "is", "it", "que", "bon", "world", "ingroup"]


def words(text):
    return re.findall(r"[^\W_]+", re.sub(r"<[^<>]*>", "", text).lower())


def cues(rows):
    """A word for each of (times, voice, text); a name before a colon holds until the next."""
    speaker = None
    for times, voice, text in rows:
        label = re.match(r"([A-Z]\w+(?: [A-Z]\w+)?): ", text)
        speaker = voice or (label[1] if label else speaker)
        yield from ((times, speaker, word) for word in words(text[label.end() if label else 0 :]))


def from_srt(path):
    return cues(((c.start, c.end), None, c.content) for c in srt.parse(path.read_text()))


def from_vtt(path):
    # One sample counts in bare seconds, which the standard and webvtt-py do not allow.
    clock = lambda time: f"{int(time[1]) // 60:02}:{int(time[1]) % 60:02}"  # noqa: E731
    text = re.sub(r"(?m)(?:^|(?<=--> ))(\d+)(?=\.\d{3}(?: -->|$))", clock, path.read_text())
    return cues(((c.start, c.end), c.voice, c.text) for c in webvtt.from_string(text))


def from_textgrid(path):
    tiers = [t for t in textgrid.openTextgrid(str(path), False).tiers if t.name != "phone"]
    return cues(
        (tuple(entry[:-1]), tier.name, entry.label) for tier in tiers for entry in tier.entries
    )


def from_chat(path):
    text = re.sub("↫[^↫]*↫", "", path.read_text())  # pylangacq reads a stutter as more words.
    said = [u for u in pylangacq.CHAT.from_strs([text], strict=False).utterances() if u.participant]
    return cues((u.time_marks, u.participant, " ".join(t.word for t in u.tokens)) for u in said)


def from_ctm(path):
    rows = map(str.split, path.read_text().splitlines())
    return cues(((*row[2:4], row[5]), row[1], row[4]) for row in rows)


def from_json(path):
    def walk(node, context):
        if isinstance(node, dict):
            own = [node.get(key) for key in ("start", "end", "start_time", "speaker", "confidence")]
            context = own if any(own[:3]) else context
            for key, value in node.items():
                if key in ("text", "word", "punctuated_word", "content", "transcript"):
                    yield from ((context, key, word) for word in words(value))
                yield from walk(value, context)
        elif isinstance(node, list):
            for item in node:
                yield from walk(item, context)

    return walk(json.loads(path.read_text()), None)


PARSERS = {
    ".srt": from_srt,
    ".vtt": from_vtt,
    ".TextGrid": from_textgrid,
    ".cha": from_chat,
    ".ctm": from_ctm,
    ".json": from_json,
}


@pytest.mark.parametrize("name", NAMES)
def test_kept_words_keep_their_times_and_speakers(rules, tmp_path, name):
    path = SAMPLES / name
    transcript, output = read(path), tmp_path / path.name
    assert transcript.to_bytes() == path.read_bytes()
    transcript.tag(rules(remove=COMMON)).write(output)
    before, after = (list(PARSERS[path.suffix](file)) for file in (path, output))
    remaining = iter(before)
    assert after
    assert all(word in remaining for word in after), "words were added, moved or changed"
    kept = [word for segment in transcript.segments for word in words(segment.fluent_text)]
    assert kept == [word for segment in read(output).segments for word in words(segment.text)]
    if any(segment.removals for segment in transcript.segments):
        assert output.read_bytes() != path.read_bytes()
    # A word that is gone from the speech is gone from every copy of it.
    gone = {word for s in transcript.segments for word in words(s.text)} - set(kept)
    assert not gone & {word for _, _, word in after}
    if all(s.start is not None for s in transcript.segments if s.text):
        converted = parse(transcript.render("vtt")).segments
        assert sorted(word for segment in converted for word in words(segment.text)) == sorted(kept)
