"""`spacy train`, continued from its last checkpoint if it was interrupted."""

import gc
import hashlib
import json
import shutil
from pathlib import Path
from typing import Any

from spacy.cli.train import train as spacy_train
from spacy.util import load_config, load_model

from spacy_disfl.errors import DisflError
from spacy_disfl.files import atomic_path
from spacy_disfl.lookup import find_tagger

# `spacy train` deletes model-last when it starts, so a resumed run reads a copy.
_COPY = "resumed-from-{done}"
_STATE = "unfinished.json"


def fingerprint(config: Path, overrides: dict[str, Any]) -> str:
    settings = load_config(config, overrides=overrides, interpolate=True)
    return hashlib.sha256(settings.to_str().encode()).hexdigest()


def train(config: Path, output: Path, overrides: dict[str, Any], gpu_id: int = -1) -> None:
    """Train to `run.steps`. Only an unfinished run with the same settings is continued."""
    settings = load_config(config, overrides=overrides, interpolate=True)
    state, done, digest = output / _STATE, 0, fingerprint(config, overrides)
    if state.exists() and (before := json.loads(state.read_bytes()))["config"] == digest:
        done = _secure_checkpoint(output, before["done"])
    output.mkdir(parents=True, exist_ok=True)
    with atomic_path(state) as temporary:
        temporary.write_text(json.dumps({"config": digest, "done": done}))
        # Before the new count stands, so that this checkpoint is never counted twice.
        shutil.rmtree(output / "model-last", ignore_errors=True)
    if done:
        print(f"Resuming from step {done} of {settings['run']['steps']}.")
        overrides = overrides | {
            "paths.start": str(output / _COPY.format(done=done)),
            "run.done": done,
            "training.max_steps": max(settings["run"]["steps"] - done, 1),
            "system.seed": settings["system"]["seed"] + done,
        }
    # Examples set off many full collections, which need not look through all of torch's objects.
    gc.freeze()
    try:
        spacy_train(config, output, use_gpu=gpu_id, overrides=overrides)
    finally:
        gc.unfreeze()
    state.unlink()
    for copy in output.glob(_COPY.format(done="*")):
        shutil.rmtree(copy)


def _secure_checkpoint(output: Path, done: int) -> int:
    """Copy model-last aside, if it is whole, and return the number of steps behind it."""
    try:
        done += find_tagger(load_model(output / "model-last")).cfg["steps"]
    except OSError, ValueError, DisflError:
        return done
    shutil.copytree(output / "model-last", output / _COPY.format(done=done), dirs_exist_ok=True)
    return done
