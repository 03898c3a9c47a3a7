"""Tags each word and labels each span of a sentence (Kitaev and Klein 2018).

A sentence of n words has n + 1 fenceposts, and a span runs from one to a later one.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
import safetensors.torch
import torch
from numpy.typing import NDArray
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional as F

from spacy_disfl.nn import storage
from spacy_disfl.nn.features import PIECES, Featuriser
from spacy_disfl.nn.layers import dropout, has_bfloat16
from spacy_disfl.nn.network import Network
from spacy_disfl.nn.windows import cut, packed

SPAN_WEIGHTS = "spans.safetensors"
_LONGEST = 24  # longer spans share a length vector
_NEW_LABEL_BIAS = -5.0
_ORDER_SCALE = 0.1  # so that it does not swamp pretrained vectors
_WORDS_A_BATCH = {"cpu": 1000, "cuda": 8000}

Words = Sequence[str]
Scores = tuple[NDArray[np.int64], NDArray[np.float32]]


class Sentences(NamedTuple):
    """A batch. Its first three tensors are those of `windows.Batch`."""

    words: Tensor
    positions: Tensor
    windows: Tensor
    places: Tensor  # (words,): each word's index in the flattened rows
    neighbours: Tensor  # (fenceposts, 2): the words on either side, from 1; 0 at an edge
    starts: Tensor  # (spans,): fenceposts
    ends: Tensor


@lru_cache(maxsize=256)
def spans_of(n_words: int) -> NDArray[np.int64]:
    """(2, spans): starts and ends, ordered by end and then by start. See `span_index`."""
    return np.stack(np.tril_indices(n_words + 1, -1)[::-1])


def span_index(start: int, end: int) -> int:
    return end * (end - 1) // 2 + start


def batches_of(sizes: Sequence[int], limit: float) -> Iterator[slice]:
    """Runs of `sizes` that just reach `limit`."""
    start = total = 0
    for end, size in enumerate(sizes, 1):
        total += size
        if total >= limit or end == len(sizes):
            yield slice(start, end)
            start, total = end, 0


class SpanHead(nn.Module):
    """The weights that a parser adds to the encoder."""

    def __init__(self, width: int, labels: int) -> None:
        super().__init__()
        span_width = min(width, 256)
        self.order = nn.Parameter(torch.zeros(width, width))
        self.fenceposts = nn.Linear(2 * width, 4 * span_width)
        self.lengths = nn.Parameter(torch.zeros(_LONGEST + 1, span_width))
        self.norm = nn.LayerNorm(span_width)
        self.labels = nn.Linear(span_width, labels)

    def forward(self, states: Tensor, batch: Sentences, drop: float) -> Tensor:
        """(words, width) -> (spans, labels) logits."""
        sides = F.pad(states, (0, 0, 1, 0)).index_select(0, batch.neighbours.flatten())
        posts = self.fenceposts(sides.view(len(batch.neighbours), -1)).float()
        as_start, as_end = (half.contiguous() for half in posts.chunk(2, -1))
        start, start_factor = as_start.index_select(0, batch.starts).chunk(2, -1)
        end, end_factor = as_end.index_select(0, batch.ends).chunk(2, -1)
        lengths = self.lengths.index_select(0, (batch.ends - batch.starts).clamp(max=_LONGEST))
        spans = torch.addcmul(start + end + lengths, start_factor, end_factor)
        return self.labels(dropout(F.relu(self.norm(spans)), drop)).float()


class SpanModel(nn.Module):
    """An encoder, whose own head gives parts of speech, with a `SpanHead` and a vocabulary."""

    def __init__(self, tokenizer: Tokenizer, encoder: Network, labels: int) -> None:
        super().__init__()
        self.featuriser = Featuriser(tokenizer)
        self.encoder = encoder
        self.spans = SpanHead(encoder.sizes.width, labels)
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.to(self.device)

    @property
    def outputs(self) -> tuple[int, int]:
        """The numbers of tags and of labels."""
        return self.encoder.sizes.outputs, self.spans.labels.out_features

    def read(self, sentences: Sequence[Words]) -> Sentences:
        """Lay out sentences of at least one word each, on the model's device."""
        edges = list(accumulate(map(len, sentences), initial=0))
        windows = [window for start, end in pairwise(edges) for window in cut(start, end)]
        batch = packed(self.featuriser(map(_passage, sentences)), windows)
        places = batch.answers[np.argsort(batch.targets)]
        fenced = np.insert(np.arange(1, edges[-1] + 1), edges, 0)
        spans = [spans_of(len(words)) + edges[i] + i for i, words in enumerate(sentences)]
        neighbours = np.stack([fenced[:-1], fenced[1:]], 1)
        arrays = (*batch.inputs, places, neighbours, *np.concatenate(spans, 1))
        return Sentences(*(torch.from_numpy(array).to(self.device) for array in arrays))

    def forward(self, batch: Sentences, drop: float = 0.0) -> tuple[Tensor, Tensor]:
        """Logits: (words, tags) and (spans, labels)."""
        with torch.autocast(self.device.type, torch.bfloat16, has_bfloat16(self.device)):
            states, bias = self.encoder.embedding(batch.words, batch.positions, batch.windows)
            states = dropout((states + self._order(batch.words)).to(bias.dtype), drop)
            for layer in self.encoder.layers:
                states = layer(states, bias, drop)
            states = dropout(states.flatten(0, 1).index_select(0, batch.places).float(), drop)
            return self.encoder.head(states).float(), self.spans(states, batch, drop)

    def _order(self, words: Tensor) -> Tensor:
        """The encoder adds a word's pieces up, but its last one says most about its class."""
        pieces = words[..., PIECES]
        last = ((pieces > 0).sum(-1, keepdim=True) - 1).clamp(min=0)
        table = self.encoder.embedding.pieces.detach()
        change = table[pieces.gather(-1, last)[..., 0]] - table[pieces[..., 0]]
        return F.linear(F.layer_norm(change, change.shape[-1:]), self.spans.order) * _ORDER_SCALE

    def predict(self, sentences: Sequence[Words]) -> Iterator[Scores]:
        """For each sentence, its words' best tags and (spans, labels) log-odds against label 0."""
        lengths = list(map(len, sentences))
        for run in batches_of(lengths, _WORDS_A_BATCH[self.device.type]):
            with torch.inference_mode():
                tags, labels = self(self.read(sentences[run]))
                best, odds = tags.argmax(-1).cpu(), (labels - labels[:, :1]).cpu()
            sizes = [n * (n + 1) // 2 for n in lengths[run]]
            for its_tags, its_odds in zip(best.split(lengths[run]), odds.split(sizes), strict=True):
                yield its_tags.numpy(), its_odds.numpy()

    def grown(self, tags: int, labels: int) -> SpanModel:
        """A copy with room for more tags and labels, which start out unlikely."""
        encoder = copy.deepcopy(self.encoder)
        encoder.head = _widened(encoder.head, tags)
        encoder.sizes = replace(encoder.sizes, outputs=tags)
        model = SpanModel(self.featuriser.tokenizer, encoder, labels)
        model.spans = copy.deepcopy(self.spans)
        model.spans.labels = _widened(model.spans.labels, labels)
        return model

    def files(self) -> dict[str, bytes]:
        encoder = copy.deepcopy(self.encoder).cpu()
        head = {name: tensor.cpu().half() for name, tensor in self.spans.state_dict().items()}
        files = storage.dump(self.featuriser.tokenizer, encoder, eight_bit=True)
        return files | {SPAN_WEIGHTS: safetensors.torch.save(head)}

    @classmethod
    def load(cls, files: dict[str, bytes]) -> SpanModel:
        head = safetensors.torch.load(files[SPAN_WEIGHTS])
        model = cls(*storage.load(files), labels=len(head["labels.bias"]))
        model.spans.load_state_dict(head)
        return model


def _passage(sentence: Words) -> tuple[str, list[tuple[int, int]]]:
    words = [word or "_" for word in sentence]
    starts = accumulate((len(word) + 1 for word in words), initial=0)
    return " ".join(words), [(start, after - 1) for start, after in pairwise(starts)]


def _widened(layer: nn.Linear, outputs: int) -> nn.Linear:
    more = outputs - layer.out_features
    layer.weight = nn.Parameter(F.pad(layer.weight.detach(), (0, 0, 0, more)))
    layer.bias = nn.Parameter(F.pad(layer.bias.detach(), (0, more), value=_NEW_LABEL_BIAS))
    layer.out_features = outputs
    return layer
