import os
import signal
import sys
from pathlib import Path

import pytest

from spacy_disfl.scale import ledger
from spacy_disfl.transcripts import Transcript

forking = pytest.mark.skipif(sys.platform != "linux", reason="the stand-in is passed on by fork")


@pytest.fixture
def folder(run):
    Path("in").mkdir()
    for n in range(20):
        Path(f"in/{n:02}.txt").write_text(f"um like {n}\n" * (1 + n % 3))


def outputs(folder="out"):
    return {path.name: path.read_text() for path in Path(folder).glob("[!.]*")}


def expected(*but):
    return {f"{n:02}.txt": f"like {n}\n" * (1 + n % 3) for n in range(20) if n not in but}


@pytest.fixture
def before_tagging(monkeypatch):
    """Calls a function with each transcript's name, in whichever process tags it."""

    def install(function, tag=Transcript.tag):
        monkeypatch.setattr(
            Transcript, "tag", lambda self, nlp: function(Path(self.name).stem) or tag(self, nlp)
        )

    return install


@forking
@pytest.mark.parametrize("name", ["clean", "tag"])
def test_jobs_print_the_same_in_the_same_order(run, folder, name):
    alone = run(name, "in")
    assert alone.out.count("\n") >= 20
    assert run(name, "in", "--jobs", 3) == alone


@forking
def test_jobs_share_the_files_and_one_load(run, folder, monkeypatch, rules, before_tagging):
    def load(model, settings):
        Path("loaded").touch(exist_ok=False)
        return rules()

    monkeypatch.setattr("spacy_disfl.loading.load_pipeline", load)
    before_tagging(lambda _: Path(f"{os.getpid()}.pid").touch())
    assert run("clean", "in", "-o", "out", "--jobs", 2) == (0, "", "")
    assert outputs() == expected()
    assert 1 <= len(list(Path().glob("*.pid"))) <= 2
    assert not Path(f"{os.getpid()}.pid").exists()


@forking
@pytest.mark.parametrize("where", [["-o", "out"], ["--in-place"]])
def test_a_killed_worker_loses_nothing(run, folder, before_tagging, where):
    def die_once(name):
        if name in ("05", "11") and not Path(name).exists():
            Path(name).touch()
            os.kill(os.getpid(), signal.SIGKILL)

    before_tagging(die_once)
    assert run("clean", "in", *where, "--jobs", 2) == (0, "", "")
    assert Path("05").exists() and Path("11").exists()
    assert outputs("out" if "-o" in where else "in") == expected()


@forking
def test_bad_files_are_reported_and_the_rest_are_done(run, folder, before_tagging):
    def fail(name):
        if name == "03":
            os.kill(os.getpid(), signal.SIGKILL)
        if name == "04":
            raise RecursionError("too deep")

    before_tagging(fail)
    Path("in/02.txt").write_bytes(b"\0")
    Path("in/bad.json").write_text("{")
    status, _, err = run("clean", "in", "-o", "out", "--jobs", 2)
    for cause in ("02.txt is binary", "03.txt died", "04.txt failed with Rec", "bad.json", "4 of"):
        assert cause in err
    assert (status, outputs()) == (1, expected(2, 3, 4))


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_rerun_of_finished_files_needs_no_model(run, folder, monkeypatch, jobs):
    run("clean", "in", "-o", "out")
    monkeypatch.setattr("spacy_disfl.loading.load_pipeline", None)
    status, _, err = run("clean", "in", "-o", "out", "--jobs", jobs)
    assert (status, outputs()) == (0, expected())
    assert "Skipped 20 of 20" in err


def rewrite_unnoticed(path, text):
    """Leave the size and the time as they were."""
    before = path.stat()
    path.write_text(text)
    assert path.stat().st_size == before.st_size
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_a_rerun_does_again_what_changed_or_is_not_ours(run, folder):
    run("clean", "in", "-o", "out")
    rewrite_unnoticed(Path("in/00.txt"), "um like 7\n")
    rewrite_unnoticed(Path("out/03.txt"), "lake 3\n")
    Path("out/01.txt").unlink()
    Path("in/new.txt").write_text("um new")
    Path("out/new.txt").write_text("someone else's")
    assert "Skipped 17 of 21" in run("clean", "in", "-o", "out").err
    assert outputs() == expected() | {"00.txt": "like 7\n", "new.txt": "new"}


@pytest.mark.parametrize(
    "change",
    ["--level all", "--keep um", "--remove like", "--model fast", "--lines", "--encoding ascii"],
)
def test_other_settings_finish_nothing(run, folder, change):
    run("clean", "in", "-o", "out")
    assert run("clean", "in", "-o", "out", *change.split()) == (0, "", "")
    run("clean", "in", "-o", "out")
    assert outputs() == expected()


def test_a_changed_model_finishes_nothing(run, folder):
    Path("model/disfluency").mkdir(parents=True)
    Path("model/config.cfg").touch()
    for weights, skips in [("a", False), ("a", True), ("b", False)]:
        Path("model/disfluency/model").write_text(weights)
        assert ("Skipped" in run("tag", "in", "-o", "out", "--model", "model").err) == skips


def test_a_cut_off_ledger_costs_only_what_it_lost(run, folder):
    run("clean", "in", "-o", "out")
    record = Path("out", ledger.NAME)
    record.write_bytes(record.read_bytes()[:-10] + b"\xff")
    assert "Skipped 19 of 20" in run("clean", "in", "-o", "out").err
