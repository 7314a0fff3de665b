"""The two networks that predict ingredients: the thesis's decoder, and a detector of words in regions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from rezeptwerk.model.config import NetworkConfig
from rezeptwerk.model.data.vocabulary import END, FIRST_NAME, PAD, START
from rezeptwerk.model.networks.transformer import Decoder, KVCache, Memory


class IngredientDecoder(nn.Module):
    """The thesis's Transformer decoder of ingredients. It has no positional encoding, since they are a
    set."""

    def __init__(self, config: NetworkConfig, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(size, config.width)
        self.decoder = Decoder(config, config.ingredient_layers)
        self.head = nn.Linear(config.width, size)

    @torch.no_grad()
    def calibrate(self, shares: Tensor) -> None:
        """Set the output biases, so that each id starts as likely as its share of the training lists."""
        self.head.bias.copy_((shares / shares.sum()).log())
        self.head.weight.zero_()

    def forward(self, ids: Tensor, image: Memory, summary: Tensor, cache: KVCache | None = None) -> Tensor:
        states: Tensor = self.decoder(self.embedding(ids) + summary, [image], cache)
        return states

    def logits(self, states: Tensor, ids: Tensor) -> Tensor:
        """Score the next id after each state. One that cannot come, or came before, gets minus infinity.

        `states` belong to the last of `ids`.
        """
        logits: Tensor = self.head(states).float()
        listed = functional.one_hot(ids, logits.shape[2]).cumsum(1, dtype=torch.int16)
        barred = listed[:, -states.shape[1] :] > 0
        barred[..., [PAD, START]] = True
        barred[..., END] = False
        return logits.masked_fill(barred, -torch.inf)


class IngredientDetector(nn.Module):
    """Predicts each name twice: from the whole photo, and from its regions by noisy-OR (Fang et al. 2015).

    Each prediction is kept as -log(1 - p), called its evidence. In that form noisy-OR is a sum, and small
    probabilities keep their digits.
    """

    threshold: Tensor

    def __init__(self, config: NetworkConfig, shape: tuple[int, int], size: int) -> None:
        super().__init__()
        vectors, length = shape
        self.region_count = vectors - 1
        self.whole = _Perceptron(config, 2 * length, config.detector_width, size - FIRST_NAME)
        self.regions = _Perceptron(config, length, config.detector_width // 4, size - FIRST_NAME)
        self.register_buffer("threshold", torch.tensor(0.5))

    @torch.no_grad()
    def calibrate(self, shares: Tensor) -> None:
        """Set the output biases, so that each id starts as likely as its share of the training lists."""
        evidence = -torch.log1p(-shares[FIRST_NAME:].clamp(max=0.99))
        for network, parts in ((self.whole, 1), (self.regions, self.region_count)):
            network.output.weight.zero_()
            network.output.bias.copy_(torch.expm1(evidence / parts).log())

    def forward(self, features: Tensor) -> Tensor:
        """Give the evidence of both predictions, as (photos, 2, names)."""
        whole = torch.cat([features[:, :1], 2 * features[:, 1:].mean(1, keepdim=True)], dim=2)
        return torch.cat([self.whole(whole), self.by_region(features).sum(1, keepdim=True)], dim=1)

    def by_region(self, features: Tensor) -> Tensor:
        evidence: Tensor = self.regions(features[:, 1:])
        return evidence

    def probabilities(self, features: Tensor) -> Tensor:
        return -torch.expm1(-self(features)).mean(1)


class _Perceptron(nn.Module):
    def __init__(self, config: NetworkConfig, inputs: int, width: int, outputs: int) -> None:
        super().__init__()
        self.rates = config.feature_dropout, config.detector_dropout
        self.hidden = nn.Linear(inputs, width)
        self.output = nn.Linear(width, outputs)

    def forward(self, vectors: Tensor) -> Tensor:
        hidden = functional.gelu(self.hidden(drop_channels(vectors, self.rates[0], self.training)))
        return functional.softplus(self.output(drop_channels(hidden, self.rates[1], self.training)).float())


def drop_channels(vectors: Tensor, rate: float, training: bool) -> Tensor:
    """Apply dropout with one mask for all vectors of a photo, since neighbours would fill each other's
    gaps."""
    return vectors * functional.dropout(torch.ones_like(vectors[:, :1]), rate) if training else vectors
