"""The workflow of the 2018 paper's tables, on toy corpora."""

import shutil
from collections import Counter
from random import Random

import pytest
from typer.testing import CliRunner

from spacy_disfl.corpora.convert import blank, write
from spacy_disfl.corpora.markup import parse_markup
from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.workflow import resume
from spacy_disfl.workflow.paper import data, variants
from spacy_disfl.workflow.paper.__main__ import app

TOY = "--jobs 1 --run.steps 1 --training.batcher.size 60 --corpora.dev.limit 2".split()
TOY += [f"--components.disfluency.model.{name}=8" for name in ("width", "hidden_width")]


@pytest.fixture
def project(request, tmp_path, monkeypatch):
    shutil.copytree(request.config.rootpath / "configs", tmp_path / "configs")
    monkeypatch.chdir(tmp_path)
    spoken = [parse_markup(line) for line in ("{F Um,} [ I, + I ] can.", "We go.", "[ A + a ] b.")]
    news = [parse_markup(f"Bank {i} rose today.") for i in range(16)]
    corpora = {f"swda-{split}": [spoken * 2] * 2 for split in ("train", "dev", "test")}
    for name, sides in (corpora | {"news-train": [news]}).items():
        write(blank("en"), sides, tmp_path / "corpus" / f"{name}.spacy", Counter())
    read_docs.cache_clear()
    assert CliRunner().invoke(app, ["convert"]).exit_code == 0
    yield tmp_path
    read_docs.cache_clear()


def test_the_news_that_is_scored_is_held_out_and_three_quarters_corrupted(project):
    train, test = (read_docs(f"corpus/paper/news-{split}.spacy") for split in ("train", "test"))
    assert [bool(doc.spans["disfluency"]) for doc in test] == [True, True, True, False]
    sentences = [sentence.text for doc in train for sentence in doc.sents]
    assert len(sentences) == 12
    assert test[-1].text.startswith("bank") and test[-1].text not in sentences


def test_the_sample_has_the_papers_size_and_share():
    units = [parse_markup("[ i + i ] go"), parse_markup("{D well} go")] * 2000
    sample = data.like_the_papers(units, Random(0))
    assert Counter(map(len, sample)) == {3: 1425, 2: 575}


def test_it_writes_the_tables_and_the_plot_and_never_repeats_a_finished_variant(
    project, monkeypatch
):
    result = CliRunner().invoke(app, ["run", *TOY])
    assert result.exit_code == 0, result.output
    tables = (project / "metrics/paper-small.md").read_text()
    assert tables.count("\n| ") == (4 + 2 + 13) + 3 * 2
    assert (project / "metrics/paper-small.png").read_bytes().startswith(b"\x89PNG")
    logs = {
        n: (project / f"training/paper-small/{n}/log.txt").read_text() for n in variants.VARIANTS
    }
    assert "disfluency_accuracy" in logs["share-2"]
    assert "disfluency_accuracy" not in logs["no-discriminator"] + logs["labels-only"]
    assert "disfluency_words" not in logs["no-word-loss"] + logs["no-decoder"]

    trained, train = [], resume.train
    monkeypatch.setattr(
        resume, "train", lambda *given: trained.append(given[1].name) or train(*given)
    )
    (project / "training/paper-small/share-1/scores.json").unlink()
    assert CliRunner().invoke(app, ["run", *TOY]).exit_code == 0
    assert trained == ["share-1"]
