"""Finds the component in a pipeline, without importing spaCy."""

from __future__ import annotations

from typing import TYPE_CHECKING, cast

from spacy_disfl.errors import DisflError

if TYPE_CHECKING:
    from spacy.language import Language

    from spacy_disfl.pipeline import DisfluencyTagger


def find_tagger(nlp: Language) -> DisfluencyTagger:
    """The pipeline's last disfluency component, under whatever name it was added."""
    found = [pipe for _, pipe in nlp.pipeline if hasattr(pipe, "policy")]
    if not found:
        raise DisflError('The pipeline finds no disfluencies. Call nlp.add_pipe("disfluency").')
    return cast("DisfluencyTagger", found[-1])
