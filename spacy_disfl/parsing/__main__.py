"""`python -m spacy_disfl.parsing`: the treebank conversion step of project.yml."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_disfl.corpora.build import Builder
from spacy_disfl.errors import DisflError, exit_on_error
from spacy_disfl.parsing import corpora

NAMES = {"sinica": corpora.sinica, "swda": corpora.swda}


def main(
    names: Annotated[
        list[str] | None, typer.Argument(help=f"All by default: {', '.join(NAMES)}.")
    ] = None,
    data: Annotated[
        Path, typer.Option(envvar="DISFL_DATA", help="Holds a folder for each corpus.")
    ] = Path("assets/downloads"),
    output: Annotated[Path, typer.Option("--output", "-o")] = Path("corpus/trees"),
    unlabelled: Annotated[
        int, typer.Option(min=0, help="The most unlabelled sentences to write.")
    ] = 100_000,
) -> None:
    """Convert treebanks to DocBin files, and their unlabelled speech to a sentence a line."""
    if unknown := [name for name in names or [] if name not in NAMES]:
        raise DisflError(f"Unknown treebank {unknown[0]!r}. Choose from: {', '.join(NAMES)}.")
    for name in names or NAMES:
        for written in NAMES[name](Builder(data, data, output), unlabelled):
            typer.echo(str(written))


if __name__ == "__main__":
    with exit_on_error():
        typer.run(main)
