"""`spacy-disfl cuts`"""

from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import typer

from spacy_disfl.cli.batch import STDIN, protect
from spacy_disfl.cli.console import complain, emit
from spacy_disfl.cli.options import Files, Reading, Settings, option, with_groups
from spacy_disfl.cli.rewriting import Writing, rewrite
from spacy_disfl.errors import DisflError
from spacy_disfl.files import atomic_path
from spacy_disfl.transcripts import Transcript
from spacy_disfl.transcripts.cutlists import LISTS, CutList, read_cuts
from spacy_disfl.transcripts.cutlists_edl import to_edl
from spacy_disfl.transcripts.cuts import (
    MIN_CONFIDENCE,
    PADDING,
    check_cuttable,
    find_cuts,
    follow_cuts,
    has_fillers,
)
from spacy_disfl.transcripts.media import check_output, cut_media
from spacy_disfl.transcripts.media_ffmpeg import probe
from spacy_disfl.transcripts.reading import format_of

_KINDS = LISTS | {".edl": "edl"}
_SUFFIXES = {kind: suffix for suffix, kind in _KINDS.items()}
_OUTPUT_HELP = "A list (.json, .csv, .txt, .edl), the shortened recording, or a folder for lists."
_TO_HELP = "The list's format; labels are Audacity's. [default: that of -o's extension, or json]"
_RETIMED_HELP = "Write the transcript, cut and retimed. [default: beside the shortened recording]"


@dataclass
class Cutting:
    output: Annotated[str | None, option("PATH", _OUTPUT_HELP, "--output", "-o")] = None
    to: Annotated[str | None, option("|".join(_SUFFIXES), _TO_HELP, choices=(*_SUFFIXES,))] = None
    media: Annotated[Path | None, option("FILE", "The recording that was transcribed.")] = None
    retimed: Annotated[Path | None, option("FILE", _RETIMED_HELP)] = None
    edited: Annotated[
        Path | None, option("FILE", "Make these cuts, and look for no others.", "--list")
    ] = None
    list_encoding: Annotated[str, option("NAME", "The encoding of --list.")] = "utf-8"
    padding: Annotated[float, option("SECONDS", "Also take this much on each side.")] = PADDING
    min_confidence: Annotated[
        float, option("0..1", "Leave words that the recogniser is less sure of.")
    ] = MIN_CONFIDENCE
    track: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The sound track, if there are several.")
    ] = None
    fps: Annotated[float | None, option("RATE", "An EDL's frame rate. [default: the video's]")] = (
        None
    )

    def find(self, transcript: Transcript, settings: Settings) -> CutList:
        check_cuttable(transcript, self.padding, self.min_confidence)  # before the model loads
        found = find_cuts(
            transcript, settings.nlp, padding=self.padding, min_confidence=self.min_confidence
        )
        if not has_fillers(transcript):
            complain(
                f"{transcript.name} has no um or uh, so the recogniser probably dropped them. "
                "Give Whisper an --initial_prompt that has some, Deepgram filler_words=true, "
                "or AssemblyAI disfluencies=true."
            )
        if found.skipped:
            complain(
                f"{transcript.name}: {len(found.skipped)} left uncut for doubtful times. "
                'The JSON list gives the reasons under "skipped".'
            )
        return found

    def read(self, path: Path) -> CutList:
        try:
            return read_cuts(path, encoding=self.list_encoding)
        except DisflError as error:
            raise DisflError(str(error).replace(" --encoding", " --list-encoding")) from None


@with_groups
def cuts(files: Files = None, *, cutting: Cutting, reading: Reading, settings: Settings) -> None:
    """List the times of disfluencies, or cut them out of audio or video.

    It needs a transcript with word times and, for --media, ffmpeg.

    \b
    Examples:
      spacy-disfl cuts talk.json -o cuts.csv
      spacy-disfl cuts talk.json --media talk.mp4 -o short.mp4
      spacy-disfl cuts talk.json --media talk.mp4 -o short.mp4 --list cuts.csv
      spacy-disfl cuts talk.json --media talk.mp4 -o talk.edl
      spacy-disfl cuts episodes/ -o labels/ --to labels
    """
    writing = Writing(cutting.output)
    output = writing.output_file(files)
    is_several = bool(files and (files[1:] or files[0].is_dir()))
    if not is_several and (output or cutting.output is None):
        return _cut_one(files[0] if files else None, output, cutting, reading, settings)
    if cutting.media or cutting.edited or cutting.retimed or cutting.to == "edl":
        raise DisflError("--media, --list, --retimed and EDLs take one transcript and no folder.")
    if cutting.output in (None, "-"):
        raise DisflError("Each transcript gets a list of its own. Name a folder with -o.")
    to = cutting.to or "json"

    def convert(transcript: Transcript) -> bytes:
        return cutting.find(transcript, settings).render(to).encode(errors="backslashreplace")

    def rename(path: Path) -> Path:
        return path.with_name(f"{path.name}.cuts{_SUFFIXES[to]}")

    rewrite(files, reading, settings, writing, convert, rename)


def _cut_one(
    file: Path | None, output: Path | None, cutting: Cutting, reading: Reading, settings: Settings
) -> None:
    output = None if output == STDIN else output
    to = _list_format(output, cutting)
    media = probe(cutting.media) if cutting.media else None
    if media and output and not to:
        check_output(media, output, cutting.track)
    edited = cutting.read(cutting.edited) if cutting.edited else None
    # A list is enough to cut by, unless there is a transcript to retime.
    transcript = reading.read(file or STDIN) if file or edited is None or cutting.retimed else None
    retimed = cutting.retimed
    if transcript and output and not to and not retimed:
        retimed = output.with_suffix(f".retimed{(*transcript.extensions, '.txt')[0]}")
    protect(filter(None, [file, cutting.media, cutting.edited]), [output, retimed])

    found = cutting.find(transcript, settings) if transcript and edited is None else edited
    assert found is not None
    with ExitStack() as stack:  # The transcript appears only if the rest succeeds.
        if transcript and retimed:
            is_same = retimed.suffix.lower() in transcript.extensions
            content = follow_cuts(transcript, found).to_bytes(
                None if is_same else format_of(retimed), retime=found.retime
            )
            stack.enter_context(atomic_path(retimed)).write_bytes(content)
        if to:
            emit(to_edl(found, media, cutting.fps) if media else found.render(to), output)
        elif media and output:
            cut_media(media.path, found, output, track=cutting.track, progress=True)
    if written := " and ".join(str(path) for path in (output, retimed) if path):
        count = f"{len(found)} cut{'s' * (len(found) != 1)}"
        complain(f"{count}, {found.seconds:.1f} s in all. Wrote {written}.")


def _list_format(output: Path | None, cutting: Cutting) -> str | None:
    """The kind of list to write, or None for the recording."""
    to = cutting.to or (_KINDS.get(output.suffix.lower()) if output else "json")
    if not cutting.media and to == "edl":
        raise DisflError("An EDL names its recording, with its length and rate. Give --media.")
    if not cutting.media and not to:
        raise DisflError(
            f"{output} is no list ({', '.join(_KINDS)}). Give --to, or --media to cut a recording."
        )
    if cutting.media and to not in (None, "edl"):
        example = f"short{cutting.media.suffix}"
        raise DisflError(f"--media writes a recording or an EDL. Name it, as in -o {example}.")
    return to
