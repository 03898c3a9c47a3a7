"""`spacy-disfl tag`"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from spacy_disfl.cli.options import Files, Reading, Settings, with_groups
from spacy_disfl.cli.rewriting import Writing, rewrite
from spacy_disfl.cli.scaling import Scaling
from spacy_disfl.scale.loader import Loader
from spacy_disfl.transcripts import Transcript
from spacy_disfl.transcripts.formats.chat import Chat
from spacy_disfl.transcripts.reading import format_of
from spacy_disfl.transcripts.tags import find_tags, records


@dataclass
class _Tag:
    loader: Loader
    jsonl: bool
    in_place: bool

    def __call__(self, transcript: Transcript) -> bytes:
        stays_chat = isinstance(transcript, Chat) and not self.jsonl
        if self.in_place and not stays_chat:
            raise transcript.error("its tags would replace it. --in-place is for CHAT; use -o.")
        with self.loader.use() as nlp:
            tags = find_tags(transcript, nlp)
        if isinstance(transcript, Chat) and stays_chat:
            return transcript.encode(transcript.with_marks(tags))
        named = ({"file": transcript.name} | record for record in records(tags))
        lines = (json.dumps(record, ensure_ascii=False) + "\n" for record in named)
        # A lone surrogate, which JSON can hold and UTF-8 cannot, becomes its JSON escape.
        return "".join(lines).encode(errors="backslashreplace")


@with_groups
def tag(
    files: Files = None,
    *,
    jsonl: Annotated[bool, typer.Option("--jsonl", help="JSON lines for CHAT files too.")] = False,
    writing: Writing,
    reading: Reading,
    settings: Settings,
    scaling: Scaling,
) -> None:
    """List disfluencies, as a line of JSON for each cue, turn or row.

    A CHAT file comes back as CHAT, with [/], [//], &- and &+ written in.

    \b
    Examples:
      echo 'Um, I I think so.' | spacy-disfl tag
      spacy-disfl tag utterances.txt --lines -o tags.jsonl
      spacy-disfl tag interview.cha --in-place
    """
    output = writing.output_file(files)
    jsonl = jsonl or (output is not None and format_of(output) == "jsonl")
    convert = _Tag(settings.loader, jsonl, writing.in_place)

    def rename(path: Path) -> Path:
        stays = writing.in_place or ((reading.format or format_of(path)) == "chat" and not jsonl)
        return path if stays else path.with_name(f"{path.name}.jsonl")

    rewrite(files, reading, settings, writing, convert, rename, scaling)
