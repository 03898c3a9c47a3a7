"""Turns a torch module into the graph that `Runtime` runs."""

import copy
import logging
import warnings
from collections.abc import Sequence
from importlib.util import find_spec

import torch
from torch import Tensor, nn

from spacy_disfl.errors import DisflError
from spacy_disfl.nn.runtime import large_layers, large_weights, quantise

_OPSET = 21


class _IntegerLinear(nn.Module):
    """A linear layer whose inputs have a fixed range.

    The usual dynamic quantisation takes the range from the batch, which would make a text's tags
    depend on its batch mates.
    """

    def __init__(self, layer: nn.Linear, low: float, high: float) -> None:
        super().__init__()
        self.weight, self.scales = map(nn.Buffer, quantise(layer))
        self.bias = layer.bias
        step = max(high - low, 1e-6) / 255
        self.step = nn.Buffer(torch.tensor(step))
        self.zero = nn.Buffer(torch.tensor(round(-low / step), dtype=torch.uint8))

    def forward(self, states: Tensor) -> Tensor:
        integers = torch.onnx.ops.symbolic(
            "QuantizeLinear", (states, self.step, self.zero), dtype=torch.uint8, shape=states.shape
        )
        return torch.onnx.ops.symbolic(
            "com.microsoft::MatMulIntegerToFloat",
            (integers, self.weight, self.step, self.scales, self.zero, None, self.bias),
            dtype=torch.float32,
            shape=(*states.shape[:-1], len(self.scales)),
            version=1,
        )


def _input_ranges(
    module: nn.Module, samples: Sequence[tuple[Tensor, ...]]
) -> dict[nn.Module, tuple[float, float]]:
    ranges: dict[nn.Module, tuple[float, float]] = {}

    def widen(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        low, high = ranges.get(layer, (0.0, 0.0))
        ranges[layer] = min(low, inputs[0].min().item()), max(high, inputs[0].max().item())

    for layer in large_layers(module).values():
        layer.register_forward_pre_hook(widen)
    with torch.no_grad():
        for sample in samples:
            module(*sample)
    return ranges


def export(module: nn.Module, samples: Sequence[tuple[Tensor, ...]]) -> bytes:
    """`samples` are typical inputs, each a tuple of tensors shaped (rows, positions, ...)."""
    if not find_spec("onnxscript"):
        raise DisflError("Finishing a model needs the `train` extra of spacy-disfl.")
    module = copy.deepcopy(module).cpu().eval()
    left_out = set(large_weights(module))
    ranges = _input_ranges(module, samples)
    for name, layer in large_layers(module).items():
        module.set_submodule(name, _IntegerLinear(layer, *ranges[layer]))

    # The exporter takes a dimension of 1 for a constant.
    example = tuple(torch.cat([tensor, tensor]) for tensor in samples[0])
    sizes = dict.fromkeys((0, 1), torch.export.Dim.DYNAMIC)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            module,
            example,
            dynamic_shapes=[sizes] * len(example),
            opset_version=_OPSET,
            verbose=False,
        )
    assert program is not None
    model = program.model_proto
    for weight in model.graph.initializer:
        if weight.name in left_out:
            weight.ClearField("raw_data")
            weight.data_location = weight.EXTERNAL
            weight.external_data.add(key="location", value="module")
    # These hold stack traces, with the paths of the machine that exported.
    graph = model.graph
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.value_info):
        part.ClearField("metadata_props")
    return model.SerializeToString()
