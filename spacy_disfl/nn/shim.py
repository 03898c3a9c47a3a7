"""The network as thinc sees it: passages in, a row of logits a word out."""

import copy
import os
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
import srsly
import torch
from numpy.typing import NDArray
from thinc.api import Optimizer, PyTorchShim, get_torch_default_device
from tokenizers import Tokenizer
from torch import Tensor

from spacy_disfl.errors import DisflError
from spacy_disfl.nn import storage
from spacy_disfl.nn.export import export
from spacy_disfl.nn.features import Featuriser
from spacy_disfl.nn.layers import has_bfloat16
from spacy_disfl.nn.network import Network
from spacy_disfl.nn.objective import Objective, forward
from spacy_disfl.nn.runtime import Runtime
from spacy_disfl.nn.windows import Batch, Passage, Window, bucketed, cut

Logits = NDArray[np.float32]

# A child forked by `nlp.pipe(n_process=...)` would wait for ever on its parent's OpenMP threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class NetworkShim(PyTorchShim):
    """Holds a network and its vocabulary, which arrive by `adopt` or `restore`."""

    def __init__(self) -> None:
        super().__init__(None)
        self._featuriser: Featuriser | None = None
        self.measures: dict[str, float] = {}  # of the last training batch; see `Pass`
        self._optimizers: list[torch.optim.Optimizer] = []
        self._runtime: Callable[..., Logits] | None = None
        self._files: dict[str, bytes] | None = None  # what was restored, until training begins

    @property
    def is_empty(self) -> bool:
        return self._model is None

    @property
    def network(self) -> Network:
        return self._model

    @property
    def featuriser(self) -> Featuriser:
        if self._featuriser is None:
            raise DisflError("This disfluency model is untrained. Run `spacy train` first.")
        return self._featuriser

    def adopt(self, tokenizer: Tokenizer, network: Network) -> None:
        self._model = network.to(get_torch_default_device())
        self._featuriser = Featuriser(tokenizer)
        self._optimizers, self._runtime, self._files = [], None, None

    def restore(self, files: dict[str, bytes]) -> None:
        self.adopt(*storage.load(files))
        self._files = files

    def files(self) -> dict[str, bytes]:
        return self._files or storage.dump(self.featuriser.tokenizer, self.network)

    def compact(self, typical: Sequence[Passage]) -> None:
        """Keep only what prediction needs, in 8 bits whose ranges suit the `typical` passages."""
        self.network.strip()
        self.restore(storage.dump(self.featuriser.tokenizer, self.network, eight_bit=True))
        if self.network.decoder:  # Its loop is no fixed graph, so it stays on torch.
            return
        samples = [tuple(map(torch.from_numpy, batch.inputs)) for batch in self.batches(typical)]
        self.restore(self.files() | {storage.GRAPH: export(self.network, samples)})

    def predict(self, passages: Sequence[Passage]) -> Logits:  # type: ignore[override]
        batches = self.batches(passages)
        outputs = self.network.sizes.outputs
        logits = np.empty((sum(len(p.words) for p in passages), outputs), dtype=np.float32)
        for batch in batches:
            logits[batch.targets] = self.runtime(*batch.inputs).reshape(-1, outputs)[batch.answers]
        return logits

    def batches(self, passages: Sequence[Passage]) -> Iterator[Batch]:
        words, windows = self._read(passages)
        return bucketed(words, chain.from_iterable(windows))

    @property
    def runtime(self) -> Callable[..., Logits]:
        """The network in its fastest form for this device, from `Batch.inputs` to logits."""
        if self._runtime is None:
            if self.device.type == "cpu" and (graph := (self._files or {}).get(storage.GRAPH)):
                self._runtime = Runtime(graph, self.network)
            else:
                self._runtime = _on_torch(self.network, self.device)
        return self._runtime

    def begin_update(  # type: ignore[override]
        self, passages: Sequence[Passage], drop: float = 0.0, objective: Objective | None = None
    ) -> tuple[Logits, Callable[[Logits], None]]:
        """The callback takes the gradient of the label loss, and adds those of the other losses."""
        with torch.autocast(self.device.type, torch.bfloat16, has_bfloat16(self.device)):
            logits, label_weight, losses, measures = forward(
                self.network, objective or Objective(), passages, *self._read(passages), drop
            )
        values = torch.stack(list(measures.values())).tolist() if measures else []
        self.measures = dict(zip(measures, values, strict=True))

        def backprop(d_logits: Logits) -> None:
            d_labels = torch.from_numpy(label_weight * d_logits).to(self.device)
            torch.autograd.backward([logits, *losses.values()], [d_labels, *[None] * len(losses)])

        return logits.detach().cpu().numpy(), backprop

    def finish_update(self, optimizer: Optimizer) -> None:
        """Step torch's fused AdamW with the settings of thinc's optimiser.

        It takes a fraction of the time of thinc's own step, and clips the gradient as a whole.
        The discriminator has an optimiser of its own, so neither side's gradient clips the other.
        """
        if self.is_empty:
            return
        if not self._optimizers:
            sides: dict[bool, list[Tensor]] = {}
            for name, weight in self.network.named_parameters():
                sides.setdefault(name.startswith("discriminator."), []).append(weight)
            self._optimizers = [torch.optim.AdamW(side, fused=True) for side in sides.values()]
        for adam in self._optimizers:
            (group,) = adam.param_groups
            group.update(
                lr=optimizer.learn_rate,
                betas=(optimizer.b1, optimizer.b2),
                eps=optimizer.eps,
                weight_decay=optimizer.L2,
            )
            if optimizer.grad_clip:
                torch.nn.utils.clip_grad_norm_(group["params"], optimizer.grad_clip, foreach=True)
            adam.step()
            adam.zero_grad()
        self._runtime = self._files = None

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps({} if self.is_empty else self.files())

    def from_bytes(self, bytes_data: bytes) -> NetworkShim:
        if files := srsly.msgpack_loads(bytes_data):
            self.restore(files)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return NetworkShim, (), self.to_bytes()

    def __setstate__(self, state: bytes) -> None:
        self.from_bytes(state)

    def _read(self, passages: Sequence[Passage]) -> tuple[NDArray[np.int64], list[list[Window]]]:
        words = self.featuriser((passage.text, passage.words) for passage in passages)
        edges = accumulate((len(passage.words) for passage in passages), initial=0)
        return words, [list(cut(start, end)) for start, end in pairwise(edges)]


def _tensors(arrays: Sequence[NDArray[np.int64]], device: torch.device) -> list[Tensor]:
    return [torch.from_numpy(array).to(device) for array in arrays]


def _on_torch(network: Network, device: torch.device) -> Callable[..., Logits]:
    if has_bfloat16(device):
        halves = {
            id(weight): torch.nn.Parameter(weight.detach().bfloat16(), requires_grad=False)
            for weight in network.parameters()
        }
        network = copy.deepcopy(network, halves)

    @torch.inference_mode()
    def run(*inputs: NDArray[np.int64]) -> Logits:
        return network(*_tensors(inputs, device)).cpu().numpy()

    return run
