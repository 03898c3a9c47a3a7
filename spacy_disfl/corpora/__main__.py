"""`python -m spacy_disfl.corpora`: the conversion step of project.yml."""

from pathlib import Path
from typing import Annotated

import typer

from spacy_disfl.corpora.build import Builder, read_excluded
from spacy_disfl.corpora.convert import blank
from spacy_disfl.corpora.languages import LANGUAGES
from spacy_disfl.corpora.registry import CORPORA, REV16
from spacy_disfl.errors import DisflError, exit_on_error

ENGLISH = [*CORPORA, REV16]
NAMES = [*ENGLISH, *LANGUAGES]


def main(
    names: Annotated[
        list[str] | None, typer.Argument(help=f"The English ones by default: {', '.join(NAMES)}.")
    ] = None,
    data: Annotated[
        Path, typer.Option(envvar="DISFL_DATA", help="Holds a folder for each corpus.")
    ] = Path("assets/downloads"),
    examples: Annotated[Path, typer.Option(help="Marked lines.")] = Path("assets/examples"),
    output: Annotated[Path, typer.Option("--output", "-o")] = Path("corpus"),
    exclude: Annotated[
        Path | None,
        typer.Option(envvar="DISFL_EXCLUDE", help="Lines (.txt or .gz) to keep out of training."),
    ] = None,
) -> None:
    """Convert corpora to the DocBin files that training reads."""
    names = names or ENGLISH
    if unknown := [name for name in names if name not in NAMES]:
        raise DisflError(f"Unknown corpus {unknown[0]!r}. Choose from: {', '.join(NAMES)}.")
    builder = Builder(data, examples, output, read_excluded(exclude) if exclude else set())
    parts = CORPORA | LANGUAGES
    # Report a missing corpus now, and not after minutes spent on the others.
    for name in names:
        for folder in [name] if name == REV16 else [part.folder for part in parts[name]]:
            builder.locate(folder)
    for name in names:
        nlp = blank(name if name in LANGUAGES else "en")
        for written in [builder.rev16()] if name == REV16 else builder.corpus(nlp, parts[name]):
            typer.echo(str(written))


if __name__ == "__main__":
    with exit_on_error():
        typer.run(main)
