import io
from typing import NamedTuple

import pytest

from spacy_disfl.cli import main
from tests.transcripts.conftest import rules  # noqa: F401


class Result(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture
def command(monkeypatch, capsysbinary, tmp_path):
    """Runs the command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(*arguments, stdin=b""):
        data = stdin.encode() if isinstance(stdin, str) else stdin
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsysbinary.readouterr()
        return Result(stop.value.code, out.decode(errors="replace"), err.decode())

    return command


@pytest.fixture
def run(command, monkeypatch, rules):  # noqa: F811
    """`command`, with the rule-based stand-in for the model."""
    monkeypatch.setattr("spacy_disfl.loading.load_pipeline", lambda _, given: rules(**given))
    return command
