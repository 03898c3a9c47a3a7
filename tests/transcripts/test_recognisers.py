"""Each case builds the same result twice: as it was said, and as it should come back."""

import json

import pytest

from spacy_disfl import DisflError, parse

# Utterances of (speaker, [(word, second)]).
SAID = [
    ("A", [("Um,", 0), ("we", 1)]),
    ("A", [("we", 2), ("left,", 3), ("uh.", 4)]),
    ("B", [("Um.", 5)]),
    ("A", [("Good", 6), ("b-bye.", 7)]),
]
MEANT = [
    ("A", []),
    ("A", [("We", 2), ("left.", 3)]),
    ("B", []),
    ("A", [("Good", 6), ("bye.", 7)]),
]


def spelt(words):
    return " ".join(word for word, _ in words)


def parts(utterances):
    """Those that have words, with the start and end that they had as said."""
    pairs = zip(utterances, SAID, strict=True)
    return [(who, words, said[0][1], said[-1][1] + 1) for (who, words), (_, said) in pairs if words]


def flat(utterances):
    return [word for _, words in utterances for word in words]


def whisperx(utterances, scale=1):
    def listed(words):
        # One word has a stray speaker, and one has no times.
        return [
            {"word": f" {word}", "score": 0.5, "speaker": "Z" if at == 2 else "A"}
            | ({} if at == 6 else {"start": at * scale, "end": (at + 1) * scale})
            for word, at in words
        ]

    segments = [
        {
            "start": a * scale,
            "end": b * scale,
            "text": f" {spelt(w)}",
            "words": listed(w),
            "speaker": who,
        }
        for who, w, a, b in parts(utterances)
    ]
    words = flat(utterances)
    return {
        "text": f" {spelt(words)}",
        "segments": segments,
        "word_segments": listed(words),
        "é": 1,
    }


def openai(utterances, scale=1):
    segments = [
        {"start": a * scale, "end": b * scale, "text": spelt(w)} for _, w, a, b in parts(utterances)
    ]
    words = [
        {"word": w, "start": at * scale, "end": (at + 1) * scale} for w, at in flat(utterances)
    ]
    return {
        "duration": 8 * scale,
        "text": spelt(flat(utterances)),
        "segments": segments,
        "words": words,
    }


def wscribe(utterances, scale=1):
    def times(start, end):
        return {"start": f"00:00:{start * scale:02}.000", "end": f"00:00:{end * scale:02}.000"}

    return [
        {"text": spelt(words), "words": [{"text": w} | times(at, at + 1) for w, at in words]}
        | times(a, b)
        for _, words, a, b in parts(utterances)
    ]


def assemblyai(utterances, scale=1):
    def part(words):
        ms = 1000 * scale
        listed = [{"text": w, "start": at * ms, "end": (at + 1) * ms} for w, at in words]
        return {"text": spelt(words), "words": listed}

    said = [part(words) | {"speaker": who} for who, words, _, _ in parts(utterances)]
    return part(flat(utterances)) | {
        "status": "completed",
        "utterances": said,
        "audio_duration": 8 * scale,
    }


def deepgram(utterances, scale=1):
    def part(words):
        listed = [
            {
                "word": w.strip(",.").lower(),
                "punctuated_word": w,
                "start": at * scale,
                "end": (at + 1) * scale,
            }
            for w, at in words
        ]
        return {"transcript": spelt(words), "words": listed}

    paragraphs, transcript, last = [], "", None
    for who, words, a, b in parts(utterances):
        sentence = {"text": spelt(words), "start": a * scale, "end": b * scale}
        paragraphs.append({"sentences": [sentence], "num_words": len(words)})
        label = "" if (who, a) == ("A", 2) and last else f"Speaker {who}: "
        transcript += ("\n\n" if last else "\n") + label + spelt(words)
        last = who
    best = part(flat(utterances)) | {
        "paragraphs": {"transcript": transcript, "paragraphs": paragraphs}
    }
    other = part([("so", 0), *([("um", 1)] if utterances is SAID else [])])
    said = [part(words) | {"speaker": who} for who, words, _, _ in parts(utterances)]
    return {"results": {"channels": [{"alternatives": [best, other]}], "utterances": said}}


def aws(utterances, scale=1):
    def times(at):
        return {"start_time": f"{at * scale}.000", "end_time": f"{(at + 1) * scale}.000"}

    def items(words):
        for word, at in words:
            content = word.rstrip(",.")
            yield {
                "id": 2 * at,
                "type": "pronunciation",
                "alternatives": [{"content": content}],
            } | times(at)
            if content != word:
                number = 9 if word == "left." else 2 * at + 1  # It is the full stop of `uh.`
                yield {"id": number, "type": "punctuation", "alternatives": [{"content": word[-1]}]}

    said, words = parts(utterances), flat(utterances)
    labels = [{"speaker_label": who, "items": [times(at) for _, at in w]} for who, w, _, _ in said]
    results = {
        "transcripts": [{"transcript": spelt(words)}],
        "items": list(items(words)),
        "speaker_labels": {"segments": labels},
        "channel_labels": {"channels": [{"items": list(items(words))}]},
        "segments": [
            {"alternatives": [{"transcript": spelt(w), "items": list(items(w))}]}
            for _, w, _, _ in said
        ],
        "audio_segments": [
            {"transcript": spelt(w), "items": [i["id"] for i in items(w)]} for _, w, _, _ in said
        ],
    }
    return {"results": results}


MAKERS = pytest.mark.parametrize("make", [whisperx, openai, wscribe, assemblyai, deepgram, aws])


@MAKERS
def test_every_copy_of_the_words_stays_in_step(clean, make):
    assert json.loads(clean(json.dumps(make(SAID)), "json")) == make(MEANT)


@MAKERS
def test_every_time_is_remapped(clean, make):
    retimed = clean(json.dumps(make(SAID)), "json", retime=lambda time: 2 * time)
    assert json.loads(retimed) == make(MEANT, scale=2)


@MAKERS
def test_writing_twice_gives_the_same(nlp, make):
    transcript = parse(json.dumps(make(SAID))).tag(nlp)
    assert transcript.render() == transcript.render() != transcript.source


@pytest.mark.parametrize("make", [whisperx, assemblyai, deepgram, aws])
def test_speakers_come_from_the_segments(make):
    segments = parse(json.dumps(make(SAID))).segments
    assert "".join(s.speaker[-1] for s in segments for _ in s.words) == "AAAAABAA"


@pytest.mark.parametrize(
    "style", [{}, {"indent": 4}, {"indent": 2, "ensure_ascii": False}, {"separators": (",", ":")}]
)
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_the_layout_of_the_json_is_kept(clean, style, newline):
    said, meant = (json.dumps(whisperx(u), **style) + "\n" for u in (SAID, MEANT))
    assert clean(said.replace("\n", newline), "json") == meant.replace("\n", newline)


def test_characters_and_nan_survive(clean):
    def result(text):
        segment = {"text": text, "start": float("nan"), "chars": [{"char": c} for c in text]}
        return json.dumps({"segments": [segment]})

    assert clean(result(" Um, hi"), "json") == result(" Hi")


def test_channels_are_tagged_apart(clean):
    def channel(*words):
        listed = [{"word": word, "start": at, "end": at + 0.5} for at, word in enumerate(words)]
        return {"alternatives": [{"words": listed}]}

    source = json.dumps({"results": {"channels": [channel("so", "so", "yes"), channel("yes")]}})
    assert clean(source, "json", "text") == "Channel 0: so yes\nChannel 1: yes\n"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ('{\n"segments": [{"te', "line 2, column 15"),
        ('{"a": 1}\n{"a": 2}', "--format jsonl"),
        ('{"hello": 1}', "not the JSON of"),
        (
            '{"segments": [{"text": "a"}, {"text": 5}]}',
            r"segments\[1\].text should be text, but is 5",
        ),
        ('{"segments": [{"text": "a", "words": [{"word": "a", "end": "x"}]}]}', r"words\[0\].end"),
        (
            '{"results": {"channels": [{"alternatives": [7]}]}}',
            r"results.channels\[0\].alternatives\[0\]",
        ),
        ('{"results": {"items": [{"alternatives": []}]}}', r"results.items\[0\].alternatives"),
        ('{"status": "error", "words": null}', "words should be a list"),
        ('{"text": "\\"]", "a": ' + "[" * 100_000, "limit of 100 levels"),
        ('{"text": "a", "b": ' + "1" * 9999 + "}", "digits"),
    ],
    ids=lambda value: value[:30],
)
def test_malformed_files_name_the_line_or_field(source, message):
    with pytest.raises(DisflError, match=message):
        parse(source, "json")


def test_brackets_in_text_are_not_nesting():
    assert parse(json.dumps({"text": '\\"[' * 500}), "json").segments[0].text.count("[") == 500


def test_a_repair_never_reaches_into_a_runner_up(nlp):
    def said(*words):
        entries = [{"word": word, "start": at, "end": at + 0.5} for word, at in words]
        return {"transcript": spelt(words), "words": entries}

    alternatives = [said(("we", 0), ("go", 1)), said(("go", 2), ("on", 3))]
    source = json.dumps({"results": {"channels": [{"alternatives": alternatives}]}})
    assert parse(source).tag(nlp).render() == source


def test_half_a_surrogate_pair_is_named(nlp):
    with pytest.raises(DisflError, match=r"ud800.*half of a character"):
        parse('{"text": "um \\ud800 x"}', "jsonl").tag(nlp)
