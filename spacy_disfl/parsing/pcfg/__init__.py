"""A PCFG with latent subcategories (Petrov et al. 2006; Petrov and Klein 2007)."""

from .parser import Parser, load
from .settings import Settings
from .training import train

__all__ = ["Parser", "Settings", "load", "train"]
