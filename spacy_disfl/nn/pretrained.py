"""Starts a network from a BERT-shaped encoder, without needing transformers."""

import json
from collections.abc import Iterable
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer

from spacy_disfl.errors import DisflError, one_line
from spacy_disfl.files import atomic_path, make_room
from spacy_disfl.nn import storage
from spacy_disfl.nn.layers import Sizes
from spacy_disfl.nn.network import Network
from spacy_disfl.nn.vocabularies import for_single_words, prune
from spacy_disfl.nn.windows import ROW

_START_FILES = (storage.SIZES, storage.PIECES, storage.WEIGHTS)
_BERT_NAMES = {
    "attention_in": ["attention.self.query", "attention.self.key", "attention.self.value"],
    "attention_out": ["attention.output.dense"],
    "attention_norm": ["attention.output.LayerNorm"],
    "hidden_in": ["intermediate.dense"],
    "hidden_out": ["output.dense"],
    "hidden_norm": ["output.LayerNorm"],
}


def _fetch(name: str, file: str) -> str:
    if Path(name).is_dir():
        if not (Path(name) / file).is_file():
            raise DisflError(f"{name} has no {file}. Name the folder of a BERT encoder.")
        return str(Path(name) / file)
    try:
        from huggingface_hub import hf_hub_download
    except ImportError as error:
        raise DisflError(f"Downloading {name} needs the `train` extra of spacy-disfl.") from error
    try:
        return hf_hub_download(name, file)
    except (OSError, ValueError) as error:
        raise DisflError(
            f"{name} is no folder, and the hub gave no {file} for it ({one_line(error)}). "
            "Check the name."
        ) from error


def _read(name: str, file: str) -> bytes:
    return Path(_fetch(name, file)).read_bytes()


def _reshaped(name: str, layers: int, **sizes: Any) -> tuple[Tokenizer, Network]:
    """The encoder that `save_start` wrote, in a new network."""
    tokenizer, saved = storage.load({file: _read(name, file) for file in _START_FILES})
    network = Network(replace(saved.sizes, layers=layers, **sizes))
    network.embedding.load_state_dict(saved.embedding.state_dict())
    for stack in (network.layers, network.unlabelled_layers):
        for layer, source in zip(stack, cycle(saved.layers)):
            layer.load_state_dict(source.state_dict())
    return tokenizer, network


def load_pretrained(
    name: str,
    layers: int,
    pieces: int | None = None,
    heads: int | None = None,
    tokenizer_from: str | None = None,
    words: Iterable[str] | None = None,
    **sizes: Any,
) -> tuple[Tokenizer, Network]:
    """Take `layers` layers of a model in a folder or on the hub, going round if it has fewer.

    `pieces` cuts the vocabulary down to suit `words`, or English. A folder that `save_start`
    wrote keeps its own vocabulary and heads.
    """
    if (Path(name) / storage.SIZES).is_file():
        return _reshaped(name, layers, **sizes)
    config = json.loads(_read(name, "config.json"))
    if config.get("model_type") != "bert":
        raise DisflError(f"{name} is not a BERT. Train other encoders with transformer.cfg.")
    original = Tokenizer.from_file(_fetch(tokenizer_from or name, "tokenizer.json"))
    start_mark = original.token_to_id("[CLS]") or original.token_to_id("<s>")
    tokenizer = for_single_words(original)
    kept = prune(tokenizer, pieces, words) if pieces else list(range(config["vocab_size"]))
    network = Network(
        Sizes(
            pieces=len(kept),
            width=config["hidden_size"],
            heads=heads or config["num_attention_heads"],
            hidden_width=config["intermediate_size"],
            layers=layers,
            **sizes,
        )
    )
    bert = {
        key.removeprefix("bert.").replace(".gamma", ".weight").replace(".beta", ".bias"): value
        for key, value in load_file(_fetch(name, "model.safetensors")).items()
    }

    table = bert["embeddings.word_embeddings.weight"]
    positions = bert["embeddings.position_embeddings.weight"][:ROW].clone()
    positions += bert["embeddings.token_type_embeddings.weight"][0]
    positions[0] += table[start_mark]
    state = network.state_dict() | {
        "embedding.pieces": table[kept],
        "embedding.positions": positions,
    }
    for kind in ("weight", "bias"):
        state[f"embedding.norm.{kind}"] = bert[f"embeddings.LayerNorm.{kind}"]
        for stack in ("layers", "unlabelled_layers"):
            for i in range(len(getattr(network, stack))):
                source = f"encoder.layer.{i % config['num_hidden_layers']}"
                for ours, theirs in _BERT_NAMES.items():
                    parts = [bert[f"{source}.{part}.{kind}"] for part in theirs]
                    state[f"{stack}.{i}.{ours}.{kind}"] = torch.cat(parts)
    network.load_state_dict(state)
    return tokenizer, network


def save_start(name: str, folder: Path, words: Iterable[str], layers: int, pieces: int) -> None:
    """Write the part of a BERT that `words` need, in 8 bits, to train from with no network."""
    start = load_pretrained(name, layers, pieces, words=words, shared_layers=layers, outputs=1)
    for file, data in storage.dump(*start, eight_bit=True).items():
        with atomic_path(make_room(folder / file)) as path:
            path.write_bytes(data)
