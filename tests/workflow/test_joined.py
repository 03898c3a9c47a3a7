"""Reranking and co-training of taggers, on a toy corpus."""

from functools import partial
from random import Random

import pytest
import spacy
from spacy.tokens import DocBin
from spacy.util import load_config
from typer.testing import CliRunner

from spacy_disfl.corpora.docs import to_doc
from spacy_disfl.corpora.markup import parse_markup
from spacy_disfl.errors import DisflError
from spacy_disfl.reranking.views import Recipe, Settings
from spacy_disfl.workflow import resume
from spacy_disfl.workflow.joined import seeded, taggers
from spacy_disfl.workflow.joined.__main__ import app

TINY = taggers.RANDOM | {"width": 16, "hidden_width": 16, "layers": 1, "shared_layers": 1}


def corpus(lines):
    return [to_doc(spacy.blank("xx"), [parse_markup(line) for line in lines])]


def stammered(count, seed):
    rng = Random(seed)
    lines = (rng.sample("we you need want the a key car now".split(), 4) for _ in range(count))
    return taggers.read_units(
        corpus(" ".join(f"[ {w} + {w} ]" if rng.random() < 0.2 else w for w in ws) for ws in lines)
    )


@pytest.mark.parametrize(
    ("spoken", "clean"),
    [("i i i uh agree", "i agree"), ("it was um it was fine", "it was fine"), ("uh", "")],
)
def test_unlabelled_text_loses_only_fillers_and_exact_repeats(spoken, clean):
    assert seeded.roughly_clean(spoken.split()) == clean.split()


def test_every_regime_runs_and_a_second_run_trains_nothing(request, tmp_path, monkeypatch):
    config = load_config(request.config.rootpath / "configs/small.cfg")
    config["nlp"]["lang"], config["training"]["batcher"]["size"] = "xx", 60
    config.to_disk(path := tmp_path / "config.cfg")
    train = partial(taggers.train, config=path, model=TINY, steps=(40, 2), rates=(0.03, 0.001))
    compare = partial(
        seeded.compare,
        tmp_path,
        [("One", "maxent", train), ("Two", "rankboost", train)],
        stammered(60, 0),
        [analysis.words for analysis in stammered(90, 1)],
        stammered(30, 2),
        Settings(1, 20, (Recipe(1.0, 1.0),), k=8, folds=2, subsets=1),
    )
    report = compare()
    for table in report.split("\n\n"):
        f1 = {
            row[1].strip(): float(row[3]) for row in (r.split("|") for r in table.splitlines()[2:])
        }
        assert len(f1) == 8
        assert f1["Oracle of its lists"] >= f1["Reranking"] >= f1["The seed alone"] > 50
    monkeypatch.delattr(resume, "train")
    assert compare() == report


@pytest.fixture
def corpora(tmp_path):
    """Transcripts whose owner keeps every doubled `that`, and marks other repeats."""
    lines = [
        f"{who} {verb} {rest}"
        for who in ("she", "he", "they", "we", "i", "you")
        for verb in ("said", "knew", "thought")
        for rest in ("that that was fine", "[ it + it ] was fine")
    ]
    options = []
    for name in ("unseen", "text", "dev"):
        DocBin(docs=corpus(lines)).to_disk(tmp_path / f"{name}.spacy")
        options += [f"--{name}", str(tmp_path / f"{name}.spacy")]
    return options


def test_a_trained_reranker_is_used_by_the_saved_pipeline(corpora, tmp_path):
    result = CliRunner().invoke(app, ["rerank", "fast", str(tmp_path / "model"), *corpora])
    before, after = (float(line.split("|")[3]) for line in result.output.splitlines()[2:])
    assert before < after == 100
    doc = spacy.load(tmp_path / "model")("we knew that that was fine")
    assert doc._.fluent_text == doc.text


def test_a_reranker_is_not_scored_on_what_it_learnt_from(corpora, tmp_path):
    arguments = ["rerank", "fast", str(tmp_path / "model"), *corpora[:-1], corpora[1]]
    with pytest.raises(DisflError, match="three different corpora"):
        CliRunner().invoke(app, arguments, catch_exceptions=False)
