import re

import pytest

from spacy_disfl.scheme import DISCOURSE, EDIT, FILLER, FLUENT, REPARANDUM, group
from spacy_disfl.text.content import vet
from spacy_disfl.text.edits import apply, mend
from spacy_disfl.text.layout import scan
from spacy_disfl.text.removals import Policy, select
from spacy_disfl.text.words import find_words

TAGS = {"F": FILLER, "R": REPARANDUM, "E": EDIT, "D": DISCOURSE}


def read_marked(marked):
    """Stand in for the model: `{F um}`, `{R the}`, `{E no}` and `{D like}` tag their words."""
    text, tag_at = "", []
    for i, part in enumerate(re.split(r"\{([FRED] [^{}]*)\}", marked)):
        said = part[2:] if i % 2 else part
        text += said
        tag_at += [TAGS[part[0]] if i % 2 else FLUENT] * len(said)
    layout, found = scan(text), []
    for passage in layout.passages:
        words = find_words(layout.speech, *passage)
        found += group(text, words, [tag_at[start] for start, _ in words], [None] * len(words))
    return text, layout, found


@pytest.fixture(scope="session")
def tagged():
    return read_marked


@pytest.fixture(scope="session")
def clean():
    """The fluent text of a marked line, through every step after the model."""

    def run(marked, language=None, **settings):
        text, layout, found = read_marked(marked)
        found = vet(text, layout, found, language=language)
        removals = select(text, layout, found, Policy(**settings), language=language)
        return apply(text, mend(text, layout, removals))

    return run
