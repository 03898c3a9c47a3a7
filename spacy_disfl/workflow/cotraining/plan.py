"""Reads the config and the files that it names, so that any mistake shows before training."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from spacy.util import load_config

from spacy_disfl.corpora.convert import blank
from spacy_disfl.errors import DisflError, one_line
from spacy_disfl.files import read_maybe_gzipped, read_text
from spacy_disfl.parsing import heads
from spacy_disfl.parsing.corpora import sentences_of
from spacy_disfl.parsing.docs import read_trees
from spacy_disfl.parsing.model import PARSERS, parser_module
from spacy_disfl.parsing.notation import read_brackets
from spacy_disfl.parsing.trees import Tree
from spacy_disfl.reranking.agreement import cotraining_rerankers
from spacy_disfl.reranking.lab import Lab
from spacy_disfl.reranking.regimes import (
    Round,
    cotraining,
    cotraining_reranked,
    cotraining_voted,
    self_training,
)
from spacy_disfl.reranking.views import Recipe, Settings

REGIMES: dict[str, Callable[[Lab[Tree]], list[Round]]] = {
    "self": self_training,
    "parsers": cotraining,
    "reranked": cotraining_reranked,
    "rerankers": cotraining_rerankers,
    "voted": cotraining_voted,
}
LONGEST = 40  # words. Longer unlabelled sentences are slow to parse, and seldom come out right.


@dataclass(frozen=True)
class Plan:
    lang: str
    train: list[Tree]
    held_out: dict[str, list[Tree]]  # dev, and perhaps test
    unlabelled: list[list[str]]
    heads: heads.HeadTable
    regimes: list[str]
    settings: Settings
    parsers: dict[str, dict[str, Any]]  # every setting of each


def read(path: Path, overrides: dict[str, Any]) -> Plan:
    try:
        config = load_config(path, overrides=overrides, interpolate=True)
        paths, given = config["paths"], dict(config["cotraining"])
        lang, regimes = config["nlp"]["lang"], list(given.pop("regimes"))
        recipes = tuple(Recipe(*recipe) for recipe in given.pop("recipes"))
        settings = Settings(recipes=recipes, **given)
        parsers = {kind: asdict(parser_module(kind).Settings(**config[kind])) for kind in PARSERS}
        blank(lang)
    except DisflError:
        raise
    except (OSError, ImportError, KeyError, TypeError, ValueError) as error:
        raise DisflError(
            f"Cannot use {path}: {one_line(error)}. Compare it with configs/cotraining.cfg."
        ) from None
    if unknown := [name for name in regimes if name not in REGIMES]:
        raise DisflError(f"Unknown regime {unknown[0]!r}. Choose from: {', '.join(REGIMES)}.")
    named = {**paths, "unlabelled": paths.get("text") or paths.get("unlabelled")}
    if missing := [name for name in ("train", "dev", "unlabelled") if not named.get(name)]:
        raise DisflError(f"{path} names no {missing[0]} file. Pass --paths.{missing[0]}.")

    train = read_trees(Path(paths["train"]))
    held_out = {name: read_trees(Path(paths[name])) for name in ("dev", "test") if paths.get(name)}
    if raw := paths.get("text"):
        unlabelled = list(sentences_of(read_maybe_gzipped(Path(raw)), lang, train))
    else:
        text = read_maybe_gzipped(Path(paths["unlabelled"]))
        unlabelled = [line.split() for line in text.splitlines()]
    unlabelled = [words for words in unlabelled if len(words) <= LONGEST]
    table = heads.table_for(train)
    if marked := paths.get("heads"):
        table = heads.learn(read_brackets(read_text(marked), marked))
    return Plan(lang, train, held_out, unlabelled, table, regimes, settings, parsers)
