import json
from pathlib import Path

import pytest


@pytest.fixture(autouse=True)
def talks(command):
    Path("talks").mkdir()
    Path("talks/a.txt").write_text("Um, hello.")
    Path("talks/b.txt").write_text("We we like it, uh.")


@pytest.mark.parametrize(
    "options, expected",
    [
        ([], "[-Um-], I like it\n"),
        (["--level", "all"], "[-Um-], I [-like-] it\n"),
        (["--color"], "\x1b[9;33mUm\x1b[0m"),
        (["--to", "html"], "<!doctype html>"),
    ],
)
def test_show(run, options, expected):
    assert run("show", *options, stdin="Um, I like it").out.startswith(expected)


@pytest.mark.parametrize("no_color, is_coloured", [("", True), ("1", False)])
def test_a_terminal_gets_colour_unless_it_declines(run, monkeypatch, no_color, is_coloured):
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("NO_COLOR", no_color)
    assert ("\x1b" in run("show", "talks/a.txt").out) == is_coloured


def test_show_writes_one_page_or_one_each(run):
    assert run("show", "talks", "-o", "all.html").status == 0
    assert Path("all.html").read_text().count("<section>") == 2
    assert run("show", "talks", "-o", "pages").status == 0
    assert sorted(path.name for path in Path("pages").iterdir()) == ["a.txt.html", "b.txt.html"]


@pytest.mark.parametrize("name, opening", [("s.CSV", "file,"), ("s.json", "{"), ("s", "talks")])
def test_stats_follows_the_extension(run, name, opening):
    run("stats", "talks", "-o", name)
    assert Path(name).read_text().startswith(opening)


def test_a_bad_file_is_reported_and_the_rest_are_counted(run):
    Path("talks/a0.json").write_text("{")
    status, out, err = run("stats", "talks", "--to", "json")
    assert status == 1 and "a0.json, line 1" in err
    assert json.loads(out)["total"]["types"]["filler"]["count"] == 2


@pytest.mark.parametrize("name", ["show", "stats"])
def test_a_report_never_replaces_its_input(run, name):
    assert "is an input" in run(name, "talks/a.txt", "-o", "talks/a.txt").err
    assert Path("talks/a.txt").read_text() == "Um, hello."
