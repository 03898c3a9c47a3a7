"""`spacy-disfl clean`"""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from spacy_disfl.cli.options import Files, Reading, Settings, option, with_groups
from spacy_disfl.cli.rewriting import Writing, rewrite
from spacy_disfl.cli.scaling import Scaling
from spacy_disfl.errors import DisflError
from spacy_disfl.scale.loader import Loader
from spacy_disfl.transcripts import Transcript
from spacy_disfl.transcripts.exports import EXPORTS
from spacy_disfl.transcripts.formats import FORMATS
from spacy_disfl.transcripts.reading import format_of

_TO_HELP = "Convert to this format. [default: that of -o's extension, or the input's]"


@dataclass
class _Clean:
    loader: Loader
    to: str | None
    output: Path | None

    def __call__(self, transcript: Transcript) -> bytes:
        output = self.output
        named = format_of(output) if output else None
        # `a.txt -o b.txt` asks for no conversion, whatever a.txt turns out to hold.
        kinds = (transcript.format, format_of(transcript.name))
        same = named in kinds or (output and output.suffix.lower() in transcript.extensions)
        with self.loader.use() as nlp:
            return transcript.tag(nlp).to_bytes(self.to or (None if same else named))


@with_groups
def clean(
    files: Files = None,
    *,
    to: Annotated[str | None, option("|".join(EXPORTS), _TO_HELP, choices=tuple(EXPORTS))] = None,
    writing: Writing,
    reading: Reading,
    settings: Settings,
    scaling: Scaling,
) -> None:
    """Remove disfluencies, and keep the rest of the file as it is.

    \b
    Examples:
      echo 'Um, I I think so.' | spacy-disfl clean
      spacy-disfl clean talk.srt -o clean.srt
      spacy-disfl clean whisper.json -o talk.vtt --level all
      spacy-disfl clean calls.csv --field utterance --in-place
      spacy-disfl clean meetings/ -o clean/ --to text
      spacy-disfl clean archive/ -o clean/ --model fast --jobs 4
    """
    if to and writing.lines:
        raise DisflError("--lines gives each line back as a line. Leave out --to.")
    convert = _Clean(settings.loader, to, writing.output_file(files))

    def rename(path: Path) -> Path:
        return path.with_suffix(FORMATS[to].extensions[0]) if to and to != format_of(path) else path

    rewrite(files, reading, settings, writing, convert, rename, scaling)
