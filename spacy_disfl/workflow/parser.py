"""`python -m spacy_disfl.workflow.parser`: from a treebank to a pipeline that parses."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from spacy_disfl.corpora.convert import blank
from spacy_disfl.corpora.sources import load_json
from spacy_disfl.errors import DisflError, exit_on_error, one_line
from spacy_disfl.files import read_text
from spacy_disfl.parsing.docs import read_trees
from spacy_disfl.parsing.model import RERANKED, RERANKERS, ParsingModel, import_extra, parser_module
from spacy_disfl.parsing.notation import read_brackets
from spacy_disfl.parsing.words import SENTENCE_ENDS
from spacy_disfl.pipeline.parser import save_pipeline
from spacy_disfl.reranking.lists import cross_validate


def main(
    treebank: Annotated[Path, typer.Argument(help="Trees from `spacy-disfl convert`.")],
    output: Annotated[Path, typer.Argument(help="The pipeline's folder.")],
    lang: Annotated[str, typer.Option(help="Whose tokeniser to use.")] = "en",
    parser: Annotated[str, typer.Option(help="pcfg or spans.")] = "pcfg",
    settings: Annotated[str, typer.Option(help="The parser's settings, as a JSON object.")] = "{}",
    rerank: Annotated[bool, typer.Option("--rerank", help="Train a reranker too.")] = False,
    folds: Annotated[int, typer.Option(min=2, help="For the reranker's training lists.")] = 5,
    dev: Annotated[Path | None, typer.Option(help="Trees to tune the reranker on.")] = None,
    heads: Annotated[
        Path | None, typer.Option(help="Brackets with heads marked *, to learn a head table from.")
    ] = None,
    sentence_ends: Annotated[str, typer.Option(help="Marks that end a tree.")] = SENTENCE_ENDS,
    seed: int = 0,
) -> None:
    """Train a parser, and save it as a pipeline."""
    module, chosen = parser_module(parser), load_json(settings, "--settings")
    try:
        module.Settings(**chosen)
    except TypeError as error:
        raise DisflError(f"Bad --settings ({one_line(error)}). See docs/parsing.md.") from None
    if (dev or heads) and not rerank:
        raise DisflError("--dev and --heads are for the reranker. Add --rerank.")
    if output.is_file():
        raise DisflError(f"{output} is a file. Name a folder for the pipeline.")
    blank(lang)  # A bad code should not wait for the training.
    trees, dev_trees = read_trees(treebank), read_trees(dev) if dev else None
    marked = read_brackets(read_text(heads), str(heads)) if heads else None
    table = import_extra("heads").learn(marked) if marked else None

    train = partial(module.train, seed=seed, **chosen)
    trained, reranker = train(trees), None
    if rerank:
        lists = cross_validate(train, trees, [tree.words for tree in trees], folds, RERANKED)
        tuning = dev_trees and (trained.nbest([t.words for t in dev_trees], RERANKED), dev_trees)
        reranker = import_extra("reranker").TreeReranker.train(
            RERANKERS[parser], lists, trees, heads=table, dev=tuning
        )
    save_pipeline(output, lang, ParsingModel.build(parser, trained, reranker, trees), sentence_ends)
    typer.echo(f"{output}: trained on {len(trees):,} trees")


if __name__ == "__main__":
    with exit_on_error():
        typer.run(main)
