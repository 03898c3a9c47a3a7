"""A PCFG with latent subcategories (Petrov et al. 2006; Petrov and Klein 2007)."""

from spacy_disfl.parsing.pcfg.parser import Parser, load
from spacy_disfl.parsing.pcfg.settings import Settings
from spacy_disfl.parsing.pcfg.training import train

__all__ = ["Parser", "Settings", "load", "train"]
