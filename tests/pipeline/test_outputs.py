import numpy as np
import pytest

from spacy_disfl.pipeline import outputs
from spacy_disfl.scheme import TAGS

LETTERS = [tag[0] for tag in TAGS]


def decode(beliefs, threshold, bars=None, fragments=()):
    """Each word is `R.9`: a tag's letter and its probability. The rest goes to O."""
    probabilities = np.zeros((len(beliefs.split()), len(TAGS)), dtype=np.float32)
    for row, belief in zip(probabilities, beliefs.split(), strict=True):
        row[LETTERS.index(belief[0])] = float(belief[1:] or 1)
        row[0] += 1 - row.sum()
    logits = np.zeros((len(probabilities), outputs.N_OUTPUTS), dtype=np.float32)
    tags, _ = outputs.decode(logits, probabilities, threshold, bars or {0: threshold}, fragments)
    return "".join(tag[0] for tag in tags)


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
    assert decode("R.9 D.9 R.6", 0.7, {0: 0.7, 1: 0.7}) == "RDO"


@pytest.mark.parametrize(
    ("beliefs", "tags"),
    [
        ("O R.9 O", "OOO"),
        ("O R.6 R.99 O", "ORRO"),
        ("O R.6 E.99 O", "OREO"),
        ("F.8 O R.6 O", "FORO"),
        ("R.6 O R.99 O", "RORO"),
        ("D.99 O R.9 O", "DOOO"),
        ("R.9 " + "O " * 200 + "F", "O" * 201 + "F"),
    ],
)
def test_in_prose_a_repair_needs_a_sign_of_hesitation(beliefs, tags):
    assert decode(beliefs, 0.5, {0: 0.98}) == tags


def test_an_abandoned_fragment_is_a_sign():
    assert decode("R.6 O R.7 O", 0.5, {0: 0.98}, fragments={2}) == "RORO"
    assert decode("R.6 O R.7 O", 0.5, {0: 0.98}, fragments={1}) == "OOOO"


def test_a_sign_does_not_count_in_another_passage():
    assert decode("F O R.9 O R.9 O", 0.5, {0: 0.98, 2: 0.98, 4: 0.5}) == "FOOORO"


def test_passages_decode_together_as_they_do_alone():
    logits = np.random.default_rng(0).normal(0, 3, (300, outputs.N_OUTPUTS)).astype(np.float32)
    probabilities, starts = outputs.tag_probabilities(logits), range(0, 300, 5)
    parts = [slice(i, i + 5) for i in starts]
    alone = [outputs.decode(logits[part], probabilities[part], 0.6, {0: 0.9}) for part in parts]
    tags, repairs = outputs.decode(logits, probabilities, 0.6, dict.fromkeys(starts, 0.9))
    assert [(tags[part], repairs[part]) for part in parts] == alone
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
