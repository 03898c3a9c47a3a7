"""The quick workflow, run as a user runs it, and the steps that follow a first model."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest
import spacy
from typer.testing import CliRunner

from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.pipeline.component import DisfluencyTagger
from spacy_disfl.workflow import resume
from spacy_disfl.workflow.__main__ import app
from spacy_disfl.workflow.calibrate import make_safe

TEXT = "Um, we we need the the keys."


def python(*arguments, cwd, **env):
    done = subprocess.run(
        [sys.executable, *arguments], cwd=cwd, env=os.environ | env, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def project(request, tmp_path_factory):
    root, folder = request.config.rootpath, tmp_path_factory.mktemp("project")
    shutil.copy(root / "project.yml", folder)
    for name in ("configs", "assets/quick"):
        shutil.copytree(root / name, folder / name)
    (folder / "log").write_text(python("-m", "spacy", "project", "run", "quick", cwd=folder))
    return folder


def test_the_quick_workflow_learns_and_reports(project):
    assert "SPAN F" in (project / "log").read_text()
    assert json.loads((project / "metrics/quick.json").read_bytes())["removed_f"] > 0.5


def test_its_package_predicts_the_same_in_another_process(project):
    (wheel,) = project.glob("packages/*/dist/*.whl")
    zipfile.ZipFile(wheel).extractall(project / "site")
    scores = f"[t._.disfluency_score for t in spacy.load('en_disfluency_quick')({TEXT!r})]"
    printed = python("-c", f"import spacy; print({scores})", cwd=project, PYTHONPATH="site")
    doc = spacy.load(project / "training/quick/model")(TEXT)
    assert json.loads(printed) == pytest.approx([t._.disfluency_score for t in doc], abs=1e-3)
    assert doc._.fluent_text != TEXT


def test_an_interrupted_run_resumes_from_its_checkpoint(project, monkeypatch, capsys):
    monkeypatch.chdir(project)
    overrides = {f"paths.{split}": f"corpus/quick/{split}.spacy" for split in ("train", "dev")}
    overrides |= {"paths.unlabelled": "corpus/quick/text.spacy", "run.steps": 12}
    step, rates = DisfluencyTagger.finish_update, []

    def interrupted_twice(tagger, optimizer):
        rates.append(optimizer.learn_rate)
        if len(rates) in (5, 9):
            raise KeyboardInterrupt
        step(tagger, optimizer)

    monkeypatch.setattr(DisfluencyTagger, "finish_update", interrupted_twice)
    arguments = project / "configs/small.cfg", project / "resumed", overrides
    for _ in range(2):
        with pytest.raises(KeyboardInterrupt):
            resume.train(*arguments)
    resume.train(*arguments)
    printed = capsys.readouterr().out
    assert "from step 4 of 12" in printed
    assert "from step 7 of 12" in printed
    assert rates[9] / rates[0] == pytest.approx(5 / 12)
    assert len(rates) - 2 == 13  # spaCy counts steps from 0
    assert sorted(path.name for path in arguments[1].iterdir()) == ["model-best", "model-last"]


def test_self_labelling_tags_speech_and_mining_keeps_what_tempts_the_model(project, monkeypatch):
    monkeypatch.chdir(project)
    for step in ("label", "mine"):
        arguments = [step, "accurate", f"{step}.spacy", "corpus/quick/dev.spacy"]
        assert CliRunner().invoke(app, arguments).exit_code == 0
    labelled, mined = (read_docs(str(project / f"{step}.spacy")) for step in ("label", "mine"))
    assert "He was" in [span.text for doc in labelled for span in doc.spans["disfluency"]]
    assert "I think the the shop is closed." in [doc.text for doc in mined]
    assert "The bus is late again." not in [doc.text for doc in mined]
    assert not any(doc.spans["disfluency"] for doc in mined)


def test_caution_rises_only_until_fluent_text_is_safe():
    nlp = spacy.blank("en")
    tagger = nlp.add_pipe("disfluency")
    tagger.load_weights()
    tagger.cfg["temperature"] = 2.5  # makes it less than sure of the repetition below
    fluent = [nlp.make_doc("We we can go."), nlp.make_doc("The bus is late again.")]
    *unsafe, safe = make_safe(nlp, fluent, 1.0).items()
    assert unsafe and all(lost > 1000 for _, lost in unsafe)
    assert safe == (tagger.cfg["caution"], 0)
    assert nlp("We we can go.")._.fluent_text == "We we can go."
    assert nlp("we we can go")._.fluent_text == "we can go"
    assert nlp("Um, we we can go.")._.fluent_text == "We can go."
