"""`spacy-disfl show`"""

import os
import sys
from pathlib import Path
from typing import Annotated

import typer

from spacy_disfl.cli.options import Files, Reading, Settings, option, with_groups
from spacy_disfl.cli.rewriting import Writing, rewrite
from spacy_disfl.cli.stats_batch import summarise
from spacy_disfl.transcripts import Transcript
from spacy_disfl.transcripts.preview import Preview, page
from spacy_disfl.transcripts.stats_tables import printable

_OUTPUT_HELP = "Write to this file or, one for each input, to this folder."
_TO_HELP = "[default: text, or html for a folder or a file named .html]"


@with_groups
def show(
    files: Files = None,
    *,
    output: Annotated[str | None, option("PATH", _OUTPUT_HELP, "--output", "-o")] = None,
    to: Annotated[str | None, option("text|html", _TO_HELP, choices=("text", "html"))] = None,
    color: Annotated[
        bool | None, typer.Option(help="Colour the text. [default: in a terminal]")
    ] = None,
    reading: Reading,
    settings: Settings,
) -> None:
    """Show the original with removed words struck through, and coloured by type.

    Without colour, removed words stand in [- and -].

    \b
    Examples:
      echo 'Um, I I think so.' | spacy-disfl show
      spacy-disfl show talk.srt --color | less -R
      spacy-disfl show meeting.vtt -o meeting.html
      spacy-disfl show meetings/ -o pages/
    """
    writing = Writing(output)
    # Several inputs share a page, if the output is named as a file.
    file = writing.output_file(None if Path(output or "").suffix else files)
    is_folder = output is not None and file is None
    if to is None:
        to = "html" if is_folder or (file and file.suffix.lower() in (".html", ".htm")) else "text"
    if color is None:
        is_wanted = not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
        color = output in (None, "-") and sys.stdout.isatty() and is_wanted

    def render(previews: list[Preview]) -> str:
        if to == "html":
            return page(previews)
        heads = (f"==> {printable(p.name)} <==\n" * (len(previews) > 1) for p in previews)
        return "\n".join(h + p.text(color=color) for h, p in zip(heads, previews, strict=True))

    def convert(transcript: Transcript) -> bytes:
        return render([Preview(transcript, settings.nlp)]).encode()

    def rename(path: Path) -> Path:
        return path.with_name(f"{path.name}.{'html' if to == 'html' else 'txt'}")

    if is_folder:
        rewrite(files, reading, settings, writing, convert, rename)
    else:
        summarise(files, file, lambda path: Preview(reading.read(path), settings.nlp), render)
