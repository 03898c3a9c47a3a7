"""What the encoders and the decoder are made of."""

from dataclasses import dataclass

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
NEVER = -1e4  # a logit that softmax turns into zero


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
    decoder_layers: int = 0
    two_labels: bool = False  # the paper's O and E, which take the places of two of our tags
    discriminator: bool = False


def has_bfloat16(device: torch.device) -> bool:
    """Whether bfloat16 is native. Emulated, it is far slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def dropout(states: Tensor, rate: float) -> Tensor:
    """Dropout that draws a byte a value, which on a CPU is several times faster than torch's."""
    cut = round(256 * rate)
    if not cut:
        return states
    if states.is_cuda:
        return F.dropout(states, rate)
    bits = torch.empty(states.numel() // 8 + 1, dtype=torch.int64, device=states.device)
    draws = bits.random_(-(2**63), None).view(torch.uint8)[: states.numel()].view(states.shape)
    return states * ((draws >= cut).to(states.dtype) * (256 / (256 - cut)))


def by_distance(table: Tensor, width: int) -> Tensor:
    """An attention bias, (heads, width * width), from its (heads, 2 * MAX_DISTANCE + 1) values."""
    index = torch.arange(width, device=table.device)
    distances = (index - index[:, None]).clamp(-MAX_DISTANCE, MAX_DISTANCE) + MAX_DISTANCE
    return (BIAS_SCALE * table).index_select(1, distances.flatten())


def split_heads(projected: Tensor, parts: int, heads: int) -> Tensor:
    """(rows, positions, parts * width) -> (parts, rows, heads, positions, width / heads)."""
    return projected.unflatten(-1, (parts, heads, -1)).permute(2, 0, 3, 1, 4)


def attend(query: Tensor, key: Tensor, value: Tensor, bias: Tensor) -> Tensor:
    # Written out, because torch's fused attention is slower where the bias needs a gradient.
    weights = ((query * query.shape[-1] ** -0.5) @ key.mT + bias).softmax(-1)
    return (weights @ value).transpose(1, 2).flatten(2)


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
        vectors = self.vectors(words)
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
        bits = 2 ** torch.arange(features.N_FLAGS, device=words.device)
        flags = (words[..., features.FLAGS, None] & bits) > 0
        clues = F.linear(torch.cat([flags.to(nearby.dtype), nearby], -1), self.clues)
        states = self.norm(vectors + F.embedding(positions, self.positions) + clues)

        bias = (BIAS_SCALE * self.relation_bias) @ relations
        bias = bias + by_distance(self.distance_bias, width).to(bias.dtype)
        bias = bias + NEVER * (~together).flatten(1)[:, None].to(bias)
        return states, bias.view(rows, -1, width, width)

    def vectors(self, words: Tensor) -> Tensor:
        """The scaled sum of each word's pieces; zero at start marks and padding."""
        pieces = words[..., features.PIECES]
        shares = (pieces > 0).to(self.pieces.dtype)
        shares = shares * shares.sum(-1, keepdim=True).clamp(min=1).rsqrt()
        return (shares[:, :, None] @ F.embedding(pieces, self.pieces, padding_idx=0)).flatten(2)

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
        return self.feed_forward(self.self_attention(states, bias, drop), drop)

    def self_attention(
        self, states: Tensor, bias: Tensor, drop: float, cache: Tensor | None = None
    ) -> Tensor:
        """`cache` has the keys and values of earlier positions, then room for those of `states`."""
        projected = split_heads(self.attention_in(states), 3, self.heads)
        query, key, value = projected
        if cache is not None:
            cache[..., -states.shape[1] :, :] = projected[1:]
            key, value = cache
        attended = self.attention_out(attend(query, key, value, bias))
        return self.attention_norm(states + dropout(attended, drop))

    def feed_forward(self, states: Tensor, drop: float) -> Tensor:
        hidden = self.hidden_out(F.gelu(self.hidden_in(states)))
        return self.hidden_norm(states + dropout(hidden, drop))
