"""The registered models. Each maps a list of `Speech` to one row of logits a word."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, cast

import numpy as np
from spacy import registry
from thinc.api import Linear, Model, chain, zero_init
from thinc.types import Floats2d

from spacy_disfl.corpora.docs import TokenOffsets
from spacy_disfl.errors import DisflError
from spacy_disfl.nn import storage
from spacy_disfl.nn.features import learn_pieces
from spacy_disfl.nn.layers import Sizes
from spacy_disfl.nn.network import Network
from spacy_disfl.nn.objective import Objective
from spacy_disfl.nn.pretrained import load_pretrained
from spacy_disfl.nn.shim import NetworkShim
from spacy_disfl.pipeline.outputs import N_OUTPUTS
from spacy_disfl.pipeline.speech import Speech

Tagger = Model[list[Speech], Floats2d]

BUNDLED = Path(__file__).parents[1] / "models"
SETTINGS_FILE = "settings.json"


@dataclass(frozen=True)
class Multitask:
    """The parts of Wang et al. 2018 that a model may have beside its encoders."""

    sizes: dict[str, Any]  # for `Sizes`
    objective: Objective


_ENCODER_ONLY = Multitask({}, Objective())


@registry.misc("spacy_disfl.Multitask.v1")
def make_multitask(
    *,
    decoder_layers: int = 3,
    two_labels: bool = True,
    word_loss: bool = True,
    label_weight: float = 0.15,
    discriminator: bool = True,
    adversary_weight: float = 1.0,
) -> Multitask:
    """The defaults are the paper's. docs/paper.md explains each."""
    if decoder_layers < 0:
        raise DisflError(f"decoder_layers is {decoder_layers}; it must be 0 or more.")
    for name, weight in (("label_weight", label_weight), ("adversary_weight", adversary_weight)):
        if not weight > 0:
            raise DisflError(f"{name} is {weight}; it must be above 0.")
    return Multitask(
        {
            "decoder_layers": decoder_layers,
            "two_labels": two_labels,
            "discriminator": discriminator,
        },
        Objective(word_loss, label_weight, adversary_weight),
    )


def _forward(
    model: Tagger, batch: list[Speech], is_train: bool, objective: Objective | None
) -> tuple[Floats2d, Callable]:
    shim = cast(NetworkShim, model.shims[0])
    passages = [passage for speech in batch for passage in speech.passages]
    if not is_train:
        return model.ops.asarray2f(cast(Floats2d, shim.predict(passages))), lambda d_logits: []
    logits, backprop = shim.begin_update(passages, model.attrs["dropout_rate"], objective)
    return model.ops.asarray2f(cast(Floats2d, logits)), lambda d: backprop(model.ops.to_numpy(d))


def _wrap(init: Callable | None, objective: Objective | None = None) -> Tagger:
    forward, attrs = partial(_forward, objective=objective), {"dropout_rate": 0.0}
    return Model("disfluency", forward, init=init, shims=[NetworkShim()], attrs=attrs)


def shim_of(model: Model) -> NetworkShim | None:
    """The holder of our own network; None for a model over a `tok2vec`."""
    return next((shim for shim in model.shims if isinstance(shim, NetworkShim)), None)


@registry.architectures("spacy_disfl.Bundled.v1")
def bundled(name: str) -> Tagger:
    """A trained model that ships with the package. Training continues from its weights."""
    names = sorted(file.parent.name for file in BUNDLED.glob(f"*/{SETTINGS_FILE}"))
    if name not in names:
        raise DisflError(f"There is no bundled model {name!r}. Choose from: {', '.join(names)}.")
    model = _wrap(None)
    model.attrs["bundled"] = name
    return model


def read_bundled(name: str) -> tuple[dict[str, Any], dict[str, bytes]]:
    """A bundled model's settings, and its network's files."""
    folder = BUNDLED / name
    settings = json.loads((folder / SETTINGS_FILE).read_bytes())
    return settings, {file: (folder / file).read_bytes() for file in storage.FILES}


def _words(batch: list[Speech]) -> Iterator[str]:
    return (p.text[a:b] for speech in batch for p in speech.passages for a, b in p.words)


def _check_sharing(layers: int, shared_layers: int) -> None:
    if not 0 <= shared_layers <= layers:
        raise DisflError(f"shared_layers is {shared_layers}; it must be from 0 to {layers}.")


@registry.architectures("spacy_disfl.Transformer.v1")
def transformer(
    *,
    pieces: int,
    width: int,
    heads: int,
    hidden_width: int,
    layers: int,
    shared_layers: int,
    word_matches: bool = True,
    merges: int | None = None,
    multitask: Multitask | None = None,
) -> Tagger:
    """Our Transformer from random weights, with at most `pieces` pieces learnt from the data."""
    _check_sharing(layers, shared_layers)
    if width % heads:
        raise DisflError(f"width is {width}; it must be a multiple of heads, {heads}.")
    parts = multitask or _ENCODER_ONLY

    def init(model: Tagger, X: list[Speech], Y: None = None) -> None:
        tokenizer = learn_pieces(_words(X), pieces, merges)
        shape = tokenizer.get_vocab_size(), width, heads, hidden_width, layers, shared_layers
        network = Network(Sizes(*shape, N_OUTPUTS, word_matches, **parts.sizes))
        network.randomise()
        cast(NetworkShim, model.shims[0]).adopt(tokenizer, network)

    return _wrap(init, parts.objective)


@registry.architectures("spacy_disfl.PretrainedTransformer.v1")
def pretrained_transformer(
    *,
    name: str,
    layers: int,
    shared_layers: int,
    pieces: int | None = None,
    fit_pieces: bool = False,
    heads: int | None = None,
    tokenizer_from: str | None = None,
    word_matches: bool = True,
    multitask: Multitask | None = None,
) -> Tagger:
    """Our Transformer, started from a BERT. `name` is read when training begins, never after.

    `pieces` cuts the vocabulary down to that many, to make the model smaller: to those that
    English needs, or with `fit_pieces` the training text. `heads` splits the attention anew.
    `tokenizer_from` names a model with the same vocabulary, for one that has no tokenizer.json.
    """
    _check_sharing(layers, shared_layers)
    parts = multitask or _ENCODER_ONLY

    def init(model: Tagger, X: list[Speech], Y: None = None) -> None:
        cast(NetworkShim, model.shims[0]).adopt(
            *load_pretrained(
                name,
                layers,
                pieces,
                heads,
                tokenizer_from,
                _words(X) if fit_pieces else None,
                shared_layers=shared_layers,
                outputs=N_OUTPUTS,
                word_matches=word_matches,
                **parts.sizes,
            )
        )

    return _wrap(init, parts.objective)


@registry.architectures("spacy_disfl.Tok2VecTagger.v1")
def tok2vec_tagger(tok2vec: Model) -> Tagger:
    """A linear layer over any spaCy `tok2vec`, such as one from spacy-transformers."""

    def forward(model: Model, batch: list[Speech], is_train: bool) -> tuple[Floats2d, Callable]:
        vectors, backprop_vectors = model.layers[0]([speech.doc for speech in batch], is_train)
        # A word is read from the token that holds its first letter.
        rows = [
            model.ops.asarray1i(
                np.searchsorted(TokenOffsets(s.doc).ends, s.starts, "right").tolist()
            )
            for s in batch
        ]

        def backprop(d_words: Floats2d) -> Any:
            d_vectors = [model.ops.alloc2f(*array.shape) for array in vectors]
            parts = model.ops.xp.split(d_words, np.cumsum([len(its) for its in rows])[:-1].tolist())
            for d_tokens, its_rows, part in zip(d_vectors, rows, parts, strict=True):
                if len(its_rows):
                    model.ops.scatter_add(d_tokens, its_rows, part)
            return backprop_vectors(d_vectors)

        picked = [
            array[its_rows] for array, its_rows in zip(vectors, rows, strict=True) if len(its_rows)
        ]
        return model.ops.xp.concatenate(picked), backprop

    def init(model: Model, X: list[Speech], Y: None = None) -> None:
        model.layers[0].initialize(X=[speech.doc for speech in X])

    words: Model = Model("word_vectors", forward, init=init, layers=[tok2vec])
    model: Model = chain(words, Linear(N_OUTPUTS, init_W=zero_init))
    model.set_ref("tok2vec", tok2vec)
    return model
