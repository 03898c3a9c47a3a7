"""Many files: finding them, naming their outputs, and carrying on past a bad one."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import typer

from spacy_disfl.cli.console import complain, progress
from spacy_disfl.errors import DisflError
from spacy_disfl.loading import PipelineError
from spacy_disfl.transcripts.reading import format_of

STDIN = Path("-")


class Input(NamedTuple):
    path: Path
    relative: Path  # its name inside an output folder


def find_inputs(paths: Sequence[Path] | None, *, skip: Path | None = None) -> list[Input]:
    """Files as given, and the transcripts anywhere in folders, but none in the folder `skip`."""
    inputs = []
    for path in paths or [STDIN]:
        if path == STDIN or not path.is_dir():
            inputs.append(Input(path, Path(path.name)))
        elif found := sorted(_transcripts_in(path, skip and skip.resolve())):
            inputs += [Input(file, file.relative_to(path)) for file in found]
        else:
            raise DisflError(f"The folder {path} has no file with a transcript's extension.")
    return inputs


def _transcripts_in(folder: Path, skip: Path | None) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [f for f in folders if f[0] != "." and Path(parent, f).resolve() != skip]
        yield from (Path(parent, name) for name in files if name[0] != "." and format_of(name))


def protect(inputs: Iterable[Path], outputs: Iterable[Path | None], remedy: str = "") -> None:
    """Refuse to write over an input, under whatever name, or to write one file twice."""

    def identity(path: Path) -> object:
        return (path.stat().st_dev, path.stat().st_ino) if path.is_file() else path.resolve()

    read = {identity(path) for path in inputs if path != STDIN}
    written = set()
    for output in outputs:
        if output is None or output == STDIN:
            continue
        if (key := identity(output)) in read:
            raise DisflError(f"{output} is an input. Name another output{remedy}.")
        if key in written:
            raise DisflError(f"Two inputs would be written to {output}. Give them separate runs.")
        written.add(key)


def for_each(inputs: Sequence[Input], work: Callable[[Input], None], *, bar: bool = True) -> None:
    """Do the work for every input. Failures are reported as they come, and exit with 1 at last."""
    failures = 0
    for item in progress(inputs) if bar and inputs[1:] else inputs:
        try:
            work(item)
        except PipelineError:
            raise
        except DisflError as error:
            complain(str(error))
            failures += 1
    if failures:
        if len(inputs) > 1:
            complain(f"{failures} of {len(inputs)} files failed.")
        raise typer.Exit(1)
