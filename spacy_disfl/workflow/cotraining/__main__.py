"""`python -m spacy_disfl.workflow.cotraining`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from spacy_disfl.errors import exit_on_error

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def main(
    context: typer.Context,
    config: Path,
    output: Path,
    jobs: Annotated[int, typer.Option(min=0, help="Processes; 0 for one a core.")] = 0,
    minutes: Annotated[float, typer.Option(min=0, help="Begin no round after this long.")] = float(
        "inf"
    ),
    verbose: Annotated[bool, typer.Option("--verbose", help="Time every step.")] = False,
) -> None:
    """Train, rerank and co-train two parsers, or resume. Other options override the config."""
    # Not at the top, where every worker would import them again.
    from spacy.cli._util import parse_config_overrides

    from spacy_disfl.parsing.model import import_extra

    import_extra("reranker")
    from spacy_disfl.workflow.cotraining import experiment, plan

    logging.getLogger("spacy_disfl").setLevel(logging.DEBUG if verbose else logging.INFO)
    chosen = plan.read(config, parse_config_overrides(context.args))
    typer.echo(experiment.run(chosen, output, jobs, 60 * minutes))


if __name__ == "__main__":
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    with exit_on_error():
        app()
