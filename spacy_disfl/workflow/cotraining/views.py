"""Trees and parsers, as co-training sees them."""

from functools import partial
from pathlib import Path
from typing import Any

from spacy_disfl.parsing.brackets import scored_brackets
from spacy_disfl.parsing.heads import HeadTable
from spacy_disfl.parsing.model import RERANKERS, parser_module
from spacy_disfl.parsing.notation import from_brackets, to_brackets
from spacy_disfl.parsing.reranker import tree_features
from spacy_disfl.parsing.trees import Tree
from spacy_disfl.reranking.views import Task, View


def _words(tree: Tree) -> list[str]:
    return tree.words


TASK = Task(_words, scored_brackets, to_brackets, from_brackets)


def view(kind: str, settings: dict[str, Any], heads: HeadTable) -> View[Tree]:
    module, learner = parser_module(kind), RERANKERS[kind]
    if (start := settings.get("pretrained")) and Path(start).is_dir():
        settings = settings | {"pretrained": Path(start)}  # so that checkpoints follow its contents
    featurise = partial(tree_features, learner, heads)
    train = partial(module.train, **settings)
    return View(kind, train, module.load, featurise, learner, takes_weights=kind == "pcfg")
