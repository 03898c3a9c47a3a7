import pytest

from spacy_disfl.text.layout import scan, turns
from spacy_disfl.text.words import find_words


def passages(text):
    layout = scan(text)
    return [
        " ".join(text[start:end] for start, end in find_words(layout.speech, *passage))
        for passage in layout.passages
    ]


@pytest.mark.parametrize(
    ("opening", "speaker", "time"),
    [
        ("Alice: ", "Alice", None),
        ("alice: ", "alice", None),
        ("A: ", "A", None),
        ("UM: ", "UM", None),
        ("SPEAKER_01: ", "SPEAKER_01", None),
        ("speaker 2: ", "speaker 2", None),
        ("Dr. Ana de la Cruz: ", "Dr. Ana de la Cruz", None),
        ("O'Neil, Zoë (Acme): ", "O'Neil, Zoë", None),
        ("THE COURT: ", "THE COURT", None),
        ("[Speaker 1] ", "Speaker 1", None),
        ("[SPEAKER_00]: ", "SPEAKER_00", None),
        ("[Alice] ", "Alice", None),
        ("**Bob:** ", "Bob", None),
        ("**Bob**: ", "Bob", None),
        ("*PAR:\t", "PAR", None),
        (">> ANN: ", "ANN", None),
        ("- Ann: ", "Ann", None),
        ("<v Ann Lee>", "Ann Lee", None),
        ("张三：", "张三", None),
        ("\ufeffAlice: ", "Alice", None),
        ("Jane Doe (00:01:02): ", "Jane Doe", 62),
        ("Jane Doe (01:02):\n", "Jane Doe", 62),
        ("Jane: [00:01:02] ", "Jane", 62),
        ("[00:01] Bob: ", "Bob", 1),
        ("00:01:02,500 - Bob: ", "Bob", 62.5),
        ("00:01\nBob: ", "Bob", 1),
        ("Jane Doe  0:03\r\n", "Jane Doe", 3),
        ("Speaker 1 0:03\n", "Speaker 1", 3),
        ("[Jane Doe] 10:00:01\n", "Jane Doe", 36001),
        ("[00:07.000 --> 00:09.000]  ", None, 7),
        ("[7.50s -> 9.00s] ", None, 7.5),
        ("0:07\n", None, 7),
        (">> ", None, None),
        ("- ", None, None),
        ("—", None, None),
    ],
)
def test_a_label_opens_a_turn_and_is_not_speech(opening, speaker, time):
    text = f"{opening}Um, we left."
    (turn,) = turns(text)
    assert (turn.speaker, turn.time, text[turn.start : turn.end]) == (speaker, time, "Um, we left.")
    assert turn.label_start == text.startswith("\ufeff")
    assert passages(text) == ["Um we left"]


@pytest.mark.parametrize(
    "text",
    [
        "Um, here's the thing: we left.",
        "Here's the thing: we left.",
        "Um: we left.",
        "Note: we left.",
        "So I said: we left.",
        "We had just one\nproblem: we left.",
        "3:30 suits me.",
        "3:30 PM suits me.",
        "Monday 3:30",
        "https://example.org: it is down.",
    ],
)
def test_speech_is_not_taken_for_a_label(text):
    assert turns(text) == [(None, 0, 0, len(text), None)]
    assert scan(text).speech == text


def test_a_turn_runs_to_the_next_label():
    text = "Minutes\n\nAnn: One.\nTwo.\n\nThree. Bob: no label.\nBob: Four. Ann: Five.\n"
    assert [(turn.speaker, text[turn.start : turn.end]) for turn in turns(text)] == [
        (None, "Minutes"),
        ("Ann", "One.\nTwo.\n\nThree. Bob: no label."),
        ("Bob", "Four."),
        ("Ann", "Five."),
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", []),
        (" \n\n", []),
        ("Ann: I agree\nBob: I agree", ["I agree", "I agree"]),
        ("- Ready? - Ready.", ["Ready", "Ready"]),
        ("I agree.\nI agree.", ["I agree", "I agree"]),
        ("we went to the\n\nthe end", ["we went to the", "the end"]),
        ("Budget\nBudget talks resumed today.", ["Budget", "Budget talks resumed today"]),
        ("# The plan\nthe plan is simple.", ["The plan", "the plan is simple"]),
        ("eggs\neggs benedict\nmilk", ["eggs", "eggs benedict", "milk"]),
        ("buy some milk\nbuy some eggs", ["buy some milk", "buy some eggs"]),
        ("1. Go to\n2) go to\n* [x] go to", ["Go to", "go to", "go to"]),
        ("| yes | yes |\n|---|---|\nno\tno", ["yes", "yes", "no", "no"]),
        ("<p>yes</p><p>yes</p>", ["yes", "yes"]),
        ("I think we\r\nwe should go.", ["I think we we should go"]),
        ("Book it to Boston,\nI mean, to Denver.", ["Book it to Boston I mean to Denver"]),
        ("> We flew to\n> Boston.", ["We flew to Boston"]),
        ("Before\n```sh\necho um um\n```\nAfter", ["Before", "After"]),
        ("[Music]\nSo (laughs) we [door slams] *sighs* left ♪", ["So we left"]),
        ('<font color="red">So</font> {\\an8}[we](http://a.org) _left_', ["So we left"]),
        ("1\n00:00:01,000 --> 00:00:02,000\nHello", ["1", "Hello"]),
    ],
)
def test_passages(text, expected):
    assert passages(text) == expected


@pytest.mark.parametrize(
    "item",
    [
        "https://example.org/a_(b)?um=1",
        "www.example.org",
        "um.er@example.org",
        "/usr/local/um",
        "~/um",
        "C:\\Users\\um",
        "notes.txt",
        "`um um`",
        "<code>um um</code>",
        "user_id",
        "getUser",
        "save()",
        "--dry-run",
        "@um",
    ],
)
def test_technical_text_is_protected_without_the_punctuation_around_it(item):
    text = f"Try ({item}), and/or iPhone on 1/2/2020 at 5 p.m."
    assert [text[start:end] for start, end in scan(text).protected] == [item]


@pytest.mark.parametrize(
    "line", ["um = um + 1", "def um(er):", "for er in um(x):", "$ echo um um", "print(um, um)"]
)
def test_a_line_of_code_is_protected_whole(line):
    assert scan(f"Run it\n    {line}\n").protected == [(11, 11 + len(line))]
