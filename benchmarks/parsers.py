"""How fast saved parsers give their 50 best trees on one core, and how that goes with length.

python benchmarks/parsers.py corpus/trees/swda-dev.spacy PIPELINE...
"""

import argparse
import os
import random
import time
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import spacy
import torch

from spacy_disfl import DisflError
from spacy_disfl.errors import exit_on_error
from spacy_disfl.parsing.docs import read_trees
from spacy_disfl.parsing.limits import MAX_WORDS
from spacy_disfl.parsing.model import ParsingModel
from spacy_disfl.pipeline.parser import FACTORY
from spacy_disfl.reranking.lists import Sentence
from spacy_disfl.workflow.tables import markdown

K = 50
MEAN_WORDS = 10
BANDS = (0, 5, 10, 20, 40, MAX_WORDS)
LONG = 3 * MAX_WORDS


def at_mean_length(sentences: Sequence[Sentence], count: int) -> list[Sentence]:
    """The first `count` sentences that keep their running mean near `MEAN_WORDS`."""
    chosen: list[Sentence] = []
    excess = 0
    for words in sentences:
        change = len(words) - MEAN_WORDS
        if len(chosen) < count and (excess * change <= 0 or abs(excess) < MEAN_WORDS):
            chosen.append(words)
            excess += change
    return chosen


def samples(sentences: Sequence[Sentence], budget: int) -> Iterator[tuple[str, list[Sentence]]]:
    yield "Any length", at_mean_length(sentences, budget // MEAN_WORDS)
    for low, high in pairwise(BANDS):
        band = [words for words in sentences if low < len(words) <= high]
        yield f"{low + 1} to {high} words", band[: max(1, budget // (2 * high))]
    stream = [word for words in sentences for word in words]
    starts = range(0, min(budget // 4, len(stream) - LONG), LONG)
    yield "Run together, past the limit", [stream[at : at + LONG] for at in starts]


def load(folder: Path) -> ParsingModel:
    if not (folder / "config.cfg").is_file():
        raise DisflError(f"{folder} is no saved pipeline: give the folder that training wrote.")
    model = getattr(dict(spacy.load(folder).components).get(FACTORY), "trained", None)
    if model is None:
        raise DisflError(f"{folder} has no trained {FACTORY}: give a pipeline with one.")
    return model


def speed(model: ParsingModel, sentences: Sequence[Sentence]) -> float:
    """Sentences a second of processor time, building the trees included and reranking not."""
    model.parser.nbest(sentences[:2], K)  # compiles, and loads what is lazy
    start = time.process_time()
    model.parser.nbest(sentences, K)
    return len(sentences) / (time.process_time() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("trees", type=Path, help="a converted treebank, for its sentences")
    parser.add_argument("pipelines", type=Path, nargs="+", help=f"saved with a {FACTORY}")
    parser.add_argument("--words", type=int, default=10_000, help="words in the first row")
    options = parser.parse_args()
    if options.words < MEAN_WORDS:
        parser.error(f"--words must be at least {MEAN_WORDS}")

    torch.set_num_threads(1)
    os.environ["CUDA_VISIBLE_DEVICES"] = ""
    sentences = [tree.words for tree in read_trees(options.trees)]
    random.Random(0).shuffle(sentences)
    models = [load(folder) for folder in options.pipelines]
    rows = [
        [name, len(sample), fmean(map(len, sample)), *(speed(model, sample) for model in models)]
        for name, sample in samples(sentences, options.words)
        if sample
    ]
    titles = (f"{model.kind}, sentences a second" for model in models)
    print(markdown(["Sentences", "Count", "Mean words", *titles], rows), end="")


if __name__ == "__main__":
    with exit_on_error():
        main()
