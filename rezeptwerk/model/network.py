"""The trained part of the model: features in, ingredients out, and from both the text."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from rezeptwerk.model.config import NetworkConfig
from rezeptwerk.model.transformer import Cache, Decoder, Memory
from rezeptwerk.model.vocabulary import END, PAD, START


class ImageEncoder(nn.Module):
    """Brings the backbone's features to the decoders' width."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, config: NetworkConfig, shape: tuple[int, int]) -> None:
        super().__init__()
        vectors, length = shape
        self.register_buffer("mean", torch.zeros(shape))
        self.register_buffer("deviation", torch.ones(length))
        self.dropout = nn.Dropout(config.feature_dropout)
        self.projection = nn.Linear(length, config.width)
        self.places = nn.Parameter(0.02 * torch.randn(vectors, config.width))
        self.norm = nn.LayerNorm(config.width)

    def calibrate(self, features: Tensor) -> None:
        """Standardise by these training photos, so that what all dishes share does not drown the rest."""
        self.mean.copy_(features.mean(0))
        deviation = (features - self.mean).square().mean((0, 1)).sqrt()
        # The floor keeps a channel that is silent in these photos from exploding in another.
        self.deviation.copy_(deviation + 0.1 * deviation.mean() + 1e-3)

    def forward(self, features: Tensor) -> Memory:
        standardised = (features - self.mean) / self.deviation
        return Memory(self.norm(self.projection(self.dropout(standardised)) + self.places))


class IngredientDecoder(nn.Module):
    """It has no positions, since ingredients are a set."""

    def __init__(self, config: NetworkConfig, size: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(size, config.width)
        self.decoder = Decoder(config, config.ingredient_layers)
        self.head = nn.Linear(config.width, size)

    @torch.no_grad()
    def calibrate(self, lists: Sequence[Sequence[int]]) -> None:
        """Start out predicting each name as often as these training lists hold it."""
        ids = torch.tensor([number for listed in lists for number in (*listed, END)])
        counts = torch.bincount(ids, minlength=self.head.out_features).clamp_min(1)
        self.head.bias.copy_((counts / counts.sum()).log())
        self.head.weight.zero_()

    def forward(self, ids: Tensor, image: Memory, cache: Cache | None = None) -> Tensor:
        # The whole photo's vector joins every step: on little data, attention alone finds the photo late.
        states: Tensor = self.decoder(self.embedding(ids) + image.vectors[:, :1], image, cache)
        return states

    def logits(self, states: Tensor, ids: Tensor) -> Tensor:
        """Scores of the id after each of `ids`; minus infinity for those that cannot come, or came before."""
        logits: Tensor = self.head(states).float()
        listed = torch.zeros_like(logits, dtype=torch.bool).scatter_(2, ids[..., None], True)
        barred = listed.cumsum(1) > 0
        barred[..., [PAD, START]] = True
        barred[..., END] = False
        return logits.masked_fill(barred, -torch.inf)


class InstructionDecoder(nn.Module):
    positions: Tensor

    def __init__(self, config: NetworkConfig, size: int) -> None:
        super().__init__()
        self.scale = config.width**0.5
        self.embedding = nn.Embedding(size, config.width)
        nn.init.normal_(self.embedding.weight, std=0.5 / self.scale)
        self.register_buffer("positions", _sinusoids(config.max_tokens, config.width), persistent=False)
        self.dropout = nn.Dropout(config.dropout)
        self.decoder = Decoder(config, config.instruction_layers)

    def forward(self, ids: Tensor, memory: Memory, cache: Cache | None = None) -> Tensor:
        """Scores of the token after each of `ids`. The output layer shares the embedding's weights."""
        first = 0 if cache is None else cache.length
        inputs = self.embedding(ids) * self.scale + self.positions[first : first + ids.shape[1]]
        states: Tensor = self.decoder(self.dropout(inputs), memory, cache)
        return (states @ self.embedding.weight.T).float()


class RecipeNetwork(nn.Module):
    def __init__(self, config: NetworkConfig, features: tuple[int, int], names: int, tokens: int) -> None:
        super().__init__()
        self.max_tokens = config.max_tokens
        self.image = ImageEncoder(config, features)
        self.ingredients = IngredientDecoder(config, names)
        self.instructions = InstructionDecoder(config, tokens)

    def forward(self, features: Tensor, ingredients: Tensor, text: Tensor) -> tuple[Tensor, Tensor]:
        """Teacher forcing: for both sequences, the scores of each id after the first."""
        image = self.image(features)
        listed = ingredients[:, :-1]
        states = self.ingredients(listed, image)
        memory = join(image, states, listed)
        return self.ingredients.logits(states, listed), self.instructions(text[:, :-1], memory)


def join(image: Memory, ingredient_states: Tensor, ingredient_ids: Tensor) -> Memory:
    """The image's vectors and the ingredients' in one sequence, for the instruction decoder."""
    listed = (ingredient_ids != PAD) & (ingredient_ids != END)
    visible = torch.cat([listed.new_ones(image.vectors.shape[:2]), listed], dim=1)
    return Memory(torch.cat([image.vectors, ingredient_states], dim=1), visible)


def _sinusoids(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] / 10_000 ** (torch.arange(0, width, 2) / width)
    return torch.cat([angles.sin(), angles.cos()], dim=1)
