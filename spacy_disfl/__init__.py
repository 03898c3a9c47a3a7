"""Find fillers, repetitions and self-corrections in transcribed speech."""

__version__ = "0.1.0"
