"""The adversary of Wang et al. 2018, section 3.2.4: is this sentence labelled or unlabelled?"""

from torch import Tensor, nn
from torch.func import functional_call
from torch.nn import functional as F

HIDDEN_WIDTH = 256


class Discriminator(nn.Sequential):
    """Equations 3 and 4. It only ever sees training batches, so keeps no running statistics."""

    def __init__(self, width: int) -> None:
        super().__init__()
        for inputs in (width, HIDDEN_WIDTH):
            self.append(nn.Linear(inputs, HIDDEN_WIDTH))
            self.append(nn.BatchNorm1d(HIDDEN_WIDTH, track_running_stats=False))
            self.append(nn.ReLU())
        self.append(nn.Linear(HIDDEN_WIDTH, 2, bias=False))

    def contest(self, sentences: Tensor, unlabelled: Tensor) -> dict[str, Tensor]:
        """Losses 5 to 7 and the accuracy, for (sentences, width) of both kinds.

        Loss 5 moves the discriminator alone, and each of the others one encoder. The
        accuracy is the mean of the two kinds', so chance is a half whatever the mix.
        """
        kinds = unlabelled.long()
        shares = F.one_hot(kinds, 2).float()
        shares = shares / shares.sum(0)
        guesses = self(sentences.detach())
        frozen = {name: weight.detach() for name, weight in self.named_parameters()}

        def fooling(kind: int) -> Tensor:
            # Batch norm mixes the sentences, and would pass gradient to the other kind's encoder.
            own = sentences.where((kinds == kind)[:, None], sentences.detach())
            losses = F.cross_entropy(
                functional_call(self, frozen, own), 1 - kinds, reduction="none"
            )
            return losses @ shares[:, kind]

        return {
            "discriminator": (F.cross_entropy(guesses, kinds, reduction="none") @ shares).sum(),
            "labelled_encoder": fooling(0),
            "unlabelled_encoder": fooling(1),
            "accuracy": ((guesses.argmax(1) == kinds).float() @ shares).mean(),
        }
