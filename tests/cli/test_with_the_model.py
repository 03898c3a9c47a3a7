"""The command with real pipelines, and as a real process."""

import json
import shutil
import subprocess
import sys

import pytest
import spacy

COMMAND = [sys.executable, "-m", "spacy_disfl"]
SAID = "Um, I I think so.\n"


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pipeline")
    nlp = spacy.blank("en")
    nlp.add_pipe("disfluency", name="mine", config={"level": "fillers"})
    nlp.to_disk(folder)
    return folder


def test_a_saved_pipeline_keeps_its_settings_unless_told_otherwise(command, pipeline):
    assert command("clean", "--model", pipeline, stdin=SAID).out == "I I think so.\n"
    assert (
        command("clean", "--model", pipeline, "--level", "all", stdin=SAID).out == "I think so.\n"
    )


def too_new(folder):
    settings = json.loads((folder / "mine/cfg").read_text())
    (folder / "mine/cfg").write_text(json.dumps(settings | {"format": 999}))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (too_new, "Upgrade"),
        (lambda folder: (folder / "mine/model").write_bytes(b"junk"), "damaged"),
        (lambda folder: (folder / "config.cfg").write_text("[nlp"), "damaged"),
        (lambda folder: (folder / "config.cfg").write_text("[components]"), "no disfluency"),
        (shutil.rmtree, "no model"),
    ],
)
def test_a_bad_pipeline_gets_one_line(command, pipeline, tmp_path, spoil, cause):
    spoil(shutil.copytree(pipeline, tmp_path / "copy"))
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text(SAID)
    status, out, err = command("clean", "a.txt", "b.txt", "--model", "copy")
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert cause in err


@pytest.mark.parametrize("setting", [("--threshold", "2"), ("--keep", "...")])
def test_a_bad_setting_gets_one_line(command, setting):
    status, _, err = command("clean", *setting, stdin=SAID)
    assert (status, err.count("\n")) == (1, 1)
    assert setting[0].strip("-") in err


def test_lines_are_answered_at_once_and_a_closed_pipe_ends_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    arguments = [*COMMAND, "clean", "--lines", "--jobs", "2"]
    with subprocess.Popen(arguments, bufsize=0, **pipes) as process:
        for said, meant in [(SAID, "I think so.\n"), ("\nUm, ", "\n"), ("yes.\n", "Yes.\n")]:
            process.stdin.write(said.encode())
            assert process.stdout.readline() == meant.encode()
        process.stdout.close()
        process.stdin.write(SAID.encode())
        assert process.stderr.read() == b""


def test_help_imports_nothing_heavy():
    arguments = [sys.executable, "-X", "importtime", *COMMAND[1:], "clean", "--help"]
    report = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "typer" in imported
    assert not imported & {"spacy", "torch", "numpy", "dask", "multiprocessing"}
