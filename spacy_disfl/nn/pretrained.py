"""Starts a network from a BERT-shaped encoder, without needing transformers."""

import json
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, models

from spacy_disfl.errors import DisflError
from spacy_disfl.nn.network import Network, Sizes
from spacy_disfl.nn.windows import ROW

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
        return str(Path(name) / file)
    try:
        from huggingface_hub import hf_hub_download
    except ImportError as error:
        raise DisflError(f"Downloading {name} needs the `train` extra of spacy-disfl.") from error
    return hf_hub_download(name, file)


def _prune(tokenizer: Tokenizer, size: int) -> list[int]:
    """Shrink an English WordPiece vocabulary in place, and return the ids that it keeps.

    BERT's ids run from common pieces to rare. Single letters stay, so that any word can still
    be spelt.
    """
    ids = tokenizer.get_vocab()
    latin = [p for p in sorted(ids, key=ids.__getitem__) if p.isascii() and p[:2] != "[u"]
    kept = sorted(latin, key=lambda p: p[0] != "[" and len(p.removeprefix("##")) > 1)[:size]
    kept.sort(key=ids.__getitem__)
    tokenizer.model = models.WordPiece({p: i for i, p in enumerate(kept)}, unk_token="[UNK]")
    return [ids[piece] for piece in kept]


def load_pretrained(
    name: str,
    layers: int,
    pieces: int | None = None,
    heads: int | None = None,
    tokenizer_from: str | None = None,
    **sizes: Any,
) -> tuple[Tokenizer, Network]:
    """Take `layers` layers of a model in a folder or on the hub, going round if it has fewer."""
    config = json.loads(Path(_fetch(name, "config.json")).read_bytes())
    if config.get("model_type") != "bert":
        raise DisflError(f"{name} is not a BERT. Train other encoders with transformer.cfg.")
    original = Tokenizer.from_file(_fetch(tokenizer_from or name, "tokenizer.json"))
    start_mark = original.token_to_id("[CLS]")
    tokenizer = Tokenizer(original.model)
    tokenizer.normalizer, tokenizer.pre_tokenizer = original.normalizer, original.pre_tokenizer
    kept = _prune(tokenizer, pieces) if pieces else list(range(config["vocab_size"]))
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
