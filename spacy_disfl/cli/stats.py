"""`spacy-disfl stats`"""

from pathlib import Path
from typing import Annotated

import typer

from spacy_disfl.cli.options import Files, Reading, Settings, option, with_groups
from spacy_disfl.cli.stats_batch import summarise
from spacy_disfl.transcripts.stats import REPORTS, TOP, Stats, report

_TO_HELP = "[default: that of -o's extension, or table]"


@with_groups
def stats(
    files: Files = None,
    *,
    output: Annotated[Path | None, option("FILE", "Write to this file.", "--output", "-o")] = None,
    to: Annotated[str | None, option("|".join(REPORTS), _TO_HELP, choices=REPORTS)] = None,
    top: Annotated[
        int, typer.Option(min=0, metavar="N", help="How many of the commonest fillers to list.")
    ] = TOP,
    reading: Reading,
    settings: Settings,
) -> None:
    """Count disfluencies by type and speaker, per 100 words and per minute.

    \b
    Examples:
      spacy-disfl stats meeting.vtt
      spacy-disfl stats interviews/ -o counts.csv
    """
    named = output.suffix.lower()[1:] if output else None
    kind = to or (named if named in REPORTS else None) or "table"
    summarise(
        files,
        output,
        lambda path: Stats(reading.read(path), settings.nlp),
        lambda found: report(found, kind, top=top),
    )
