"""One report on many files."""

from collections.abc import Callable, Sequence
from pathlib import Path

import typer

from spacy_disfl.cli.batch import find_inputs, for_each, protect
from spacy_disfl.cli.console import emit


def summarise[T](
    files: Sequence[Path] | None,
    output: Path | None,
    study: Callable[[Path], T],
    render: Callable[[list[T]], str],
) -> None:
    """Report on the files that can be studied. If any cannot, the exit status says so."""
    inputs, results, failure = find_inputs(files), [], None
    protect((item.path for item in inputs), [output])
    try:
        for_each(inputs, lambda item: results.append(study(item.path)))
    except typer.Exit as stop:
        failure = stop
    if results:
        emit(render(results), output)
    if failure:
        raise failure
