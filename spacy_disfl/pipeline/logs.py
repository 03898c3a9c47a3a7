"""Logs a model's several losses, where spaCy's own loggers show one a component."""

import sys
from collections.abc import Callable, Mapping
from typing import IO, Any

from spacy import registry
from spacy.language import Language

_COUNT = "_count"


def record(losses: dict[str, float], component: str, measures: Mapping[str, float]) -> None:
    """Add to spaCy's running sums. A batch may lack a measure, so each has its own count."""
    for name, value in measures.items():
        for key, step in ((f"{component}_{name}", value), (f"{component}_{name}{_COUNT}", 1)):
            losses[key] = losses.get(key, 0.0) + step


def means(losses: Mapping[str, float]) -> dict[str, float]:
    counted = (key for key in losses if key + _COUNT in losses)
    return {key: losses[key] / losses[key + _COUNT] for key in counted}


@registry.loggers("spacy_disfl.LossLogger.v1")
def loss_logger() -> Callable:
    """At each evaluation, a line with the dev score and the mean of everything `record`ed."""

    def setup(
        nlp: Language, stdout: IO = sys.stdout, stderr: IO = sys.stderr
    ) -> tuple[Callable, Callable]:
        def log(info: dict[str, Any] | None) -> None:
            if info:
                figures = means(info["losses"]) | {"score": info["score"]}
                shown = "  ".join(f"{name} {value:.3f}" for name, value in figures.items())
                print(f"step {info['step']}  {info['seconds']} s  {shown}", file=stdout, flush=True)

        return log, lambda: None

    return setup
