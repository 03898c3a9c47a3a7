"""The spaCy side. Importing this registers the factories, their models, readers and extensions."""

from spacy_disfl.pipeline import extensions, parser, scorer, training
from spacy_disfl.pipeline.component import DisfluencyTagger, make_disfluency
from spacy_disfl.pipeline.parser import SpeechParser, make_speech_parser

extensions.register()
parser.register()

__all__ = [
    "DisfluencyTagger",
    "SpeechParser",
    "make_disfluency",
    "make_speech_parser",
    "scorer",
    "training",
]
