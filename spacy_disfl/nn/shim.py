"""The network as thinc sees it: passages in, a row of logits a word out."""

import copy
import os
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple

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
from spacy_disfl.nn.network import Network
from spacy_disfl.nn.runtime import Runtime
from spacy_disfl.nn.windows import Batch, Window, bucketed, cut, packed

Logits = NDArray[np.float32]

# A child forked by `nlp.pipe(n_process=...)` would wait for ever on its parent's OpenMP threads.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


class Passage(NamedTuple):
    text: str
    words: Sequence[tuple[int, int]]  # character ranges in `text`; at least one
    unlabelled: bool = False  # in training: whether it takes the encoder for unlabelled text


def _has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 is native. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class NetworkShim(PyTorchShim):
    """Holds a network and its vocabulary, which arrive by `adopt` or `restore`."""

    def __init__(self) -> None:
        super().__init__(None)
        self._featuriser: Featuriser | None = None
        self._optimizer: torch.optim.Optimizer | None = None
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
        self._optimizer = self._runtime = self._files = None

    def restore(self, files: dict[str, bytes]) -> None:
        self.adopt(*storage.load(files))
        self._files = files

    def files(self) -> dict[str, bytes]:
        return self._files or storage.dump(self.featuriser.tokenizer, self.network)

    def compact(self, typical: Sequence[Passage]) -> None:
        """Keep only what prediction needs, in 8 bits whose ranges suit the `typical` passages."""
        self.network.strip()
        self.restore(storage.dump(self.featuriser.tokenizer, self.network, eight_bit=True))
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
        self, passages: Sequence[Passage], drop: float = 0.0
    ) -> tuple[Logits, Callable[[Logits], None]]:
        words, windows = self._read(passages)
        routes: dict[bool, list[Window]] = {}
        for passage, its_windows in zip(passages, windows, strict=True):
            apart = passage.unlabelled and len(self.network.unlabelled_layers) > 0
            routes.setdefault(apart, []).extend(its_windows)
        logits = torch.empty(len(words), self.network.sizes.outputs, device=self.device)
        with torch.autocast(self.device.type, torch.bfloat16, _has_bfloat16(self.device)):
            for unlabelled, routed in routes.items():
                batch = packed(words, routed)
                rows = self.network(*_tensors(batch.inputs, self.device), unlabelled, drop)
                logits[batch.targets] = rows.flatten(0, 1)[batch.answers]

        def backprop(d_logits: Logits) -> None:
            logits.backward(torch.from_numpy(d_logits).to(self.device))

        return logits.detach().cpu().numpy(), backprop

    def finish_update(self, optimizer: Optimizer) -> None:
        """Step torch's fused AdamW with the settings of thinc's optimiser.

        It takes a fraction of the time of thinc's own step, and clips the gradient as a whole.
        """
        if self.is_empty:
            return
        parameters = list(self.network.parameters())
        if self._optimizer is None:
            self._optimizer = torch.optim.AdamW(parameters, fused=True)
        self._optimizer.param_groups[0].update(
            lr=optimizer.learn_rate,
            betas=(optimizer.b1, optimizer.b2),
            eps=optimizer.eps,
            weight_decay=optimizer.L2,
        )
        if optimizer.grad_clip:
            torch.nn.utils.clip_grad_norm_(parameters, optimizer.grad_clip, foreach=True)
        self._optimizer.step()
        self._optimizer.zero_grad()
        self._runtime = self._files = None

    def to_bytes(self) -> bytes:
        return srsly.msgpack_dumps({} if self.is_empty else self.files())

    def from_bytes(self, bytes_data: bytes) -> "NetworkShim":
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
    if _has_bfloat16(device):
        halves = {
            id(weight): torch.nn.Parameter(weight.detach().bfloat16(), requires_grad=False)
            for weight in network.parameters()
        }
        network = copy.deepcopy(network, halves)

    @torch.inference_mode()
    def run(*inputs: NDArray[np.int64]) -> Logits:
        return network(*_tensors(inputs, device)).cpu().numpy()

    return run
