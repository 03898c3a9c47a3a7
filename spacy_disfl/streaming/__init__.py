"""Clean-up of live text, a few words behind the speaker."""

from spacy_disfl.streaming.stream import Stream, Update

__all__ = ["Stream", "Update"]
