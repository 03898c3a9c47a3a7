"""CTM, TextGrid and CHAT."""

import pytest
from praatio import textgrid

from spacy_disfl import DisflError, parse
from spacy_disfl.transcripts.tags import find_tags


def test_ctm_keeps_comments_and_tags_channels_apart(clean):
    lines = [
        ";; um",
        "f A 0 1 so .9",
        "f B 0.5 1 so NA lex",
        "f\tA\t1\t1\tum",
        "f A 2 1 b-but .8 x",
        "",
    ]
    after = [";; um", "f A 0 1 so .9", "f B 0.5 1 so NA lex", "f A 2 1 but .8 x", ""]
    assert clean("\n".join(lines), "ctm") == "\n".join(after)


def test_ctm_is_retimed(clean):
    assert clean("f A 2 1 so 1\n", "ctm", retime=lambda time: time / 2) == "f A 1.000 0.500 so 1\n"


@pytest.fixture(params=["long_textgrid", "short_textgrid"])
def grid(request, tmp_path):
    """Praatio's TextGrid of tiers that each divide four seconds evenly."""

    def make(tiers):
        made = textgrid.Textgrid()
        for name, labels in tiers.items():
            step = 4 / len(labels)
            intervals = [(i * step, (i + 1) * step, label) for i, label in enumerate(labels)]
            made.addTier(textgrid.IntervalTier(name, intervals, 0, 4))
        made.addTier(textgrid.PointTier("pitch", [(1.5, "um")], 0, 4))
        made.save(str(tmp_path / "a"), request.param, includeBlankSpaces=True)
        return (tmp_path / "a").read_text()

    return make


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"Ann": ['Um, say "hi" ! 3', "uh"]}, {"Ann": ['Say "hi" ! 3', ""]}),
        ({"Ann": ["<UNSURE>Um</UNSURE>, <UNIN/> yes"]}, {"Ann": ["<UNIN/> Yes"]}),
        ({"Ann": ["so", ""], "Bob": ["", "so"]}, {"Ann": ["so", ""], "Bob": ["", "so"]}),
        (
            {
                "phrase": ["um yes"],
                "words": ["um", "yes"],
                "phones": ["V", "m", "s", "s"],
                "x": ["N", "N"],
            },
            {
                "phrase": ["yes"],
                "words": ["", "yes"],
                "phones": ["", "", "s", "s"],
                "x": ["N", "N"],
            },
        ),
    ],
)
def test_textgrid(clean, grid, before, after):
    assert clean(grid(before), "textgrid").split() == grid(after).split()


def test_textgrid_field_chooses_the_tier(clean, grid):
    source = grid({"Ann": ["so um"], "Bob": ["no um"]})
    assert (
        clean(source, None, field="Bob").split() == grid({"Ann": ["so um"], "Bob": ["no"]}).split()
    )
    with pytest.raises(DisflError, match="found 'Ann', 'Bob'"):
        parse(source, field="Cy")


def test_textgrid_drops_the_intervals_that_were_cut(clean, grid, tmp_path):
    retimed = clean(grid({"words": ["um", "yes"]}), None, retime=lambda time: max(time - 2, 0))
    (tmp_path / "b").write_text(retimed)
    words, pitch = textgrid.openTextgrid(str(tmp_path / "b"), True).tiers
    assert [tuple(entry) for entry in words.entries + pitch.entries] == [(0, 2, "yes"), (0, "um")]


def test_a_textgrid_cut_off_anywhere_is_refused(grid):
    source = grid({"Ann": ["so um"]}).rstrip()
    for length in range(len(source)):
        with pytest.raises(DisflError, match="line"):
            parse(source[:length], "textgrid")


def chat(body):
    return f"@UTF8\n@Begin\n{body}@End\n".replace("•", "\x15")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("*A:\tum we we left . •0_9•\n", "*A:\twe left . •0_9•\n"),
        ("*A:\t&-eh <the dog> [//] the &+c cat .\n", "*A:\tthe cat .\n"),
        (
            "*A:\t<a boy [: man] [* s]> [//] &=coughs a\n\tman ! [+ x]\n",
            "*A:\t&=coughs a\n\tman ! [+ x]\n",
        ),
        ("*A:\t<um yes> [>] .\n", "*A:\t<yes> [>] .\n"),
        ("*A:\tum , yes , uh .\n", "*A:\tyes .\n"),
        ("*A:\tum .\n%com:\tx\n*B:\tso .\n", "*B:\tso .\n"),
        ("*A:\t&=laughs um .\n", "*A:\t&=laughs .\n"),
        ("*A:\tit [/] it is very very big .\n", "*A:\tit is very very big .\n"),
        (
            "*A:\tit's um we we .\n%mor:\tp|it~v|be co|um p|we p|we .\n"
            "%gra:\t1|2|S 2|0|ROOT 3|2|C 4|2|X 5|4|Y 6|2|PUNCT\n"
            "%wor:\tit's •0_1• um •1_2• we •2_3• we •3_4• .\n",
            "*A:\tit's we .\n%mor:\tp|it~v|be p|we .\n"
            "%gra:\t1|2|S 2|0|ROOT 3|2|Y 4|2|PUNCT\n"
            "%wor:\tit's •0_1• we •3_4• .\n",
        ),
    ],
)
def test_chat_is_cleaned(clean, before, after):
    assert clean(chat(before), "chat") == chat(after)


def test_chat_marks_obey_the_level(rules):
    transcript = parse(chat("*A:\t&-eh <the dog> [//] the cat .\n")).tag(rules(level="fillers"))
    assert transcript.render() == chat("*A:\t<the dog> [//] the cat .\n")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("um we we left .", "&-um we [/] we left ."),
        ("we we we left .", "<we we> [/] we left ."),
        ("oops th- this is like it .", "<oops th-> [//] this is like it ."),
        ("oops [* s] this .", "oops [* s] [//] this ."),
        ("th- this .", "&+th this ."),
        ("&-um we [/] we left .", "&-um we [/] we left ."),
        ("this oops .", "this oops ."),
        ("we we left .\n%mor:\tp|we p|we v|go .", "we [/] we left .\n%mor:\tp|we v|go ."),
    ],
)
def test_chat_is_marked(nlp, before, after):
    transcript = parse(chat(f"*A:\t{before}\n"))
    assert transcript.with_marks(find_tags(transcript, nlp)) == chat(f"*A:\t{after}\n")


def test_chat_times(clean):
    source = chat("*A:\tso . •2000_4000•\n%wor:\tso •2500_3000• .\n")
    (segment,) = parse(source).segments
    assert (segment.speaker, segment.start, segment.end, segment.words[0].start) == ("A", 2, 4, 2.5)
    after = chat("*A:\tso . •1000_2000•\n%wor:\tso •1250_1500• .\n")
    assert clean(source, None, retime=lambda time: time / 2) == after


@pytest.mark.parametrize(
    ("source", "format", "line"),
    [
        ("f A 0 1 so\nf A 1 1", "ctm", 2),
        ("f A 0 nan so\n", "ctm", 1),
        ("@Begin\n*A:\tso .\n", "chat", 2),
        (chat("so .\n"), "chat", 3),
        (chat("*A:\t<so .\n"), "chat", 3),
    ],
)
def test_malformed_files_name_the_line(source, format, line):
    with pytest.raises(DisflError, match=f"line {line}: "):
        parse(source, format)
