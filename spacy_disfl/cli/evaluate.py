"""`spacy-disfl evaluate`"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from spacy_disfl.cli.console import emit
from spacy_disfl.cli.options import Settings, option, with_groups
from spacy_disfl.errors import DisflError


@with_groups
def evaluate(
    files: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE...",
            help="Gold as DocBin (.spacy), pairs of `text` and `fluent` (.jsonl), "
            "or fluent lines (.txt). The last two may be gzipped.",
        ),
    ],
    *,
    output: Annotated[
        Path | None, option("FILE", "Also write JSON here.", "-o", "--output")
    ] = None,
    settings: Settings,
) -> None:
    """Score a model: word-level precision, recall and F1, words lost, and errors removed.

    \b
    Examples:
      spacy-disfl evaluate corpus/swda-test.spacy
      spacy-disfl evaluate fluent.txt pairs.jsonl --model training/model-best -o scores.json
    """
    if missing := [path for path in files if not path.is_file()]:
        raise DisflError(f"Cannot read {missing[0]}: there is no such file. Check the path.")
    if output and output.exists() and any(map(output.samefile, files)):
        raise DisflError(f"{output} is also an input. Name another file.")
    from spacy_disfl.files import make_room
    from spacy_disfl.pipeline.measures import score_file

    scores = {}
    for path in files:
        scores[str(path)] = score_file(settings.nlp, path)
        emit("\n".join([str(path), *_lines(scores[str(path)]), "", ""]))
    if output:
        emit(json.dumps(scores, indent=2) + "\n", make_room(output))


def _lines(scores: dict[str, Any]) -> Iterator[str]:
    for name, value in scores.items():
        if isinstance(value, dict):
            yield f"  {name:<20}{'P':>7}{'R':>7}{'F1':>7}"
            for row, figures in value.items():
                yield f"    {row:<18}" + "".join(f"{100 * n:7.1f}" for n in figures.values())
        elif name == "lost_per_10k":
            yield f"  {'words lost per 10,000':<22}{value:5.2f}"
        elif value is not None:
            yield f"  {name.replace('_', ' ') + ', %':<20}{100 * value:7.1f}"
