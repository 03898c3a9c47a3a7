import json
from pathlib import Path

import pytest

from spacy_disfl import __version__
from spacy_disfl.scale import ledger

SRT = "1\n00:00:01,000 --> 00:00:02,000\nAnn: Um, we we left.\n"
CLEAN_SRT = SRT.replace("Um, we we", "We")
CHAT = "@Begin\n*A:\tum we we left .\n@End\n"


def save(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)


def saved(folder="."):
    paths = (path for path in Path(folder).rglob("*.*") if path.name != ledger.NAME)
    return {path.as_posix(): path.read_bytes().decode(errors="replace") for path in paths}


@pytest.mark.parametrize(
    ("arguments", "stdin", "out"),
    [
        ([], "Um, I I think so.\n", "I think so.\n"),
        (["-"], SRT, CLEAN_SRT),
        (["--to", "text"], SRT, "Ann: We left.\n"),
        (["--format", "CSV", "--field", "a"], "a,b\num so,um\n", "a,b\nso,um\n"),
        (["--level", "fillers"], "um so so", "so so"),
        (["--level", "all", "--spans-key", "x"], "so like yes", "so yes"),
        (["--keep", "um", "--remove", "sort of", "--remove", "yes"], "um sort of no yes", "um no"),
        (["--lines"], "to the\nthe end\n\nUm.\nso um", "to the\nthe end\n\n\nso\n"),
        (["--lines", "--encoding", "utf-16-le"], "um a\n".encode("utf-16-le"), "a\0\n\0"),
    ],
)
def test_standard_input(run, arguments, stdin, out):
    assert run("clean", *arguments, stdin=stdin) == (0, out, "")


@pytest.mark.parametrize(
    ("arguments", "written"),
    [
        (["in/a.SRT", "-o", "b.srt"], {"b.srt": CLEAN_SRT}),
        (["in/a.SRT", "-o", "b.out"], {"b.out": CLEAN_SRT}),
        (["in/a.SRT", "-o", "b.txt"], {"b.txt": "Ann: We left.\n"}),
        (["in/a.SRT", "-o", "out/"], {"out/a.SRT": CLEAN_SRT}),
        (["in/a.SRT", "in/sub/b.md", "-o", "out"], {"out/a.SRT": CLEAN_SRT, "out/b.md": "so"}),
        (["in", "-o", "out"], {"out/a.SRT": CLEAN_SRT, "out/sub/b.md": "so"}),
        (
            ["in", "-o", "out", "--to", "text"],
            {"out/a.txt": "Ann: We left.\n", "out/sub/b.md": "so"},
        ),
        (["in", "-o", "in/sub"], {"in/sub/a.SRT": CLEAN_SRT}),
        (["in", "--in-place"], {"in/a.SRT": CLEAN_SRT, "in/sub/b.md": "so"}),
    ],
)
def test_outputs(run, arguments, written):
    files = {"in/a.SRT": SRT, "in/sub/b.md": "um so", "in/.c.txt": "um", "in/d.wav": "\0"}
    save(files)
    assert run("clean", *arguments) == (0, "", "")
    assert saved() == files | written


def test_lines_keep_their_places_in_an_output_file(run):
    assert run("clean", "--lines", "-o", "a.txt", stdin="Um.\n\nso\n").status == 0
    assert saved() == {"a.txt": "\n\nso\n"}


def test_several_files_are_printed_in_turn(run):
    save({"a.txt": "um so", "b.txt": "uh no\n"})
    assert run("clean", "a.txt", "b.txt") == (0, "so\nno\n", "")


def test_a_bad_file_is_reported_and_the_rest_are_done(run):
    save({"in/a.srt": SRT + "\n2\n", "in/b.srt": SRT, "in/c/d.txt": "so", "out/c": "in the way"})
    status, _, err = run("clean", "in", "-o", "out")
    assert status == 1
    assert "a.srt, line 5" in err
    assert "2 of 3 files failed" in err
    assert saved("out") == {"out/b.srt": CLEAN_SRT}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("clean missing.txt", "missing.txt: No such file"),
        ("clean binary.txt", "is binary"),
        ("clean latin.txt", "--encoding"),
        ("clean a.txt --encoding klingon", "Unknown --encoding"),
        ("clean --lines --encoding klingon", "Unknown --encoding"),
        ("clean a.txt --level most", "none, fillers, repairs, all"),
        ("clean a.txt --threshold high", "--threshold"),
        ("clean a.txt --colour", "No such option"),
        ("clean a.txt --lines --format srt", "--lines"),
        ("clean a.txt --lines --to text", "--to"),
        ("clean missing.txt --lines -o out/", "missing.txt: No such file"),
        ("clean a.txt --jobs 0", "--jobs"),
        ("clean a.txt --scheduler=", "--scheduler is empty"),
        ("clean a.txt --scheduler= --jobs 2", "Leave out --jobs"),
        ("clean a.txt -o out/ --model slow", "accurate, fast"),
        ("clean a.txt -o a.txt", "--in-place"),
        ("clean a.txt -o link.txt", "is an input"),
        ("clean a.txt -o ./", "is an input"),
        ("clean a.txt sub/a.txt -o out", "Two inputs"),
        ("clean a.txt -o none/b.txt", "Cannot write"),
        ("clean a.txt -o b.srt", "has times"),
        ("clean a.txt -o b.json", "cannot be written as"),
        ("clean a.txt --in-place -o b.txt", "--in-place"),
        ("clean a.txt --in-place --to srt", "--in-place"),
        ("clean --in-place", "Standard input"),
        ("clean empty", "no file with"),
        ("tag a.txt --in-place", "is for CHAT"),
    ],
)
def test_bad_input_gets_one_line_and_changes_nothing(run, arguments, cause):
    save({"a.txt": "um so", "sub/a.txt": "um", "binary.txt": b"\0", "latin.txt": b"caf\xe9"})
    Path("link.txt").symlink_to("a.txt")
    Path("empty").mkdir()
    before = saved()
    status, out, err = run(*arguments.split())
    assert (status > 0, out, err.count("\n")) == (True, "", 1)
    assert cause in err
    assert saved() == before


def test_tag_reports_what_goes_and_what_stays(run):
    record = json.loads(run("tag", stdin=SRT.replace("left", "like left")).out)
    assert (record["speaker"], record["start"], record["fluent_text"]) == (
        "Ann",
        1,
        "We like left.",
    )
    found = [(d["text"], d["tag"], d["removed"], d["repair"]) for d in record["disfluencies"]]
    assert found == [
        ("Um", "FILLER", True, None),
        ("we", "REPARANDUM", True, "we"),
        ("like", "DISCOURSE", False, None),
    ]
    for each in record["disfluencies"]:
        assert record["text"][each["start_char"] : each["end_char"]] == each["text"]


def test_tag_gives_word_times(run):
    record = json.loads(run("tag", "--format", "ctm", stdin="f A 0 1 so\nf A 1 1 um\n").out)
    assert [(d["start"], d["end"]) for d in record["disfluencies"]] == [(1, 2)]


def test_tag_gives_a_line_for_each_line(run):
    lines = run("tag", "--lines", stdin="um\n\nso\n").out.splitlines()
    assert [json.loads(line)["text"] for line in lines] == ["um", "", "so"]


def test_tag_writes_chat_as_chat(run):
    save({"in/a.cha": CHAT, "in/b.txt": "so"})
    assert run("tag", "in", "-o", "out").status == 0
    assert saved("out").keys() == {"out/a.cha", "out/b.txt.jsonl"}
    assert saved("out")["out/a.cha"] == CHAT.replace("um we", "&-um we [/]")
    assert json.loads(run("tag", "in/a.cha", "--jsonl").out)["fluent_text"] == "we left."


def test_version_and_help(run):
    assert run("--version").out == f"spacy-disfl {__version__}\n"
    for arguments in ([], ["--help"], ["clean", "--help"], ["tag", "--help"]):
        assert "Examples:" in run(*arguments).out
