"""The Transformer: two encoders that share their last layers (Wang et al. 2018, 3.2.3)."""

from dataclasses import dataclass, replace

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from spacy_disfl.nn import features
from spacy_disfl.nn.windows import ROW

N_RELATIONS = 5
NEIGHBOURS = 12  # each word is told how it relates to this many words on either side
MAX_DISTANCE = 24
# Attention biases start at zero and must reach several units at a fine-tuning learning rate.
BIAS_SCALE = 20.0


@dataclass(frozen=True)
class Sizes:
    pieces: int
    width: int
    heads: int
    hidden_width: int
    layers: int
    shared_layers: int
    outputs: int
    word_matches: bool = True


def dropout(states: Tensor, rate: float) -> Tensor:
    """Dropout that draws a byte a value, which on a CPU is several times faster than torch's."""
    cut = round(256 * rate)
    if not cut:
        return states
    bits = torch.empty(states.numel() // 8 + 1, dtype=torch.int64, device=states.device)
    draws = bits.random_(-(2**63), None).view(torch.uint8)[: states.numel()].view(states.shape)
    return states * ((draws >= cut).to(states.dtype) * (256 / (256 - cut)))


class Embedding(nn.Module):
    """Turns words into states, and the relations between them into an attention bias."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.word_matches = sizes.word_matches
        self.pieces = nn.Parameter(torch.empty(sizes.pieces, sizes.width))
        self.positions = nn.Parameter(torch.empty(ROW, sizes.width))
        n_clues = features.N_FLAGS + 2 * NEIGHBOURS * N_RELATIONS
        self.clues = nn.Parameter(torch.zeros(sizes.width, n_clues))
        self.norm = nn.LayerNorm(sizes.width, eps=1e-12)
        self.distance_bias = nn.Parameter(torch.zeros(sizes.heads, 2 * MAX_DISTANCE + 1))
        self.relation_bias = nn.Parameter(torch.zeros(sizes.heads, N_RELATIONS))

    def forward(self, words: Tensor, positions: Tensor, windows: Tensor) -> tuple[Tensor, Tensor]:
        """See `Batch`. Returns (rows, positions, width) and (rows, heads, positions, positions)."""
        pieces = words[..., features.PIECES]
        shares = (pieces > 0).to(self.pieces.dtype)
        shares = shares * shares.sum(-1, keepdim=True).clamp(min=1).rsqrt()
        vectors = (shares[:, :, None] @ F.embedding(pieces, self.pieces)).flatten(2)
        together = windows[:, :, None] == windows[:, None, :]
        relations = self._relations(words, vectors.detach(), together).flatten(2)

        rows, width = positions.shape
        index = torch.arange(width, device=words.device)
        # A word's relations to those from NEIGHBOURS before it to as many after. Past either
        # end it is given its relations to itself, which are zero.
        reach = torch.arange(2 * NEIGHBOURS, device=words.device)
        others = index[:, None] + (reach + (reach >= NEIGHBOURS) - NEIGHBOURS)
        others = torch.where((others >= 0) & (others < width), others, index[:, None])
        pairs = (index[:, None] * width + others).flatten()
        nearby = relations.transpose(1, 2).index_select(1, pairs).view(rows, width, -1)
        bits = torch.tensor([1 << bit for bit in range(features.N_FLAGS)], device=words.device)
        flags = (words[..., features.FLAGS, None] & bits) > 0
        clues = F.linear(torch.cat([flags.to(nearby.dtype), nearby], -1), self.clues)
        states = self.norm(vectors + F.embedding(positions, self.positions) + clues)

        distances = (index - index[:, None]).clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        by_distance = (BIAS_SCALE * self.distance_bias).index_select(1, distances.flatten())
        bias = (BIAS_SCALE * self.relation_bias) @ relations
        bias = bias + by_distance.to(bias.dtype) - 1e4 * (~together).flatten(1)[:, None].to(bias)
        return states, bias.view(rows, -1, width, width)

    def _relations(self, words: Tensor, vectors: Tensor, together: Tensor) -> Tensor:
        """(rows, N_RELATIONS, positions, positions). Repairs are rough copies."""
        identity = words[..., features.IDENTITY]
        is_word = (identity > 0) & self.word_matches
        index = torch.arange(words.shape[1], device=words.device)
        pairs = together & (index != index[:, None]) & is_word[:, :, None] & is_word[:, None, :]
        prefix, mask = words[..., features.PREFIX], words[..., features.PREFIX_MASK]
        equal = identity[:, :, None] == identity[:, None, :]
        starts = (prefix[:, None, :] & mask[:, :, None]) == prefix[:, :, None]
        same, begins = (pairs & equal).to(vectors), (pairs & ~equal & starts).to(vectors)
        same_before = same * F.pad(same[:, :-1, :-1], (1, 0, 1, 0))
        same_after = same * F.pad(same[:, 1:, 1:], (0, 1, 0, 1))
        unit = F.normalize(vectors, dim=-1)
        alike = (unit @ unit.mT) * pairs
        return torch.stack([same, same_before, same_after, begins, alike], 1)


class Layer(nn.Module):
    """A BERT layer whose attention takes a bias."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.heads = sizes.heads
        self.attention_in = nn.Linear(sizes.width, 3 * sizes.width)
        self.attention_out = nn.Linear(sizes.width, sizes.width)
        self.attention_norm = nn.LayerNorm(sizes.width, eps=1e-12)
        self.hidden_in = nn.Linear(sizes.width, sizes.hidden_width)
        self.hidden_out = nn.Linear(sizes.hidden_width, sizes.width)
        self.hidden_norm = nn.LayerNorm(sizes.width, eps=1e-12)

    def forward(self, states: Tensor, bias: Tensor, drop: float) -> Tensor:
        projected = self.attention_in(states).unflatten(-1, (3, self.heads, -1))
        query, key, value = projected.permute(2, 0, 3, 1, 4)
        # Written out, because torch's fused attention is slower where the bias needs a gradient.
        weights = ((query * query.shape[-1] ** -0.5) @ key.mT + bias).softmax(-1)
        attended = self.attention_out((weights @ value).transpose(1, 2).flatten(2))
        states = self.attention_norm(states + dropout(attended, drop))
        hidden = self.hidden_out(F.gelu(self.hidden_in(states)))
        return self.hidden_norm(states + dropout(hidden, drop))


class Network(nn.Module):
    """Scores each word. A decoder or a discriminator would read what `encode` returns."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.embedding = Embedding(sizes)
        self.layers = nn.ModuleList(Layer(sizes) for _ in range(sizes.layers))
        # What unlabelled text passes through in place of the first of `layers`.
        own = sizes.layers - sizes.shared_layers
        self.unlabelled_layers = nn.ModuleList(Layer(sizes) for _ in range(own))
        self.head = nn.Linear(sizes.width, sizes.outputs)

    def randomise(self) -> None:
        for table in (self.embedding.pieces, self.embedding.positions):
            nn.init.normal_(table, std=0.02)

    def encoder(self, unlabelled: bool) -> list[nn.Module]:
        own = list(self.unlabelled_layers) if unlabelled else []
        return own + list(self.layers)[len(own) :]

    def encode(
        self, words: Tensor, positions: Tensor, windows: Tensor, unlabelled: bool, drop: float
    ) -> Tensor:
        states, bias = self.embedding(words, positions, windows)
        states = dropout(states.to(bias.dtype), drop)
        for layer in self.encoder(unlabelled):
            states = layer(states, bias, drop)
        return states

    def forward(
        self,
        words: Tensor,
        positions: Tensor,
        windows: Tensor,
        unlabelled: bool = False,
        drop: float = 0.0,
    ) -> Tensor:
        """(rows, positions, outputs) logits."""
        return self.head(self.encode(words, positions, windows, unlabelled, drop)).float()

    def strip(self) -> None:
        """Drop the layers that only train."""
        self.unlabelled_layers = nn.ModuleList()
        self.sizes = replace(self.sizes, shared_layers=self.sizes.layers)
