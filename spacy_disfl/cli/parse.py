"""`spacy-disfl parse`"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from spacy_disfl.cli.batch import Input, find_inputs, for_each, protect
from spacy_disfl.cli.console import emitting
from spacy_disfl.cli.lines import read_blocks
from spacy_disfl.cli.options import Files, Reading, option, with_groups
from spacy_disfl.errors import DisflError
from spacy_disfl.loading import load_parser

if TYPE_CHECKING:
    from spacy.language import Language
    from spacy.tokens import Span

_MOST_TREES = 1000


@dataclass
class _Printer:
    model: str
    nbest: int | None

    @cached_property
    def nlp(self) -> Language:
        """Loaded on first use, so that a bad file is reported without the wait."""
        return load_parser(self.model)

    def file(self, path: Path, reading: Reading) -> Iterator[str]:
        for _, doc in reading.read(path).read_with(self.nlp):
            yield "".join(self._trees(sent) for sent in doc.sents if sent.text.strip())

    def lines(self, path: Path, reading: Reading) -> Iterator[str]:
        from spacy_disfl.parsing.docs import mark_sentences

        for block in read_blocks(path, reading.encoding):
            lines = (block or "").removeprefix("\ufeff").split("\n")[:-1]
            self.nlp.max_length = max(self.nlp.max_length, len(block or ""))
            docs = (mark_sentences(self.nlp.make_doc(line), []) for line in lines)
            yield "".join(self._trees(doc[:]) for doc in self.nlp.pipe(docs))

    def _trees(self, sentence: Span) -> str:
        from spacy_disfl.parsing.notation import to_brackets
        from spacy_disfl.pipeline.parser import SpeechParser

        if not self.nbest or not sentence.text.strip():
            return f"{sentence._.parse_string}\n"
        *_, parser = (pipe for _, pipe in self.nlp.pipeline if isinstance(pipe, SpeechParser))
        candidates = parser.nbest(sentence, self.nbest)
        return "".join(f"{score:.4f}\t{to_brackets(tree)}\n" for tree, score in candidates) + "\n"


@with_groups
def parse(
    files: Files = None,
    *,
    model: Annotated[str, option("NAME|PATH", "A pipeline with a speech_parser. None is bundled.")],
    nbest: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=_MOST_TREES,
            metavar="K",
            help="Print up to K trees, each after its log-probability, and then an empty line.",
        ),
    ] = None,
    lines: Annotated[bool, typer.Option("--lines", help="Each line is one sentence.")] = False,
    output: Annotated[Path | None, option("FILE", "Write to this file.", "--output", "-o")] = None,
    reading: Reading,
) -> None:
    """Print each sentence's phrase-structure tree, on a line of its own.

    \b
    Examples:
      echo 'I, uh, I like it.' | spacy-disfl parse --model training/parser
      spacy-disfl parse meeting.vtt --model training/parser -o trees.txt
      spacy-disfl parse utterances.txt --lines --nbest 10 --model training/parser
    """
    if lines and reading.format not in (None, "text", "lines"):
        raise DisflError(f"--lines reads plain text. Leave out --format {reading.format}.")
    inputs, printer = find_inputs(files), _Printer(model, nbest)
    protect((item.path for item in inputs), [output])
    with emitting(output) as write:

        def work(item: Input) -> None:
            for trees in (printer.lines if lines else printer.file)(item.path, reading):
                write(trees.encode())

        for_each(inputs, work, bar=output is not None)
