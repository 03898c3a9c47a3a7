"""Trains a span model: a softmax over each word's tags and each span's labels.

The loss needs no chart (Teng and Zhang 2018), and every batch is built once and stays on the
device, so a GPU never waits for Python.
"""

import random
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from spacy_disfl.errors import DisflError
from spacy_disfl.nn.features import MAX_PIECES, N_COLUMNS, learn_pieces
from spacy_disfl.nn.layers import BIAS_SCALE, MAX_DISTANCE, Sizes
from spacy_disfl.nn.network import Network
from spacy_disfl.nn.pretrained import load_pretrained
from spacy_disfl.nn.spans import Sentences, SpanModel, Words, batches_of, span_index

_HEAD_WIDTH = 32
_FEWEST_WORDS, _MOST_WORDS = 64, 4000  # in a batch
_WARM_UP = 0.08
_NEW_WEIGHTS_RATE = 2e-3
_TAG_WEIGHT = 0.5


@dataclass(frozen=True)
class Settings:
    """`pretrained` is a BERT on the hub or in a folder, or a folder that `save_start` wrote."""

    pretrained: str | None = None
    layers: int = 4
    pieces: int = 8000
    width: int = 128  # without `pretrained`
    epochs: int = 24
    steps: int = 900  # roughly: batches are sized to fit
    further_epochs: int = 3  # for continuing from an earlier parser
    further_steps: int = 240
    learn_rate: float = 2.5e-4  # of a pretrained encoder; halved for continuing
    dropout: float = 0.15
    word_dropout: float = 0.08

    @classmethod
    def of(cls, settings: dict[str, Any]) -> Settings:
        names = [field.name for field in fields(cls)]
        if unknown := sorted(settings.keys() - names):
            raise DisflError(
                f"The span parser has no setting {unknown[0]!r}. Choose from: {', '.join(names)}."
            )
        return cls(**settings)

    def __post_init__(self) -> None:
        for field in fields(self)[1:]:
            value = getattr(self, field.name)
            if field.name.endswith("dropout"):
                if not 0 <= value <= 0.9:
                    raise DisflError(f"{field.name} is {value}; it must be from 0 to 0.9.")
            elif not value > 0:
                raise DisflError(f"{field.name} is {value}; it must be above 0.")
        if self.width % _HEAD_WIDTH:
            raise DisflError(f"width is {self.width}; it must be a multiple of {_HEAD_WIDTH}.")


class Example(NamedTuple):
    words: Words
    tags: Sequence[int]
    labels: dict[tuple[int, int], int]  # by start and end. Any other span has label 0.
    weight: float


class _Targets(NamedTuple):
    classes: Tensor
    weights: Tensor

    def loss(self, logits: Tensor) -> Tensor:
        return (F.cross_entropy(logits, self.classes, reduction="none") * self.weights).sum()


def train(
    examples: Sequence[Example],
    tags: int,
    labels: int,
    start: SpanModel | None,
    seed: int,
    settings: Settings,
) -> SpanModel:
    """A new model, or a copy of `start` that is trained further."""
    torch.manual_seed(seed)
    if start is None:
        model = _untrained([w for e in examples for w in e.words], tags, labels, settings)
        rate = settings.learn_rate if settings.pretrained else _NEW_WEIGHTS_RATE
        rates, epochs, steps = (rate, _NEW_WEIGHTS_RATE), settings.epochs, settings.steps
    else:
        model = start.grown(tags, labels)
        rates = (settings.learn_rate / 2, _NEW_WEIGHTS_RATE / 2)
        epochs, steps = settings.further_epochs, settings.further_steps

    rng = random.Random(seed)
    examples = rng.sample(examples, len(examples))
    lengths = [len(example.words) for example in examples]
    size = min(max(sum(lengths) * epochs / steps, _FEWEST_WORDS), _MOST_WORDS)
    batches = [_batch(model, examples[run]) for run in batches_of(lengths, size)]
    order = [batch for _ in range(epochs) for batch in rng.sample(batches, len(batches))]

    optimizer = _optimizer(model, *rates)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimizer, lambda step: min((step + 1) / _WARM_UP, len(order) - step) / len(order)
    )
    parameters = list(model.parameters())
    for sentences, tag_targets, label_targets in order:
        tag_logits, label_logits = model(_blanked(sentences, settings), settings.dropout)
        loss = _TAG_WEIGHT * tag_targets.loss(tag_logits) + label_targets.loss(label_logits)
        (loss / size).backward()
        torch.nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
        optimizer.step()
        optimizer.zero_grad()
        schedule.step()
    return model


def _untrained(words: Words, tags: int, labels: int, settings: Settings) -> SpanModel:
    layers, width = settings.layers, settings.width
    if settings.pretrained:
        tokenizer, encoder = load_pretrained(
            settings.pretrained,
            layers,
            settings.pieces,
            words=words,
            shared_layers=layers,
            outputs=tags,
        )
    else:
        tokenizer = learn_pieces(words, settings.pieces)
        pieces, heads = tokenizer.get_vocab_size(), width // _HEAD_WIDTH
        encoder = Network(Sizes(pieces, width, heads, 3 * width, layers, layers, tags))
        encoder.randomise()
        _look_nearby(encoder)
    model = SpanModel(tokenizer, encoder, labels)
    with torch.no_grad():
        model.spans.labels.bias[1:] -= np.log(labels) + 1  # most spans are no phrase
    return model


@torch.no_grad()
def _look_nearby(encoder: Network) -> None:
    """Start the heads on either side of a word in turn, each pair reaching further."""
    distances = torch.arange(-MAX_DISTANCE, MAX_DISTANCE + 1)
    for head, bias in enumerate(encoder.embedding.distance_bias):
        centre, slope = (-1) ** head, 2.0 / 4 ** (head // 2)
        bias.copy_(-slope * (distances - centre).abs() / BIAS_SCALE)


def _batch(model: SpanModel, examples: Sequence[Example]) -> tuple[Sentences, _Targets, _Targets]:
    labels = []
    for example in examples:
        labels.append(np.zeros(span_index(0, len(example.words) + 1), np.int64))
        for span, label in example.labels.items():
            labels[-1][span_index(*span)] = label
    weights = np.array([example.weight for example in examples], np.float32)

    def targets(classes: Sequence[Sequence[int] | np.ndarray]) -> _Targets:
        arrays = np.concatenate(classes, dtype=np.int64), weights.repeat(list(map(len, classes)))
        return _Targets(*(torch.from_numpy(array).to(model.device) for array in arrays))

    sentences = model.read([example.words for example in examples])
    return sentences, targets([example.tags for example in examples]), targets(labels)


def _blanked(sentences: Sentences, settings: Settings) -> Sentences:
    """Hide some words' pieces, so that context must stand in, as it does for unknown words."""
    words = sentences.words
    hidden = torch.rand(*words.shape[:2], 1, device=words.device) < settings.word_dropout
    is_piece = torch.arange(N_COLUMNS, device=words.device) < MAX_PIECES
    return sentences._replace(words=words.masked_fill(hidden & is_piece, 0))


def _optimizer(model: SpanModel, encoder_rate: float, new_rate: float) -> torch.optim.Optimizer:
    embedding = model.encoder.embedding
    new = [embedding.distance_bias, embedding.relation_bias]
    new += [*model.encoder.head.parameters(), *model.spans.parameters()]
    others = [weight for weight in model.parameters() if not any(weight is n for n in new)]
    groups = [{"params": others, "lr": encoder_rate}, {"params": new, "lr": new_rate}]
    return torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.05, fused=True)
