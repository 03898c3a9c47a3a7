"""Synthetic disfluencies: fluent words in, the same words and some tagged ones out."""

from collections.abc import Callable
from random import Random

from spacy_disfl.corpora.docs import Unit

Noise = Callable[[Unit, Random], Unit]
