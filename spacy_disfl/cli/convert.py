"""`spacy-disfl convert`: annotated or plain text to the DocBin files that training reads."""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from spacy_disfl.errors import DisflError


def convert(
    format: Annotated[str, typer.Argument(metavar="FORMAT", help="One of those above.")],
    inputs: Annotated[
        list[Path],
        typer.Argument(
            metavar="INPUT...",
            help="Files, folders, zip or tar archives, or - for standard input.",
            readable=False,
        ),
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT.spacy", help="The file to write.")
    ],
    lang: Annotated[str, typer.Option(metavar="CODE", help="Whose tokeniser to use.")] = "en",
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The input's encoding, such as cp1252. [default: utf-8]"),
    ] = None,
) -> None:
    """Convert marked, paired or plain text, or trees, into training data (a DocBin).

    \b
    Formats:
      markup    an utterance a line: fly [ to Boston + {E I mean} to Denver ]
      pairs     verbatim and clean text: JSON Lines with "text" and "fluent",
                two columns parted by a tab, or Disfl-QA's .json
      parallel  a verbatim file and a clean file that match line for line
      fluent    lines that hold no disfluency
      text      lines of speech without labels
      swda, dps, ami, conllu, cs2w, stm
                those corpora's own files
      penn, sinica, swda-trees
                treebanks, to train a parser

    \b
    Examples:
      spacy-disfl convert markup marked.txt -o train.spacy
      spacy-disfl convert parallel verbatim.txt clean.txt -o train.spacy
      spacy-disfl convert text transcripts/ -o unlabelled.spacy
      spacy-disfl convert conllu fr_rhapsodie.conllu --lang fr -o french.spacy
      spacy-disfl convert penn treebank/ -o trees.spacy
    """
    from spacy_disfl.corpora.formats import FORMATS
    from spacy_disfl.parsing.treebanks import TREEBANKS

    if format.lower() not in (names := [*FORMATS, *TREEBANKS]):
        raise DisflError(f"Unknown format {format!r}. Choose from: {', '.join(names)}.")
    if output.suffix != ".spacy":
        raise DisflError(f"spaCy reads only files named .spacy, not {output}. Change -o.")
    if output.resolve() in [path.resolve() for path in inputs]:
        raise DisflError(f"{output} is also an input. Change -o.")
    skipped: Counter[str] = Counter()
    if treebank := TREEBANKS.get(format.lower()):
        trees = treebank.reader(treebank.load(inputs, encoding), skipped)

        from spacy_disfl.parsing.docs import write_trees

        typer.echo(str(write_trees(trees, output, skipped)))
        return
    chosen = FORMATS[format.lower()]
    sides = chosen.reader(chosen.load(inputs, encoding), skipped)

    from spacy_disfl.corpora.convert import blank, write

    typer.echo(str(write(blank(lang), sides, output, skipped, labelled=chosen.labelled)))
