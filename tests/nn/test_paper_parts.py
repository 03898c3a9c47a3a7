"""The decoder, the discriminator and their losses."""

import json
import math

import numpy as np
import pytest
import torch
from thinc.api import Adam

from spacy_disfl.nn import objective
from spacy_disfl.nn import shim as shim_module
from spacy_disfl.nn.discriminator import Discriminator
from spacy_disfl.nn.features import learn_pieces
from spacy_disfl.nn.layers import Sizes
from spacy_disfl.nn.network import Network
from spacy_disfl.nn.objective import Objective
from spacy_disfl.nn.shim import NetworkShim
from spacy_disfl.nn.windows import Passage
from spacy_disfl.scheme import IN_REPAIR, TAGS
from spacy_disfl.text.words import find_words

TEXTS = ["um i i think so", "yes", "we went to to the shop and then we came home", "it was it is"]


@pytest.fixture(autouse=True)
def exact(monkeypatch):
    monkeypatch.setattr(shim_module, "has_bfloat16", lambda device: False)


def passages(kinds=(False, False, True, True)):
    found = zip(TEXTS, map(find_words, TEXTS), kinds, strict=True)
    return [
        Passage(t, words, kind, [i == 1 for i in range(len(words))]) for t, words, kind in found
    ]


def untrained(shared=2, two_labels=True):
    torch.manual_seed(0)
    tokenizer = learn_pieces(" ".join(TEXTS).split(), 100)
    shape = tokenizer.get_vocab_size(), 16, 2, 32, 3, shared, 6
    network = Network(Sizes(*shape, decoder_layers=3, two_labels=two_labels, discriminator=True))
    network.randomise()
    torch.nn.init.normal_(network.decoder.distance_bias, std=0.05)
    shim = NetworkShim()
    shim.adopt(tokenizer, network)
    return shim


def one_pass(shim, batch, **settings):
    return objective.forward(shim.network, Objective(**settings), batch, *shim._read(batch), 0.0)


def moved_by(loss, network):
    names, weights = zip(*network.named_parameters(), strict=True)
    gradients = torch.autograd.grad(loss, weights, allow_unused=True)
    moved = (
        n.split(".") for n, g in zip(names, gradients, strict=True) if g is not None and g.any()
    )
    return {".".join(parts[: 2 if parts[0].endswith("layers") else 1]) for parts in moved}


@pytest.mark.parametrize("shared", range(4))
def test_the_last_layers_are_the_same_parameters_and_the_others_are_not(shared):
    network = untrained(shared).network
    pairs = zip(network.encoder(False), network.encoder(True), strict=True)
    same = [
        {a.data_ptr() == b.data_ptr() for a, b in zip(x.parameters(), y.parameters(), strict=True)}
        for x, y in pairs
    ]
    assert same == [{False}] * (3 - shared) + [{True}] * shared


SHARED = {"embedding", "layers.1", "layers.2"}


@pytest.mark.parametrize(
    ("loss", "moved"),
    [
        ("words", SHARED | {"layers.0", "unlabelled_layers.0", "decoder"}),
        ("discriminator", {"discriminator"}),
    ],
)
def test_each_loss_moves_only_its_own_parameters(loss, moved):
    shim = untrained()
    assert moved_by(one_pass(shim, passages()).losses[loss], shim.network) == moved


@pytest.mark.parametrize(
    ("loss", "own"),
    [("labelled_encoder", "layers.0"), ("unlabelled_encoder", "unlabelled_layers.0")],
)
def test_each_encoder_alone_answers_for_fooling_the_discriminator(loss, own):
    shim = untrained()
    assert moved_by(one_pass(shim, passages()).losses[loss], shim.network) == SHARED | {own}


@pytest.mark.parametrize(("kind", "own"), [(False, "layers.0"), (True, "unlabelled_layers.0")])
def test_the_label_loss_moves_one_encoder_the_decoder_and_the_head(kind, own):
    shim = untrained()
    result = one_pass(shim, passages([kind] * 4))
    assert moved_by(result.logits[:, 0].sum(), shim.network) == SHARED | {own, "decoder", "head"}
    assert set(result.losses) == {"words"}  # no contest without both kinds


@pytest.mark.parametrize(
    ("settings", "weight"), [({}, 0.15), ({"label_weight": 0.5}, 0.5), ({"word_loss": False}, 1)]
)
def test_the_label_loss_is_weighted_only_beside_the_word_loss(settings, weight):
    shim = untrained()
    logits, backprop = shim.begin_update(passages(), 0.0, Objective(**settings))
    backprop(np.ones_like(logits))
    assert shim.network.head.bias.grad[0] == pytest.approx(weight * len(logits))
    assert ("words" in shim.measures) == (weight != 1)


def test_the_word_softmax_learns_the_fluent_sequence_with_e_for_what_is_dropped():
    shim, batch, optimizer = untrained(3), passages()[:1], Adam(0.01)
    for _ in range(60):
        logits, backprop = shim.begin_update(batch)
        backprop(np.zeros_like(logits))
        shim.finish_update(optimizer)
    network = shim.network
    inputs = tuple(map(torch.from_numpy, next(shim.batches(batch)).inputs))
    encoded = network.encode(*inputs, False, 0.0)
    states = network.decoder(network.embedding, inputs, encoded, inputs[1] == 2)
    best = network.decoder.word_logits(network.embedding, states)[0, 1:6].argmax(-1).tolist()
    assert (
        shim.featuriser.tokenizer.decode(best, False).replace("</w>", "") == "um [PAD] i think so"
    )


def test_the_discriminators_losses_are_equations_5_to_7():
    torch.manual_seed(0)
    discriminator, sentences = Discriminator(8), torch.randn(5, 8)
    kinds = [0, 0, 0, 1, 1]
    p = discriminator(sentences).softmax(1).tolist()

    def mean_loss(kind, said):
        return np.mean([-math.log(p[i][said]) for i in range(5) if kinds[i] == kind])

    right = [[p[i][kind] > 0.5 for i in range(5) if kinds[i] == kind] for kind in (0, 1)]
    got = discriminator.contest(sentences, torch.tensor(kinds, dtype=torch.bool))
    assert {name: value.item() for name, value in got.items()} == pytest.approx(
        {
            "discriminator": mean_loss(1, 1) + mean_loss(0, 0),
            "unlabelled_encoder": mean_loss(1, 0),
            "labelled_encoder": mean_loss(0, 1),
            "accuracy": (np.mean(right[0]) + np.mean(right[1])) / 2,
        },
        abs=1e-5,
    )


def test_the_discriminator_is_stepped_by_an_optimiser_of_its_own():
    shim = untrained()
    before = shim.network.discriminator[0].weight.clone()
    logits, backprop = shim.begin_update(passages())
    backprop(np.zeros_like(logits))
    shim.finish_update(Adam(0.01))
    main, own = ({id(w) for w in adam.param_groups[0]["params"]} for adam in shim._optimizers)
    assert own == set(map(id, shim.network.discriminator.parameters()))
    assert main == set(map(id, shim.network.parameters())) - own
    assert not torch.equal(before, shim.network.discriminator[0].weight)


@pytest.mark.parametrize("two_labels", [True, False])
def test_cached_decoding_equals_decoding_each_prefix_afresh(two_labels):
    shim, batch = untrained(two_labels=two_labels), passages([False] * 4)
    # Centre the labels, so that the untrained network keeps some words and drops others.
    with torch.no_grad():
        shim.network.head.weight *= 20
        shim.network.head.bias -= torch.from_numpy(shim.predict(batch).mean(0)).clamp(min=-50)
    shim._runtime = None
    cached = shim.predict(batch)

    expected, fates = [], []
    for text, words, *_ in batch:
        dropped = [False] * len(words)
        for i in range(len(words)):
            logits = one_pass(shim, [Passage(text, words, False, dropped)]).logits[i].detach()
            chances = dict(zip(TAGS, logits[: len(TAGS)].softmax(0), strict=True))
            dropped[i] = bool(sum(chances[tag] for tag in IN_REPAIR) > 0.5)
            expected.append(logits)
        fates += dropped[:-1]
    assert set(fates) == {False, True}
    np.testing.assert_allclose(cached, torch.stack(expected), atol=2e-3)


def test_sentences_that_share_a_training_row_do_not_see_each_other():
    shim, batch = untrained(), passages()
    alone = torch.cat([one_pass(shim, [passage]).logits for passage in batch])
    torch.testing.assert_close(one_pass(shim, batch).logits, alone, atol=1e-4, rtol=0)


def test_compacting_keeps_the_decoder_and_drops_what_only_trains():
    shim = untrained()
    before = shim.predict(passages())
    assert NetworkShim().from_bytes(shim.to_bytes()).network.discriminator
    shim.compact(passages())
    assert not shim.network.discriminator and not shim.network.unlabelled_layers
    np.testing.assert_allclose(shim.predict(passages()), before, atol=1e-5)


def test_byte_pairs_stop_at_the_limit_of_merges_or_of_pieces():
    words = " ".join(TEXTS).split()

    def learnt(*limits):
        return json.loads(learn_pieces(words, *limits).to_str())["model"]

    whole, cut = learnt(1000), learnt(1000, 5)
    assert len(cut["merges"]) == 5 < len(whole["merges"])
    assert len(whole["vocab"]) - len(cut["vocab"]) == len(whole["merges"]) - 5
    assert len(learnt(len(cut["vocab"]) - 2, 5)["merges"]) == 3
    tokenizer = learn_pieces(words, 1000, 5)
    assert "".join(tokenizer.encode("think").tokens) == "think</w>"
