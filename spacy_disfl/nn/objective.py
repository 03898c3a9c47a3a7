"""A training batch's way through the network, and the losses that are taken on the way.

The loss of the labels is the pipeline's business, since only it knows what the logits mean.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional as F

from spacy_disfl.nn.decoder import E
from spacy_disfl.nn.features import PIECES
from spacy_disfl.nn.network import Network
from spacy_disfl.nn.windows import Passage, Window, packed

_NO_GOLD = -1


@dataclass(frozen=True)
class Objective:
    """J = Jw + `label_weight` Jl where there is a word loss, and otherwise Jl."""

    word_loss: bool = True
    label_weight: float = 0.15
    adversary_weight: float = 1.0  # of the losses by which the encoders fool the discriminator


class Pass(NamedTuple):
    logits: Tensor  # (words, outputs)
    label_weight: float
    losses: dict[str, Tensor]  # each with the weight that it is minimised at
    measures: dict[str, Tensor]  # the same losses unweighted, and the discriminator's accuracy


def forward(
    network: Network,
    objective: Objective,
    passages: Sequence[Passage],
    words: NDArray[np.int64],
    windows: Sequence[Sequence[Window]],
    drop: float,
) -> Pass:
    """`words` are those of all `passages`, end to end, and `windows` are each passage's."""
    device, decoder = network.head.weight.device, network.decoder
    each_fate = (p.dropped or repeat(_NO_GOLD, len(p.words)) for p in passages)
    fates = np.fromiter(chain.from_iterable(each_fate), np.int64)
    routes: dict[bool, list[Window]] = {}
    for passage, its_windows in zip(passages, windows, strict=True):
        apart = passage.unlabelled and len(network.unlabelled_layers) > 0
        routes.setdefault(apart, []).extend(its_windows)

    # Everything goes to the device first: a copy would wait for the work queued before it.
    def sent(*arrays: NDArray) -> list[Tensor]:
        return [torch.from_numpy(array).to(device) for array in arrays]

    batches = [packed(np.column_stack([words, fates]), routed) for routed in routes.values()]
    laid = [sent(*batch.inputs, batch.answers) for batch in batches]
    wanted = np.where(fates == _NO_GOLD, _NO_GOLD, np.where(fates, E, words[:, PIECES.start]))
    order, gold_words, owners, unlabelled = sent(
        np.argsort(np.concatenate([batch.targets for batch in batches])),
        wanted,
        np.repeat(np.arange(len(passages)), [len(passage.words) for passage in passages]),
        np.array([passage.unlabelled for passage in passages]),
    )
    encodings, finals = [], []
    for apart, (rows, positions, numbers, answers) in zip(routes, laid, strict=True):
        inputs = rows[..., :-1], positions, numbers
        final = encoded = network.encode(*inputs, apart, drop)
        if decoder:
            final = decoder(network.embedding, inputs, encoded, rows[..., -1] == 1, drop)
        encodings.append(encoded.flatten(0, 1).index_select(0, answers))
        finals.append(final.flatten(0, 1).index_select(0, answers))
    states = torch.cat(finals).index_select(0, order)

    result = Pass(network.label(states), 1.0, {}, {})
    if decoder and objective.word_loss and (fates != _NO_GOLD).any():
        logits = decoder.word_logits(network.embedding, states)
        loss = F.cross_entropy(logits, gold_words, ignore_index=_NO_GOLD)
        result = Pass(result.logits, objective.label_weight, {"words": loss}, {"words": loss})
    if network.discriminator and len({passage.unlabelled for passage in passages}) == 2:
        with torch.autocast(device.type, enabled=False):
            each = torch.cat(encodings).index_select(0, order).float()
            sentences = each.new_zeros(len(passages), each.shape[1])
            sizes = sentences[:, 0].index_add(0, owners, each.new_ones(len(each)))
            means = sentences.index_add(0, owners, each) / sizes[:, None]
            contest = network.discriminator.contest(means, unlabelled)
        result.measures.update(contest)
        result.losses["discriminator"] = contest["discriminator"]
        # The paper's losses are all a sentence's. Ours are a word's, so these shrink to match.
        weight = objective.adversary_weight * len(passages) / len(words)
        for name in ("labelled_encoder", "unlabelled_encoder"):
            result.losses[name] = weight * contest[name]
    return result
