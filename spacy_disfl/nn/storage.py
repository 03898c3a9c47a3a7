"""A network as files: sizes and vocabulary in JSON, weights in safetensors."""

import json
from dataclasses import asdict

import safetensors.torch
import torch
from tokenizers import Tokenizer
from torch import Tensor

from spacy_disfl.nn.layers import Sizes
from spacy_disfl.nn.network import Network

SIZES, PIECES, WEIGHTS = "sizes.json", "pieces.json", "weights.safetensors"
GRAPH = "graph.onnx"  # a finished network has this too; see `runtime`
FILES = (SIZES, PIECES, WEIGHTS, GRAPH)
_SCALE = ":scale"
# Smaller matrices weigh next to nothing and stay exact.
_MIN_QUANTISED = 100_000


def dump(tokenizer: Tokenizer, network: Network, *, eight_bit: bool = False) -> dict[str, bytes]:
    tensors: dict[str, Tensor] = {}
    for name, tensor in network.state_dict().items():
        if eight_bit and tensor.numel() >= _MIN_QUANTISED:
            scale = tensor.abs().amax(-1, keepdim=True).clamp(min=1e-12) / 127
            tensors[name + _SCALE] = scale
            tensor = (tensor / scale).round().to(torch.int8)
        tensors[name] = tensor
    return {
        SIZES: json.dumps(asdict(network.sizes), indent=2).encode(),
        PIECES: tokenizer.to_str().encode(),
        WEIGHTS: safetensors.torch.save(tensors),
    }


def load(files: dict[str, bytes]) -> tuple[Tokenizer, Network]:
    tensors = safetensors.torch.load(files[WEIGHTS])
    for name in [name for name in tensors if name.endswith(_SCALE)]:
        weight = name.removesuffix(_SCALE)
        tensors[weight] = tensors[weight].float().mul_(tensors.pop(name))
    # On the meta device nothing is allocated, so sizes that do not fit the weights cost nothing.
    with torch.device("meta"):
        network = Network(Sizes(**json.loads(files[SIZES])))
    network.load_state_dict(tensors, assign=True)
    return Tokenizer.from_str(files[PIECES].decode()), network
