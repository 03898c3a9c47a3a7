"""What `clean` and `tag` share: one output for each input, or one for each line."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from io import BufferedReader
from pathlib import Path
from typing import Annotated, cast

import typer

from spacy_disfl.cli.batch import STDIN, Input, find_inputs, for_each, protect
from spacy_disfl.cli.console import emit
from spacy_disfl.cli.options import Reading, Settings, option
from spacy_disfl.errors import DisflError
from spacy_disfl.files import MAX_BYTES, decode
from spacy_disfl.transcripts import Transcript, parse

_CHUNK = 2**16


@dataclass
class Writing:
    # A string, because a Path would forget the closing slash that asks for a folder.
    output: Annotated[
        str | None,
        option("PATH", "Write to this file or, for several, this folder.", "--output", "-o"),
    ] = None
    in_place: Annotated[
        bool, typer.Option("--in-place", help="Replace each file with its result.")
    ] = False
    lines: Annotated[
        bool, typer.Option("--lines", help="Each line stands alone, and gets one line back.")
    ] = False

    def output_file(self, files: Sequence[Path] | None) -> Path | None:
        """The output, unless it is a folder."""
        if self.output is None or self.output.endswith(("/", "\\")) or Path(self.output).is_dir():
            return None
        several = files and (len(files) > 1 or files[0].is_dir())
        return None if several and self.output != "-" else Path(self.output)


def rewrite(
    files: Sequence[Path] | None,
    reading: Reading,
    settings: Settings,
    writing: Writing,
    convert: Callable[[Transcript], bytes],
    rename: Callable[[Path], Path],
) -> None:
    """Send each input through `convert`. `rename` gives a result's name from its input's."""
    if writing.lines:
        if reading.format not in (None, "text", "lines"):
            raise DisflError(f"--lines reads plain text. Leave out --format {reading.format}.")
        reading.format = "lines"
    file = writing.output_file(files)
    folder = Path(writing.output) if writing.output and not file else None
    inputs = find_inputs(files, skip=folder)
    piped = any(item.path == STDIN for item in inputs)
    if piped and (folder or writing.in_place):
        raise DisflError("Standard input has no name to save it under. Name a file with -o.")
    if writing.in_place:
        if writing.output is not None or any(rename(i.path) != i.path for i in inputs):
            raise DisflError("--in-place keeps a file's name and format. Use -o instead.")
        outputs: dict[Input, Path | None] = {item: item.path for item in inputs}
    else:
        outputs = {item: folder / rename(item.relative) if folder else file for item in inputs}
        protect((item.path for item in inputs), outputs.values(), ", or use --in-place")

    def work(item: Input) -> None:
        output = outputs[item]
        if item.path == STDIN and reading.format == "lines" and output in (None, STDIN):
            settings.nlp  # noqa: B018  (loaded now, so that the first line does not wait for it)
            for lines in _arriving_lines(reading.encoding):
                emit(convert(lines))
            return
        result = convert(reading.read(item.path))
        if folder and output:
            try:
                output.parent.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise DisflError(
                    f"Cannot make the folder {output.parent}: {error.strerror}."
                ) from None
        elif len(inputs) > 1 and output in (None, STDIN) and result[-1:] not in b"\n":
            result += b"\n"  # The next file starts on a line of its own.
        emit(result, output)

    for_each(list(outputs), work, bar=bool(folder) or writing.in_place)


def _arriving_lines(encoding: str) -> Iterator[Transcript]:
    """The whole lines of standard input, as many at a time as have come."""
    name, stream = "standard input", cast(BufferedReader, sys.stdin.buffer)
    decode(b"", name, encoding)
    # In UTF-16 a line's end cannot be told from its bytes, so such input is read to its end.
    splits = "\n".encode(encoding) == b"\n"
    waiting = bytearray()
    while len(waiting) <= MAX_BYTES and (chunk := stream.read1(_CHUNK)):
        whole, newline, rest = chunk.rpartition(b"\n") if splits else (b"", b"", chunk)
        if newline:
            text = decode(bytes(waiting) + whole + newline, name, encoding)
            yield parse(text, "lines", name=name, encoding=encoding)
            waiting.clear()
        waiting += rest
    if waiting:
        text = decode(bytes(waiting), name, encoding).removesuffix("\n") + "\n"
        yield parse(text, "lines", name=name, encoding=encoding)
