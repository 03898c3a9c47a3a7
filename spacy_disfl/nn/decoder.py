"""The decoder of Wang et al. 2018, section 3.2.1. It takes one step a word.

Its input at each word is what became of the word before: a copy of it, or E if it was dropped.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from spacy_disfl.nn.layers import (
    MAX_DISTANCE,
    NEVER,
    Embedding,
    Layer,
    Sizes,
    attend,
    by_distance,
    dropout,
    split_heads,
)
from spacy_disfl.scheme import IN_REPAIR, TAGS

# E is the piece that is padding elsewhere, so its row of the embedding is free.
E = 0


class DecoderLayer(Layer):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__(sizes)
        self.source_query = nn.Linear(sizes.width, sizes.width)
        self.source_in = nn.Linear(sizes.width, 2 * sizes.width)
        self.source_out = nn.Linear(sizes.width, sizes.width)
        self.source_norm = nn.LayerNorm(sizes.width, eps=1e-12)

    def read(self, encoded: Tensor) -> Tensor:
        """The keys and values of the source."""
        return split_heads(self.source_in(encoded), 2, self.heads)

    def source_attention(self, states: Tensor, source: Tensor, bias: Tensor, drop: float) -> Tensor:
        (query,), (key, value) = split_heads(self.source_query(states), 1, self.heads), source
        attended = self.source_out(attend(query, key, value, bias))
        return self.source_norm(states + dropout(attended, drop))


class Decoder(nn.Module):
    """Shares the encoders' `Embedding`, which is also the matrix of its word softmax."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(sizes.width, eps=1e-12)
        self.layers = nn.ModuleList(DecoderLayer(sizes) for _ in range(sizes.decoder_layers))
        # For the attention over earlier outputs, then for that over the source.
        self.distance_bias = nn.Parameter(torch.zeros(2 * sizes.heads, 2 * MAX_DISTANCE + 1))
        self.word_bias = nn.Parameter(torch.zeros(sizes.pieces))

    def forward(
        self,
        embedding: Embedding,
        inputs: tuple[Tensor, Tensor, Tensor],
        encoded: Tensor,
        dropped: Tensor,
        drop: float = 0.0,
    ) -> Tensor:
        """All positions' states at once, given which words are `dropped`: (rows, positions)."""
        words, positions, windows = inputs
        outputs = _output(embedding, embedding.vectors(words), dropped)
        # Windows may share a row, and a start mark must not see the end of the one before.
        previous = F.pad(outputs[:, :-1], (0, 0, 1, 0)) * (positions > 0)[..., None]
        states = self.norm(previous + F.embedding(positions, embedding.positions))
        sources = [layer.read(encoded) for layer in self._layers]
        own_bias, source_bias = self._biases(windows, sources[0].dtype)
        return self._stack(dropout(states, drop), sources, own_bias, source_bias, drop)

    def constrained(
        self,
        embedding: Embedding,
        inputs: tuple[Tensor, Tensor, Tensor],
        encoded: Tensor,
        label: Callable[[Tensor], Tensor],
    ) -> Tensor:
        """Decode rows of one window each, until the source is used up. Returns `label`'s logits."""
        words, positions, windows = inputs
        vectors, places = embedding.vectors(words), F.embedding(positions, embedding.positions)
        sources = [layer.read(encoded) for layer in self._layers]
        caches = [torch.empty_like(source) for source in sources]
        own_bias, source_bias = self._biases(windows, sources[0].dtype)
        signs = encoded.new_tensor([1 if tag in IN_REPAIR else -1 for tag in TAGS]).float()
        previous, logits = torch.zeros_like(vectors[:, :1]), []
        for i in range(positions.shape[1]):
            now, so_far = slice(i, i + 1), slice(i + 1)
            states = self._stack(
                self.norm(previous + places[:, now]),
                sources,
                own_bias[:, :, now, so_far],
                source_bias[:, :, now],
                caches=[cache[..., so_far, :] for cache in caches],
            )
            logits.append(label(states))
            if i:  # The start mark is no word, and is never dropped.
                dropped = logits[-1][..., : len(TAGS)].softmax(-1) @ signs > 0
                previous = _output(embedding, vectors[:, now], dropped)
        return torch.cat(logits, 1)

    def word_logits(self, embedding: Embedding, states: Tensor) -> Tensor:
        return F.linear(states, embedding.pieces, self.word_bias)

    @property
    def _layers(self) -> list[DecoderLayer]:
        return [layer for layer in self.layers if isinstance(layer, DecoderLayer)]

    def _biases(self, windows: Tensor, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
        width = windows.shape[1]
        own, source = by_distance(self.distance_bias, width).view(2, -1, width, width).to(dtype)
        together = windows[:, None, :, None] == windows[:, None, None, :]
        return own.where(together.tril(), NEVER), source.where(together, NEVER)

    def _stack(
        self,
        states: Tensor,
        sources: list[Tensor],
        own_bias: Tensor,
        source_bias: Tensor,
        drop: float = 0.0,
        caches: list[Tensor] | None = None,
    ) -> Tensor:
        for i, (layer, source) in enumerate(zip(self._layers, sources, strict=True)):
            states = layer.self_attention(states, own_bias, drop, caches[i] if caches else None)
            states = layer.source_attention(states, source, source_bias, drop)
            states = layer.feed_forward(states, drop)
        return states


def _output(embedding: Embedding, vectors: Tensor, dropped: Tensor) -> Tensor:
    return torch.where(dropped[..., None], embedding.pieces[E], vectors)
