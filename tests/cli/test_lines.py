import io
from pathlib import Path

import pytest

from spacy_disfl.cli import main


@pytest.mark.parametrize("jobs", [1, 2])
def test_the_model_loads_first_and_each_line_is_answered_before_the_next_is_read(
    monkeypatch, rules, jobs
):
    events, chunks = [], iter([b"um a\n", b"\nuh caf\xc3", b"\xa9\r\num", b""])

    class Pipe(io.RawIOBase):
        def read1(self, size):
            events.append("read")
            return next(chunks)

        def write(self, data):
            events.extend([data] * bool(data))

    def load(model, settings):
        events.append("load")
        return rules()

    monkeypatch.setattr("spacy_disfl.loading.load_pipeline", load)
    for name in ("stdin", "stdout"):
        monkeypatch.setattr(f"sys.{name}", io.TextIOWrapper(Pipe()))
    with pytest.raises(SystemExit, match="0"):
        main(["clean", "--lines", "--jobs", str(jobs)])
    answers = [b"a\n", "read", b"\n", "read", "café\r\n".encode(), "read", b"\n"]
    assert events == ["load", "read", *answers]


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_file_of_any_length_is_read_in_blocks(run, monkeypatch, jobs):
    monkeypatch.setattr("spacy_disfl.cli.lines._BLOCK", 50)
    monkeypatch.setattr("spacy_disfl.files.MAX_BYTES", 200)
    Path("a.txt").write_text("".join(f"um café {n}\nUh.\n" for n in range(200)), "utf-8")
    assert run("clean", "a.txt", "--lines", "--in-place", "--jobs", jobs) == (0, "", "")
    assert Path("a.txt").read_text("utf-8") == "".join(f"café {n}\n\n" for n in range(200))


@pytest.mark.parametrize("bad", [b"caf\xe9\nso\n", b"\0\n", b"caf\xe9"])
def test_a_bad_line_is_named_after_those_before_it_are_answered(run, bad):
    status, out, err = run("clean", "--lines", stdin=b"um a\nb\n" + bad)
    assert (status, out) == (1, "a\nb\n")
    assert "standard input, line 3" in err


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_file_that_fails_halfway_leaves_nothing_and_spoils_no_other(run, monkeypatch, jobs):
    monkeypatch.setattr("spacy_disfl.cli.lines._BLOCK", 10)
    files = {"a.txt": b"um a\n" * 50 + b"\xe9\n" + b"um a\n" * 50, "b.txt": b"um b", "c.txt": b""}
    for name, content in files.items():
        Path(name).write_bytes(content)
    status, _, err = run("clean", *files, "--lines", "-o", "out", "--jobs", jobs)
    assert (status, "a.txt, line 51" in err) == (1, True)
    assert {p.name: p.read_text() for p in Path("out").glob("*.txt")} == {
        "b.txt": "b\n",
        "c.txt": "",
    }


def test_rare_words_are_forgotten(run, monkeypatch, rules):
    nlp = rules()
    monkeypatch.setattr("spacy_disfl.loading.load_pipeline", lambda *_: nlp)
    monkeypatch.setattr("spacy_disfl.scale.loader._MAX_VOCABULARY", 0)
    monkeypatch.setattr("spacy_disfl.cli.lines._BLOCK", 100)
    words = [f"rarity{n}" for n in range(50)]
    result = run("clean", "--lines", stdin="".join(f"um {word} {word}\n" for word in words))
    assert result.out.split() == words
    assert not any(word in nlp.vocab.strings for word in words)
