import json
import os

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from thinc.api import Adam

from spacy_disfl.nn import shim as shim_module
from spacy_disfl.nn import storage
from spacy_disfl.nn.features import learn_pieces
from spacy_disfl.nn.layers import Sizes, dropout
from spacy_disfl.nn.network import Network
from spacy_disfl.nn.runtime import Runtime
from spacy_disfl.nn.shim import NetworkShim
from spacy_disfl.nn.windows import LEFT_CONTEXT, RIGHT_CONTEXT, WINDOW, Passage, cut
from spacy_disfl.text.words import find_words

TEXTS = ["Um, I I think so.", "yes", "we went to to the shop and then " * 30]


def passages(unlabelled=False):
    return [Passage(text, find_words(text), unlabelled) for text in TEXTS]


def untrained():
    torch.manual_seed(0)
    tokenizer = learn_pieces(" ".join(TEXTS).split(), 100)
    network = Network(Sizes(tokenizer.get_vocab_size(), 32, 4, 4096, 3, 1, 6))
    for weight in network.embedding.parameters():
        torch.nn.init.normal_(weight, std=0.05)
    shim = NetworkShim()
    shim.adopt(tokenizer, network)
    return shim


@pytest.fixture
def shim():
    return untrained()


@pytest.fixture(scope="module")
def compacted():
    shim = untrained()
    shim.compact(passages())
    return shim


@given(st.integers(0, 50), st.integers(1, 500))
def test_windows_answer_for_each_word_once_with_context(start, length):
    end = start + length
    windows = list(cut(start, end))
    assert [i for w in windows for i in range(w.first, w.last)] == list(range(start, end))
    for window in windows:
        assert start <= window.start < window.end <= min(end, window.start + WINDOW)
        assert window.start == start or window.first - window.start >= LEFT_CONTEXT
        assert window.end == end or window.end - window.last >= RIGHT_CONTEXT


def test_packed_training_rows_agree_with_prediction(shim, monkeypatch):
    monkeypatch.setattr(shim_module, "has_bfloat16", lambda device: False)
    trained, _ = shim.begin_update(passages())
    np.testing.assert_allclose(trained, shim.predict(passages()), atol=1e-4)


@pytest.mark.parametrize(
    ("unlabelled", "moved"),
    [
        (False, {"layers.0", "layers.1", "layers.2"}),
        (True, {"unlabelled_layers.0", "unlabelled_layers.1", "layers.2"}),
    ],
)
def test_each_encoder_trains_its_own_layers_and_the_shared_one(shim, unlabelled, moved):
    logits, backprop = shim.begin_update(passages(unlabelled))
    backprop(np.ones_like(logits))
    names = [name for name, weight in shim.network.named_parameters() if weight.grad is not None]
    assert {".".join(name.split(".")[:2]) for name in names if "layers" in name} == moved


def test_compacting_drops_the_second_encoder_and_barely_moves_the_scores(shim, compacted):
    assert len(compacted.to_bytes()) < len(shim.to_bytes()) / 3
    assert not compacted.network.unlabelled_layers
    assert isinstance(compacted.runtime, Runtime)
    before, after = shim.predict(passages()), compacted.predict(passages())
    assert np.abs(after - before).mean() < 0.1 * before.std(axis=0).mean()


def test_eight_bit_scores_do_not_depend_on_batch_mates(compacted):
    texts = ["so so I think", "we went to to", "the shop and then", "yes"]
    batch = [Passage(text, find_words(text)) for text in texts]
    alone = np.concatenate([compacted.predict([passage]) for passage in batch])
    np.testing.assert_allclose(compacted.predict(batch), alone, atol=1e-5)


def test_the_graph_names_no_path_of_the_machine_that_made_it(compacted):
    assert b"network.py" not in compacted.files()[storage.GRAPH]


def test_training_a_compacted_network_drops_its_stale_graph(compacted):
    shim = NetworkShim().from_bytes(compacted.to_bytes())
    before = shim.predict(passages())
    logits, backprop = shim.begin_update(passages())
    backprop(np.ones_like(logits))
    shim.finish_update(Adam(0.01))
    assert storage.GRAPH not in shim.files()
    assert shim.predict(passages()).mean() < before.mean() - 0.1


def test_the_runtime_turns_usage_reports_off(compacted, monkeypatch):
    monkeypatch.setenv("ORT_DISABLE_TELEMETRY", "0")
    NetworkShim().from_bytes(compacted.to_bytes()).predict(passages())
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_sizes_that_do_not_fit_the_weights_are_refused(shim):
    files = shim.files()
    sizes = json.loads(files[storage.SIZES]) | {"pieces": 10**9}
    with pytest.raises(RuntimeError, match="size mismatch"):
        storage.load(files | {storage.SIZES: json.dumps(sizes).encode()})


def test_dropout_drops_its_share_and_keeps_the_mean():
    torch.manual_seed(0)
    dropped = dropout(torch.ones(50_000, 8), 0.25)
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.25] * 8, abs=0.01)
    assert dropped.mean() == pytest.approx(1, abs=0.01)
