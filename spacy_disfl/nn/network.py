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
        summed = F.embedding_bag(pieces.flatten(0, 1), self.pieces, mode="sum", padding_idx=0)
        counts = (pieces > 0).sum(-1, keepdim=True).clamp(min=1)
        vectors = summed.view(*positions.shape, -1) * counts.to(summed.dtype).rsqrt()
        together = windows[:, :, None] == windows[:, None, :]
        relations = self._relations(words, vectors.detach(), together)

        index = torch.arange(words.shape[1], device=words.device)
        # Row i of `nearby` is row i of `relations`, from NEIGHBOURS before i to as many after.
        reach = torch.arange(2 * NEIGHBOURS, device=words.device)
        columns = index[:, None] + reach + (reach >= NEIGHBOURS)
        nearby = F.pad(relations, (0, 0, NEIGHBOURS, NEIGHBOURS))[:, index[:, None], columns]
        bits = torch.arange(features.N_FLAGS, device=words.device)
        flags = words[..., features.FLAGS, None] >> bits & 1
        clues = F.linear(torch.cat([flags.to(nearby.dtype), nearby.flatten(2)], -1), self.clues)
        states = self.norm(vectors + F.embedding(positions, self.positions) + clues)

        distances = (index - index[:, None]).clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
        bias = (relations @ self.relation_bias.T).permute(0, 3, 1, 2)
        bias = BIAS_SCALE * (bias + self.distance_bias[:, distances].to(bias.dtype))
        return states, bias.masked_fill(~together[:, None], -1e4).contiguous()

    def _relations(self, words: Tensor, vectors: Tensor, together: Tensor) -> Tensor:
        """(rows, positions, positions, N_RELATIONS). Repairs are rough copies."""
        identity = words[..., features.IDENTITY]
        is_word = identity > 0
        others = ~torch.eye(words.shape[1], dtype=torch.bool, device=words.device)
        pairs = together & others & is_word[:, :, None] & is_word[:, None, :] & self.word_matches
        same = pairs & (identity[:, :, None] == identity[:, None, :])
        same_before = same & F.pad(same[:, :-1, :-1], (1, 0, 1, 0))
        same_after = same & F.pad(same[:, 1:, 1:], (0, 1, 0, 1))
        prefix, mask = words[..., features.PREFIX], words[..., features.PREFIX_MASK]
        begins = pairs & ~same & (prefix[:, None, :] & mask[:, :, None] == prefix[:, :, None])
        unit = F.normalize(vectors, dim=-1)
        alike = (unit @ unit.mT) * pairs
        exact = [flag.to(alike.dtype) for flag in (same, same_before, same_after, begins)]
        return torch.stack([*exact, alike], -1)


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
