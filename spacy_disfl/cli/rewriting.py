"""What `clean` and `tag` share: one output for each input, or one for each line."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from spacy_disfl.cli.batch import STDIN, Input, find_inputs, for_each, protect
from spacy_disfl.cli.console import complain, emitting
from spacy_disfl.cli.lines import read_blocks
from spacy_disfl.cli.options import Reading, Settings, option
from spacy_disfl.cli.scaling import Scaling
from spacy_disfl.errors import DisflError
from spacy_disfl.files import make_room, name_of, read_text
from spacy_disfl.scale.feed import Feed
from spacy_disfl.scale.ledger import Ledger
from spacy_disfl.transcripts import Transcript, parse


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


@dataclass
class _Job:
    reading: Reading
    convert: Callable[[Transcript], bytes]

    def __call__(self, name: str, text: str) -> bytes:
        return self.convert(parse(text, name=name, **vars(self.reading)))


def rewrite(
    files: Sequence[Path] | None,
    reading: Reading,
    settings: Settings,
    writing: Writing,
    convert: Callable[[Transcript], bytes],
    rename: Callable[[Path], Path],
    scaling: Scaling | None = None,
) -> None:
    """Send each input through `convert`. `rename` gives a result's name from its input's.

    With `scaling`, finished files are skipped. `convert` must then pickle, and its `repr` must
    show all that its result depends on.
    """
    if writing.lines:
        if reading.format not in (None, "text", "lines"):
            raise DisflError(f"--lines reads plain text. Leave out --format {reading.format}.")
        reading.format = "lines"
    folder = Path(writing.output) if writing.output and not writing.output_file(files) else None
    outputs = _plan(files, writing, folder, rename)
    inputs, skipped = list(outputs), set()
    are_saved = bool(folder) or writing.in_place
    job = _Job(reading, convert)
    ledger = Ledger(folder, repr((job, writing.lines))) if folder and scaling else None

    def blocks(item: Input) -> Iterator[str | None]:
        if ledger and ledger.is_finished(item.path, outputs[item]):
            skipped.add(item)
        elif writing.lines:
            yield from read_blocks(item.path, reading.encoding)
        else:
            yield read_text(item.path, reading.encoding)

    def work(item: Input) -> None:
        output, results, digest = outputs[item], feed.next_results(), hashlib.sha256()
        first = next(results, b"")  # A bad file fails here, before anything is made for it.
        if item in skipped:
            return
        if folder:
            make_room(output)
        with emitting(output) as write:
            for result in chain([first], results):
                if len(inputs) > 1 and output == STDIN and result[-1:] not in b"\n":
                    result += b"\n"  # The next file starts on a line of its own.
                write(result)
                digest.update(result)
        if ledger:
            ledger.add(item.path, digest.hexdigest())

    with closing((scaling or Scaling()).start(job, settings)) as workers:
        if workers.lookahead and are_saved:
            inputs.sort(key=_size, reverse=True)  # so that no worker ends on a long file alone
        feed = Feed(workers, ((name_of(item.path), blocks(item)) for item in inputs))
        try:
            for_each(inputs, work, bar=are_saved)
        finally:
            if skipped:
                complain(f"Skipped {len(skipped)} of {len(inputs)} files, finished earlier.")


def _plan(
    files: Sequence[Path] | None,
    writing: Writing,
    folder: Path | None,
    rename: Callable[[Path], Path],
) -> dict[Input, Path]:
    """Each input's output, which is `-` for standard output."""
    inputs = find_inputs(files, skip=folder)
    if any(item.path == STDIN for item in inputs) and (folder or writing.in_place):
        raise DisflError("Standard input has no name to save it under. Name a file with -o.")
    if writing.in_place:
        if writing.output is not None or any(rename(i.path) != i.path for i in inputs):
            raise DisflError("--in-place keeps a file's name and format. Use -o instead.")
        return {item: item.path for item in inputs}
    file = writing.output_file(files) or STDIN
    outputs = {item: folder / rename(item.relative) if folder else file for item in inputs}
    protect((item.path for item in inputs), outputs.values(), ", or use --in-place")
    return outputs


def _size(item: Input) -> int:
    with suppress(OSError):
        return item.path.stat().st_size
    return 0
