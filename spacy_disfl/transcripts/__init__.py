"""Transcript files: `read(path).tag(nlp).write(other_path)`."""

from spacy_disfl.transcripts.clock import Retime
from spacy_disfl.transcripts.reading import parse, read
from spacy_disfl.transcripts.segments import Passage, Segment, TimedWord
from spacy_disfl.transcripts.transcript import Transcript

__all__ = ["Passage", "Retime", "Segment", "TimedWord", "Transcript", "parse", "read"]
