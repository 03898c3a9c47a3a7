"""The Transformer: two encoders that share their last layers (Wang et al. 2018, 3.2.3)."""

from dataclasses import replace

from torch import Tensor, nn

from spacy_disfl.nn.decoder import Decoder
from spacy_disfl.nn.discriminator import Discriminator
from spacy_disfl.nn.layers import NEVER, Embedding, Layer, Sizes, dropout
from spacy_disfl.scheme import FLUENT, REPARANDUM, TAGS


class Network(nn.Module):
    """Scores each word, from the encoder's states or, if it has one, from the decoder's."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self.sizes = sizes
        self.embedding = Embedding(sizes)
        self.layers = nn.ModuleList(Layer(sizes) for _ in range(sizes.layers))
        # What unlabelled text passes through in place of the first of `layers`.
        own = sizes.layers - sizes.shared_layers
        self.unlabelled_layers = nn.ModuleList(Layer(sizes) for _ in range(own))
        self.head = nn.Linear(sizes.width, sizes.outputs)
        self.decoder = Decoder(sizes) if sizes.decoder_layers else None
        self.discriminator = Discriminator(sizes.width) if sizes.discriminator else None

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
        encoded = self.encode(words, positions, windows, unlabelled, drop)
        if self.decoder is None:
            return self.label(encoded)
        inputs = words, positions, windows
        return self.decoder.constrained(self.embedding, inputs, encoded, self.label)

    def label(self, states: Tensor) -> Tensor:
        logits = self.head(states).float()
        if self.sizes.two_labels:
            for column, tag in enumerate(TAGS):
                if tag not in (FLUENT, REPARANDUM):
                    logits[..., column] = NEVER
        return logits

    def strip(self) -> None:
        """Drop the layers that only train."""
        self.unlabelled_layers, self.discriminator = nn.ModuleList(), None
        self.sizes = replace(self.sizes, shared_layers=self.sizes.layers, discriminator=False)
