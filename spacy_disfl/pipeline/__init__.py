"""The spaCy side. Importing this registers the factory, its models, readers and extensions."""

from spacy_disfl.pipeline import extensions, scorer, training
from spacy_disfl.pipeline.component import DisfluencyTagger, make_disfluency

extensions.register()

__all__ = ["DisfluencyTagger", "make_disfluency", "scorer", "training"]
