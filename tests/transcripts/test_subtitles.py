import pytest

from spacy_disfl import DisflError, parse


def srt(*texts, seconds=None):
    cues = enumerate(zip(seconds or range(len(texts)), texts, strict=True), 1)
    return "".join(f"{n}\n00:00:0{s},000 --> 00:00:0{s + 1},000\n{t}\n\n" for n, (s, t) in cues)


def vtt(*texts):
    cues = [(s, text) for s, text in enumerate(texts) if text]
    return "WEBVTT\n\n" + "".join(
        f"id{s}\n00:0{s}.000 --> 00:0{s + 1}.000 line:0\n{t}\n\n" for s, t in cues
    )


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["I went to the", "the shop."], ["I went to", "the shop."]),
        (["We left,", "um. Then it rained."], ["We left.", "Then it rained."]),
        (["Ann: I said no", "Bob: no way."], ["Ann: I said no", "Bob: no way."]),
        (["- Yes\n- yes, um, sure."], ["- Yes\n- yes, sure."]),
        (["- Um.\n- Hello."], ["- Hello."]),
        (["Ann: Um,\nwe left."], ["Ann: We left."]),
        (["We left,\num."], ["We left."]),
        (["we\num\nleft"], ["we\nleft"]),
        (["<i>Um,</i> we <b>left</b>."], ["We <b>left</b>."]),
        (["<i>Um,\nwe left.</i>"], ["<i>We left.</i>"]),
        (["<i>we left\num</i>"], ["<i>we left</i>"]),
        (["{\\an8}Um, 1 &lt; 2 &amp; 3."], ["{\\an8}1 &lt; 2 &amp; 3."]),
        (["[MUSIC] so um 42\n42 um yes"], ["[MUSIC] so\n42 yes"]),
    ],
)
def test_cues(clean, before, after):
    assert clean(srt(*before), "srt") == srt(*after)
    assert clean(vtt(*before), "vtt") == vtt(*after)


def test_an_emptied_cue_goes_and_hands_its_label_on(clean):
    source = srt("Ann: Hi.", "Bob: Um,", "we left.", "Cy: Uh.", "Ann: Good.")
    assert clean(source, "srt") == srt("Ann: Hi.", "Bob: We left.", "Ann: Good.", seconds=[0, 2, 4])


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["<v Ann>Um,</v>", "we left."], [None, "<v Ann>We left."]),
        (["<v Ann>Um,</v>", "<v Ann>we left.</v>"], [None, "<v Ann>We left.</v>"]),
        (["<v Ann>Um.\n<v Bob>Hi."], ["<v Bob>Hi."]),
        (["<v Ann>Um,\nwe left.</v>"], ["<v Ann>We left.</v>"]),
        (["<v Ann>we left\num</v>"], ["<v Ann>we left</v>"]),
        (["<v Ann>so</v> <v Bob>so um yes</v>"], ["<v Ann>so</v> <v Bob>so yes</v>"]),
        (["<v Ann>so</v> <v Bob>um</v>\n<v Cy>yes"], ["<v Ann>so</v>\n<v Cy>yes"]),
        (["&gt;&gt; Um,", "we left."], [None, "&gt;&gt; We left."]),
    ],
)
def test_voices(clean, before, after):
    assert clean(vtt(*before), "vtt") == vtt(*after)


def test_notes_and_styles_outlive_their_neighbours(clean):
    head = "WEBVTT\n\nSTYLE\n::cue { color: red }\n\n"
    rest = "NOTE um um\nstays\n\n00:02.000 --> 00:03.000\nHi.\n"
    assert clean(f"{head}00:00.000 --> 00:01.000\nUm.\n\n{rest}", "vtt") == head + rest


ROLLING = [
    " \nso<00:00.300><c> um</c><00:00.600><c> we</c>",
    "so um we\n ",
    "so um we\nwe<00:02.500><c> left</c>",
    "we left\n ",
]


def test_rolling_captions_are_read_once_and_stay_in_step(clean):
    assert clean(vtt(*ROLLING), "vtt", "text") == "so we left\n"
    after = [" \nso", "so\n ", "so\nwe<00:02.500><c> left</c>", "we left\n "]
    assert clean(vtt(*ROLLING), "vtt") == vtt(*after)
    words = parse(vtt(*ROLLING), "vtt").segments[0].words
    assert [(w.start, w.end) for w in words] == [(0, 0.3), (0.3, 0.6), (0.6, 1)]


def test_a_cue_said_twice_is_no_echo():
    assert len(parse(srt("Go on.", "Go on."), "srt").segments) == 2


@pytest.mark.parametrize(("make", "format"), [(srt, "srt"), (vtt, "vtt")])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n\n", "\n\n\n\n"),
        lambda text: text.rstrip(),
    ],
    ids=["BOM", "CRLF", "CR", "blank lines", "no last newline"],
)
def test_ways_of_saving_survive(clean, make, format, save):
    after = save(make("Ann: we left\nearly", "and came back"))
    assert clean(save(make("Ann: we um left\nearly", "and came back\nuh")), format) == after
    assert clean(after, None) == after


def test_retiming_reaches_timings_and_inline_times(clean):
    source = "WEBVTT\n\n00:02.000 --> 00:04.000 line:10\nat<00:03.000> 00:04.000\n"
    after = "WEBVTT\n\n00:01.000 --> 00:02.000 line:10\nat<00:01.500> 00:04.000\n"
    assert clean(source, "vtt", retime=lambda time: time / 2) == after


@pytest.mark.parametrize(
    ("source", "format", "line"),
    [
        (srt("a") + "2\n", "srt", 5),
        (srt("a") + "2\n00:00:01,000 --> 00:0", "srt", 6),
        (srt("a") + "2\n00:00:01,000 -> 00:00:02,000\nb\n", "srt", 5),
        (srt("a") + "00:00:01,000 -> 00:00:02,000\nb\n", "srt", 5),
        ("Just some text.\n", "srt", 1),
        (vtt("a") + "id1", "vtt", 7),
        ("WEBVTT\n\n00:00.000 --> soon\na\n", "vtt", 3),
        (srt("a"), "vtt", 1),
    ],
)
def test_malformed_files_name_the_line(source, format, line):
    with pytest.raises(DisflError, match=f"^talk, line {line}: "):
        parse(source, format, name="talk")
