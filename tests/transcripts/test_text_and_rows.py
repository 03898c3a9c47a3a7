import pytest

from spacy_disfl import DisflError, parse


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", ""),
        ("Um.\n", "\n"),
        ("\ufeffUm, we left.\r\n", "\ufeffWe left.\r\n"),
        ("# Notes\n\n- um, one\n\n```\num um\n```\n", "# Notes\n\n- one\n\n```\num um\n```\n"),
        ("Ann: So.\nBob: Um.\nCy: So.\n", "Ann: So.\nCy: So.\n"),
        ("Ann: Um.\n\nBob: Hi.\n\nAnn: Uh.\n", "Bob: Hi.\n"),
        ("Ann: Hi. Bob: Um.\nCy: So.\n", "Ann: Hi.\nCy: So.\n"),
        ("Ann  0:01\nHi.\n\nBob  0:05\nUm.\n\nCy  0:09\nSo.", "Ann  0:01\nHi.\n\nCy  0:09\nSo."),
        ("[00:01] Ann: Um.\n[00:05] We left.\n", "[00:01] Ann:\n[00:05] We left.\n"),
    ],
)
def test_text(clean, before, after):
    assert clean(before, "text") == after


def test_timestamps_give_times_and_are_remapped(clean):
    source = "[00:02] Ann: Um, hi.\n[00:04] At 10:30 then.\n[00:08.0 --> 00:10.0] Bob: Yes.\n"
    segments = parse(source).segments
    assert [(s.speaker, s.start, s.end) for s in segments] == [
        ("Ann", 2, 4),
        ("Ann", 4, 8),
        ("Bob", 8, 10),
    ]
    after = "[00:01] Ann: Hi.\n[00:02] At 10:30 then.\n[00:04.000 --> 00:05.000] Bob: Yes.\n"
    assert clean(source, None, retime=lambda time: time / 2) == after


@pytest.mark.parametrize(
    ("format", "before", "after"),
    [
        ("lines", "to the\nthe end um\n\nUm.\r\nso", "to the\nthe end\n\n\r\nso"),
        (
            "jsonl",
            '{"text":"um é","n":"um"}\n\n{"text": null}\n',
            '{"text":"é","n":"um"}\n\n{"text": null}\n',
        ),
        (
            "csv",
            '"id",text\r\n"a ""1""","Um, say ""hi"",\nthen go"\r\n',
            '"id",text\r\n"a ""1""","Say ""hi"",\nthen go"\r\n',
        ),
        ("csv", "Calls\n\nid; Text \n1;so, um, yes\n2\n", "Calls\n\nid; Text \n1;so, yes\n2\n"),
        ("csv", "text\num\nso\nso\n", 'text\n""\nso\nso\n'),
        ("csv", "n,text\n1,um =1+2\n2,-1 um\n", "n,text\n1,'=1+2\n2,-1\n"),
        ("tsv", 'text\tn\n"Hi," um he said\t"\n', 'text\tn\n"Hi," he said\t"\n'),
        ("tsv", 'text\tn\num "hi" then\t1\n', 'text\tn\n"""hi"" then"\t1\n'),
    ],
)
def test_rows_stand_alone(clean, format, before, after):
    assert clean(before, format) == after


@pytest.mark.parametrize(
    ("format", "source"),
    [("csv", "speaker,said\nAnn,um hi\n"), ("jsonl", '{"speaker": "Ann", "said": "um hi"}')],
)
def test_field_and_speaker(clean, format, source):
    assert clean(source, format, "text", field="said") == "Ann: hi\n"


@pytest.mark.parametrize(
    ("format", "source", "message"),
    [
        ("csv", "id;said\n1;a\n", "line 1: no column 'text'; found 'id', 'said'.*--field"),
        ("csv", 'id,text\n1,a\n2,"cut\noff', "line 3"),
        ("csv", "id,text\n1,so, yes\n", "line 2.*3 cells"),
        ("jsonl", '{"text": "a"}\n{"said": "a"}', "line 2: no field 'text'; found 'said'"),
        ("jsonl", '{"text": "a"}\n{"text": "a', "line 2: the JSON is cut off"),
        ("jsonl", '{"text": 5}', "line 1: text should be text"),
        ("jsonl", "[" * 200, "line 1.*100 levels"),
        ("docx", "", "no format 'docx'"),
    ],
)
def test_malformed_files_name_the_line(format, source, message):
    with pytest.raises(DisflError, match=message):
        parse(source, format)
