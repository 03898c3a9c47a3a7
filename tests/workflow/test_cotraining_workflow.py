import json
from pathlib import Path

import numpy as np
import pytest
import spacy
from typer.testing import CliRunner

from spacy_disfl.errors import DisflError
from spacy_disfl.parsing.brackets import bracket_counts, total
from spacy_disfl.parsing.docs import read_trees, write_trees
from spacy_disfl.parsing.notation import read_brackets, to_brackets
from spacy_disfl.pipeline.parser import save_pipeline
from spacy_disfl.workflow.cotraining import plan, report
from spacy_disfl.workflow.cotraining.__main__ import app
from spacy_disfl.workflow.cotraining.experiment import Experiment, open_lab
from spacy_disfl.workflow.intervals import estimate

ROOT = Path(__file__).parents[2]
CONFIG = ROOT / "configs/cotraining-quick.cfg"


@pytest.fixture(scope="module")
def paths(tmp_path_factory):
    folder = tmp_path_factory.mktemp("trees")
    for split in "train", "dev":
        trees = read_brackets((ROOT / f"assets/quick/trees-{split}.txt").read_text())
        write_trees(trees, folder / f"{split}.spacy", {})
    named = {f"paths.{split}": str(folder / f"{split}.spacy") for split in ("train", "dev")}
    return named | {"paths.text": str(ROOT / "assets/quick/trees-unlabelled.txt")}


def run(paths, output):
    options = [word for name, path in paths.items() for word in (f"--{name}", path)]
    arguments = [str(CONFIG), str(output), "--jobs", "1", *options]
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == 0
    return json.loads((output / "results.json").read_text())


@pytest.fixture(scope="module")
def finished(paths, tmp_path_factory):
    output = tmp_path_factory.mktemp("run")
    return output, run(paths, output)


def dev_f1(row):
    return [one["f1"]["value"] for one in row["figures"] if one["measure"] == report.BRACKETS]


def test_the_whole_loop_fills_every_row(finished):
    output, rows = finished
    assert [row["name"] for row in rows] == list(report.TITLES)
    assert all(title in (output / "results.md").read_text() for title in report.TITLES.values())
    assert (output / "rounds.png").read_bytes().startswith(b"\x89PNG")
    for row in filter(lambda row: row["rounds"], rows):
        scores = 100 * np.array([one["scores"] for one in row["rounds"]])
        assert scores.shape == (3, 2) and scores[:, 0].min() > 70
        # The loop's own count of shared parts agrees with the bracket scorer.
        assert dev_f1(row) == pytest.approx(scores.max(axis=0))


def test_the_saved_pipeline_is_the_best_system(finished, paths):
    output, rows = finished
    model = spacy.load(output / "model-best").get_pipe("speech_parser").trained
    dev = read_trees(Path(paths["paths.dev"]))
    guessed = [first.analysis for first, *_ in model.nbest([tree.words for tree in dev], 1)]
    best = max(f1 for row in rows if row["name"] != "oracle" for f1 in dev_f1(row))
    assert 100 * total(map(bracket_counts, dev, guessed, strict=True)).f1 == pytest.approx(best)


def test_a_pipeline_that_counts_votes_chooses_as_the_experiment_did(finished, paths, tmp_path):
    chosen = plan.read(CONFIG, paths)
    with open_lab(chosen, finished[0], jobs=1) as lab:
        system, words = lab.reranked(0, votes=True), chosen.unlabelled[:20]
        save_pipeline(tmp_path, "en", Experiment(chosen, lab, tmp_path).model(system))
        labels = lab.label(system, words)
    lists = spacy.load(tmp_path).get_pipe("speech_parser").trained.nbest(words, 1)
    assert [to_brackets(best.analysis) for (best,) in lists] == [text for text, _ in labels]
    assert np.exp([best.logprob for (best,) in lists]) == pytest.approx(
        [p for _, p in labels], 0.01
    )


def test_running_again_repeats_no_step(finished, paths):
    output, rows = finished
    before = {path: path.stat().st_mtime_ns for path in (output / "steps").iterdir()}
    assert run(paths, output) == rows
    assert {path: path.stat().st_mtime_ns for path in (output / "steps").iterdir()} == before


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("cotraining.regimes", ["all"], "Unknown regime 'all'"),
        ("cotraining.cache", 0, "cache cannot be 0"),
        ("cotraining.cache", "many", "cache cannot be 'many'"),
        ("cotraining.recipes", [[0.5, 0.5, 1.5]], "out of range"),
        ("pcfg.splitz", 2, "splitz"),
        ("paths.text", "missing.txt", "Cannot read missing.txt"),
        ("paths.dev", None, "--paths.dev"),
    ],
)
def test_mistakes_show_before_training(paths, name, value, message):
    with pytest.raises(DisflError, match=message):
        plan.read(CONFIG, paths | {name: value})


def test_intervals_are_paired_and_as_wide_as_theory_says():
    right = np.arange(2500) % 2
    tallies = np.stack([right, np.ones(2500), np.ones(2500)], axis=1)
    assert estimate(tallies) == pytest.approx((50, 48.04, 51.96), abs=0.3)
    assert estimate(tallies, tallies) == (0, 0, 0)
