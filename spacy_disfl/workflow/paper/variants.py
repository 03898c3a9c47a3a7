"""The variants of configs/paper.cfg, each trained on one budget and scored."""

import json
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import spacy

from spacy_disfl.corpora.mixture import read_docs
from spacy_disfl.pipeline.measures import tag_scores
from spacy_disfl.workflow import resume
from spacy_disfl.workflow.tables import write_text

Overrides = dict[str, Any]
Scores = dict[str, dict[str, float]]  # corpus -> "p", "r" or "f" -> percentage

_MODEL, _RATE = "components.disfluency.model", "training.optimizer.learn_rate"
_PARTS = f"{_MODEL}.multitask"
BUDGETS: dict[str, Overrides] = {
    "full": {},
    "small": {
        "run.steps": 2200,
        "training.batcher.size": 3000,
        "training.eval_frequency": 550,
        "corpora.train.sources.labelled.easy": 0.4,
        f"{_MODEL}.width": 256,
        f"{_MODEL}.heads": 4,
        f"{_MODEL}.hidden_width": 1024,
        f"{_RATE}.rate": 0.001,
        f"{_RATE}.warmup": 200,
    },
}

_NO_DISCRIMINATOR = {f"{_PARTS}.discriminator": False}
_NO_WORD_LOSS = {f"{_PARTS}.word_loss": False}
_NO_DECODER = {f"{_PARTS}.decoder_layers": 0}
_LABELS_ONLY = _NO_DISCRIMINATOR | {
    "corpora.train.sources.unlabelled.weight": 0,
    f"{_MODEL}.shared_layers": 3,
}
_FEW = {"paths.train": "corpus/paper/swda-few-train.spacy"}
_MATCHES = {f"{_MODEL}.word_matches": True}
VARIANTS: dict[str, Overrides] = {
    **{f"share-{k}": {f"{_MODEL}.shared_layers": k} for k in range(4)},
    "second-seed": {"system.seed": 1},
    "labels-only": _LABELS_ONLY,
    "no-discriminator": _NO_DISCRIMINATOR,
    "weak-adversary": {f"{_PARTS}.adversary_weight": 0.1},
    "no-word-loss": _NO_WORD_LOSS,
    "no-word-loss-or-discriminator": _NO_WORD_LOSS | _NO_DISCRIMINATOR,
    "no-decoder": _NO_DECODER,
    "no-decoder-or-discriminator": _NO_DECODER | _NO_DISCRIMINATOR,
    "few-labels": _FEW,
    "few-labels-only": _FEW | _LABELS_ONLY,
    "word-matches": _MATCHES,
    "word-matches-no-discriminator": _MATCHES | _NO_DISCRIMINATOR,
    "word-matches-encoder": _MATCHES | _NO_DISCRIMINATOR | _NO_DECODER,
}
TESTS = ("swda-dev", "swda-test", "swda-sample", "news-test")
_RESULT = "scores.json"


def run(config: Path, output: Path, overrides: Overrides, gpu_id: int) -> Scores:
    """Train and score one variant, unless `output` has the scores of these very settings."""
    settings = resume.fingerprint(config, overrides)
    result = output / _RESULT
    saved = json.loads(result.read_bytes()) if result.exists() else {}
    if saved.get("settings") != settings:
        output.mkdir(parents=True, exist_ok=True)
        result.unlink(missing_ok=True)
        with (output / "log.txt").open("a", encoding="utf-8") as log, redirect_stdout(log):
            resume.train(config, output, overrides, gpu_id)
        saved = {"settings": settings}
        write_text(result, json.dumps(saved))
    if "scores" not in saved:
        saved["scores"] = dict(_score(output / "model-last"))
        write_text(result, json.dumps(saved, indent=2))
    return saved["scores"]


def _score(model: Path) -> Iterator[tuple[str, dict[str, float]]]:
    """The last checkpoint, so that no variant gains by a lucky one."""
    nlp = spacy.load(model)
    folder = Path(nlp.config["paths"]["dev"]).parent
    for name in TESTS:
        scores = tag_scores(nlp, read_docs(str(folder / f"{name}.spacy")))
        yield name, {measure: 100 * scores[f"removed_{measure}"] for measure in "prf"}
