import numpy as np
import pytest

from spacy_disfl.pipeline import outputs
from spacy_disfl.scheme import TAGS

LETTERS = [tag[0] for tag in TAGS]


def decode(beliefs, threshold, starts=()):
    """Each word is `R.9`: a tag's letter and its probability. The rest goes to O."""
    probabilities = np.zeros((len(beliefs.split()), len(TAGS)), dtype=np.float32)
    for row, belief in zip(probabilities, beliefs.split(), strict=True):
        row[LETTERS.index(belief[0])] = float(belief[1:] or 1)
        row[0] += 1 - row.sum()
    logits = np.zeros((len(probabilities), outputs.N_OUTPUTS), dtype=np.float32)
    return "".join(tag[0] for tag in outputs.decode(logits, probabilities, threshold, starts)[0])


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


def test_a_repair_ends_with_its_passage():
    assert decode("R.9 D.9 R.6", 0.7) == "RER"
    assert decode("R.9 D.9 R.6", 0.7, starts={1}) == "RDO"


def test_passages_decode_together_as_they_do_alone():
    logits = np.random.default_rng(0).normal(0, 3, (300, outputs.N_OUTPUTS)).astype(np.float32)
    probabilities, starts = outputs.tag_probabilities(logits), range(0, 300, 5)
    alone = [outputs.decode(logits[i : i + 5], probabilities[i : i + 5], 0.6) for i in starts]
    tags, repairs = outputs.decode(logits, probabilities, 0.6, starts)
    assert [(tags[i : i + 5], repairs[i : i + 5]) for i in starts] == alone
    assert len(set(repairs)) > 5


def test_the_gradient_matches_a_numeric_one():
    logits = np.random.default_rng(0).normal(size=(3, outputs.N_OUTPUTS))
    gold = ["REPARANDUM", "FILLER", "O"], [2, None, None]
    loss, gradient = outputs.loss(logits, *gold)
    for index in np.ndindex(logits.shape):
        nudged = logits.copy()
        nudged[index] += 1e-6
        slope = (outputs.loss(nudged, *gold)[0] - loss) / 1e-6
        assert gradient[index] == pytest.approx(slope, abs=1e-4)
