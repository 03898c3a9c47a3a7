"""The `spacy-disfl` command. Its modules import spaCy only inside functions, so help is instant."""

import atexit
import gc
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from spacy_disfl import __version__
from spacy_disfl.cli.clean import clean
from spacy_disfl.cli.console import complain
from spacy_disfl.cli.convert import convert
from spacy_disfl.cli.cuts import cuts
from spacy_disfl.cli.evaluate import evaluate
from spacy_disfl.cli.parse import parse
from spacy_disfl.cli.show import show
from spacy_disfl.cli.stats import stats
from spacy_disfl.cli.tag import tag
from spacy_disfl.errors import DisflError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(clean)
app.command()(tag)
app.command()(show)
app.command()(stats)
app.command()(cuts)
app.command()(parse)
app.command()(convert)
app.command()(evaluate)


@app.callback(invoke_without_command=True)
def _root(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Find and remove fillers, repetitions and self-corrections in transcribed speech.

    \b
    Examples:
      echo 'Um, I I think so.' | spacy-disfl clean
      spacy-disfl clean talk.srt -o clean.srt
      spacy-disfl clean --help
    """
    if version or not context.invoked_subcommand:
        typer.echo(f"spacy-disfl {__version__}" if version else context.get_help())
        raise typer.Exit


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run a command. Bad input exits with status 1 and bad usage with 2, each after one line."""
    if arguments is None:  # The process is ours.
        # Importing spaCy makes a great many lasting objects. Searching them for garbage, again and
        # again and then at exit, would be much of a short run.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
    try:
        status = app(arguments, prog_name="spacy-disfl", standalone_mode=False)
    except DisflError as error:
        complain(str(error))
        status = 1
    except typer.TyperException as error:
        complain(f"{error.format_message()} See --help.")
        status = 2
    except OSError as error:
        complain(f"{error.filename or 'Cannot write the output'}: {error.strerror}.")
        status = 1
    sys.exit(status or 0)
