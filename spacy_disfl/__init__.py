"""Find fillers, repetitions and self-corrections in transcribed speech."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from spacy_disfl.errors import DisflError as DisflError
    from spacy_disfl.transcripts import Transcript as Transcript
    from spacy_disfl.transcripts import parse as parse
    from spacy_disfl.transcripts import read as read

__version__ = "0.1.0"

# Imported on first use, so that importing one part of the package does not load the others.
_MODULES = {
    "DisflError": "errors",
    "Transcript": "transcripts",
    "parse": "transcripts",
    "read": "transcripts",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*globals(), *_MODULES]
