"""Runs a network on ONNX Runtime, with its large matrix products in 8-bit integers.

The graph is exported from the torch module, and takes its large weights from that module when
it is loaded. So the network is defined once and its weights are stored once.
"""

import os
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

# Smaller weights cost next to nothing, and stay in the graph as they are.
_LARGE_LAYER, _LARGE_TABLE = 10_000, 250_000
# Without VNNI, x86 adds pairs of products in 16 bits, which weights of ±127 would overflow.
_WEIGHT_LIMIT = 63


def large_layers(module: nn.Module) -> dict[str, nn.Linear]:
    layers = ((n, layer) for n, layer in module.named_modules() if isinstance(layer, nn.Linear))
    return {name: layer for name, layer in layers if layer.weight.numel() >= _LARGE_LAYER}


def quantise(layer: nn.Linear) -> tuple[Tensor, Tensor]:
    """Integer weights as (inputs, outputs), and a scale for each output."""
    weight = layer.weight.detach()
    scale = weight.abs().amax(1, keepdim=True).clamp(min=1e-12) / _WEIGHT_LIMIT
    return (weight / scale).round_().to(torch.int8).T.contiguous(), scale[:, 0]


def large_weights(module: nn.Module) -> dict[str, Tensor]:
    """What the graph leaves out, by name."""
    large = {n: w.detach() for n, w in module.named_parameters() if w.numel() >= _LARGE_TABLE}
    return large | {f"{n}.weight": quantise(layer)[0] for n, layer in large_layers(module).items()}


class Runtime:
    """Called as the module is, but with arrays. It uses as many threads as torch would."""

    def __init__(self, graph: bytes, module: nn.Module) -> None:
        self._graph, self._module = graph, module
        # A forked child lacks the threads of its parent's session: it can neither use nor free it.
        self._sessions = {os.getpid(): self._start()}
        self._inputs = [each.name for each in self._sessions[os.getpid()].get_inputs()]

    def __call__(self, *inputs: NDArray[np.int64]) -> NDArray[np.float32]:
        if (process := os.getpid()) not in self._sessions:
            self._sessions[process] = self._start()
        return self._sessions[process].run(None, dict(zip(self._inputs, inputs, strict=True)))[0]

    def _start(self) -> Any:
        # Its builds report usage to their maker unless told not to. The variable must come
        # before the import; the call is for a program that has imported it already.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        options.log_severity_level = 4  # errors are raised, and need not be printed too
        options.add_session_config_entry("session.force_spinning_stop", "1")
        weights = large_weights(self._module)
        values = [onnxruntime.OrtValue.ortvalue_from_numpy(w.numpy()) for w in weights.values()]
        options.add_external_initializers(list(weights), values)
        return onnxruntime.InferenceSession(
            self._graph,
            options,
            ["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # slower than the two steps it joins
        )
