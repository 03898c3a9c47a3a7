"""Find fillers, repetitions and self-corrections in transcribed speech."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy_disfl.errors import DisflError as DisflError
    from spacy_disfl.streaming import Stream as Stream
    from spacy_disfl.transcripts import Transcript as Transcript
    from spacy_disfl.transcripts import parse as parse
    from spacy_disfl.transcripts import read as read
    from spacy_disfl.transcripts.cutlists import Cut as Cut
    from spacy_disfl.transcripts.cutlists import CutList as CutList
    from spacy_disfl.transcripts.cutlists import read_cuts as read_cuts
    from spacy_disfl.transcripts.cuts import find_cuts as find_cuts
    from spacy_disfl.transcripts.cuts import follow_cuts as follow_cuts
    from spacy_disfl.transcripts.media import cut_media as cut_media
    from spacy_disfl.transcripts.preview import Preview as Preview
    from spacy_disfl.transcripts.preview import displacy_options as displacy_options
    from spacy_disfl.transcripts.stats import Stats as Stats

__version__ = "0.1.0"

# Imported on first use, so that importing one part of the package does not load the others.
_MODULES = {
    "DisflError": "errors",
    "Stream": "streaming",
    "Transcript": "transcripts",
    "parse": "transcripts",
    "read": "transcripts",
    "Cut": "transcripts.cutlists",
    "CutList": "transcripts.cutlists",
    "read_cuts": "transcripts.cutlists",
    "find_cuts": "transcripts.cuts",
    "follow_cuts": "transcripts.cuts",
    "cut_media": "transcripts.media",
    "Preview": "transcripts.preview",
    "displacy_options": "transcripts.preview",
    "Stats": "transcripts.stats",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
