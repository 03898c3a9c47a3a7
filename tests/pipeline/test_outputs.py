import numpy as np
import pytest

from spacy_disfl.pipeline import outputs
from spacy_disfl.scheme import TAGS

LETTERS = [tag[0] for tag in TAGS]


def decode(beliefs, threshold):
    """Each word is `R.9`: a tag's letter and its probability. The rest goes to O."""
    probabilities = np.zeros((len(beliefs.split()), len(TAGS)), dtype=np.float32)
    for row, belief in zip(probabilities, beliefs.split(), strict=True):
        row[LETTERS.index(belief[0])] = float(belief[1:] or 1)
        row[0] += 1 - row.sum()
    logits = np.zeros((len(probabilities), outputs.N_OUTPUTS), dtype=np.float32)
    return "".join(tag[0] for tag in outputs.decode(logits, probabilities, threshold)[0])


@pytest.mark.parametrize(
    ("beliefs", "threshold", "tags"),
    [
        ("O R.95 R.6 E.6 O", 0.7, "ORREO"),
        ("O R.7 R.6 E.99 E.99 O", 0.7, "OOOOOO"),
        ("R.6 F.99 O", 0.7, "OFO"),
        ("R.9 D.9 O D.9", 0.7, "REOD"),
        ("E.9 E.9 O", 0.7, "EEO"),
        ("R.45 O F.6", 0.4, "ROF"),
        ("R.45 O F.6", 0.7, "OOO"),
    ],
)
def test_a_repair_is_decoded_whole(beliefs, threshold, tags):
    assert decode(beliefs, threshold) == tags


def test_the_gradient_matches_a_numeric_one():
    logits = np.random.default_rng(0).normal(size=(3, outputs.N_OUTPUTS))
    gold = ["REPARANDUM", "FILLER", "O"], [2, None, None]
    loss, gradient = outputs.loss(logits, *gold)
    for index in np.ndindex(logits.shape):
        nudged = logits.copy()
        nudged[index] += 1e-6
        slope = (outputs.loss(nudged, *gold)[0] - loss) / 1e-6
        assert gradient[index] == pytest.approx(slope, abs=1e-4)
