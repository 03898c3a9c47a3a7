"""What the guards cost in recall, with the gold tags of the development sets as the model's."""

import gzip
import json

import pytest

from spacy_disfl.text.content import vet
from spacy_disfl.text.language import is_foreign


@pytest.fixture(scope="module")
def units(shared, tagged):
    marked = []
    for name in ("swda-dev", "ami-dev"):
        with gzip.open(shared / "eval" / f"{name}.jsonl.gz", "rt", encoding="utf-8") as lines:
            for unit in map(json.loads, lines):
                pairs = zip(unit["words"], unit["tags"], strict=True)
                words = (f"{{{tag} {word}}}" if tag in "RFE" else word for word, tag in pairs)
                marked.append(" ".join(words))
    return [tagged(line) for line in marked if "{" in line]


def test_little_english_is_taken_for_another_language(units):
    foreign = [
        is_foreign(layout, disfluency.marks[0].start, disfluency.marks[-1].end, "en")
        for _, layout, found in units
        for disfluency in found
    ]
    assert sum(foreign) / len(foreign) < 0.002


def test_few_disfluencies_are_taken_for_content(units):
    lost = sum(len(set(found) - set(vet(text, layout, found))) for text, layout, found in units)
    assert lost / sum(len(found) for _, _, found in units) < 0.005
