"""The network above the backbone. It predicts ingredients from features, and the text from both."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from rezeptwerk.model.config import NetworkConfig
from rezeptwerk.model.data.vocabulary import END, PAD
from rezeptwerk.model.networks.ingredient_heads import IngredientDecoder, IngredientDetector, drop_channels
from rezeptwerk.model.networks.text_decoders import Conditioning, RecurrentText, TransformerText
from rezeptwerk.model.networks.transformer import Memory, concatenate


class Image(NamedTuple):
    features: Tensor
    """The backbone's, standardised."""
    whole: Tensor
    """The whole photo's vector as the backbone gave it."""
    regions: Memory
    summary: Tensor
    """The whole photo's vector as (photos, 1, width), or zeros if the preset does without."""


class ImageEncoder(nn.Module):
    """Brings the backbone's features to the decoders' width."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, config: NetworkConfig, shape: tuple[int, int]) -> None:
        super().__init__()
        vectors, length = shape
        self.config = config
        self.register_buffer("mean", torch.zeros(shape))
        self.register_buffer("deviation", torch.ones(length))
        self.projection = nn.Linear(length, config.width)
        self.places = nn.Parameter(0.02 * torch.randn(vectors, config.width))
        self.norm = nn.LayerNorm(config.width)
        sizes = (config.width, config.heads, config.feed_forward, config.dropout)
        self.layers = nn.Sequential(
            *(
                nn.TransformerEncoderLayer(*sizes, batch_first=True, norm_first=config.norm_first)
                for _ in range(config.image_layers)
            )
        )

    def calibrate(self, features: Tensor) -> None:
        """Standardise by these training photos, so that what all dishes share does not drown the rest."""
        self.mean.copy_(features.mean(0))
        deviation = (features - self.mean).square().mean((0, 1)).sqrt()
        # The floor keeps a channel that is silent in these photos from exploding in another.
        self.deviation.copy_(deviation + 0.1 * deviation.mean() + 1e-3)

    def standardise(self, features: Tensor) -> Tensor:
        return (features - self.mean) / self.deviation

    def forward(self, features: Tensor) -> Image:
        whole, features = features[:, 0], self.standardise(features)
        dropped = drop_channels(features, self.config.feature_dropout, self.training)
        vectors = self.norm(self.projection(dropped) + self.places)
        summary = vectors[:, :1] if self.config.whole_photo else torch.zeros_like(vectors[:, :1])
        return Image(features, whole, Memory(self.layers(vectors[:, 1:])), summary)


class RecipeNetwork(nn.Module):
    """It predicts the ingredients and, in a preset without the writer, the text."""

    def __init__(self, config: NetworkConfig, features: tuple[int, int], names: int, tokens: int) -> None:
        super().__init__()
        self.config = config
        self.image = ImageEncoder(config, features)
        self.ingredients = (
            IngredientDecoder(config, names)
            if config.ingredients == "decoder"
            else IngredientDetector(config, features, names)
        )
        if config.instructions == "writer":
            return
        self.names = nn.Embedding(names, config.width) if config.ingredient_input == "embeddings" else None
        memories = 1 if config.attention == "concatenated" else 2
        self.instructions = (
            RecurrentText(config, tokens)
            if config.instructions == "lstm"
            else TransformerText(config, tokens, config.instruction_layers, memories)
        )
        self.title = TransformerText(config, tokens, config.title_layers, 1) if config.title_decoder else None

    def forward(
        self, features: Tensor, ingredients: Tensor, text: Tensor | None, title: Tensor
    ) -> tuple[Tensor, list[Tensor]]:
        """Run the network with teacher forcing.

        Gives the detector's evidence or the ingredient decoder's scores; then the scores of each token
        after the first in the text and, with a title decoder, in the title.
        """
        image, listed = self.image(features), ingredients[:, :-1]
        if isinstance(self.ingredients, IngredientDecoder):
            states = self.ingredients(listed, image.regions, image.summary)
            predicted = self.ingredients.logits(states, listed)
        else:
            states, predicted = None, self.ingredients(image.features)
        if text is None:
            return predicted, []
        context = self.context(image, listed, states)
        written = self.instructions(text[:, :-1], context)
        logits = [self.instructions.logits(written)]
        if self.title is not None:
            context = title_context(context, written, text[:, :-1])
            logits.append(self.title.logits(self.title(title[:, :-1], context)))
        return predicted, logits

    def context(self, image: Image, ingredients: Tensor, states: Tensor | None = None) -> Conditioning:
        """Gather what the instruction decoder attends to. The ingredients' vectors end the last memory.

        `ingredients` begin with START, so that even an empty list has something to attend to. `states` spares
        the ingredient decoder a second pass.
        """
        if self.config.text_sees_photo:
            regions, summary = image.regions, image.summary
        else:
            summary = self.image.places.new_zeros(len(ingredients), 1, self.config.width)
            regions = Memory(summary)
        if self.config.ingredient_input == "none":
            return Conditioning([regions], summary)
        visible = _content(ingredients)
        if self.names is not None:
            states = self.names(ingredients)
        elif states is None:
            states = self.ingredients(ingredients, regions, summary)
        if self.config.whole_photo:
            # The list as a whole joins the photo's vector, for the same reason.
            summary = (summary + _pool(states, visible)) / 2
        memories = [regions, Memory(states, visible)]
        return Conditioning(
            [concatenate(memories)] if self.config.attention == "concatenated" else memories, summary
        )


def title_context(context: Conditioning, instruction_states: Tensor, text: Tensor) -> Conditioning:
    """Gather what the title decoder attends to: the instructions, and all that they attended to."""
    memory = concatenate([*context.memories, Memory(instruction_states, _content(text))])
    return Conditioning([memory], context.summary)


def _content(ids: Tensor) -> Tensor:
    return (ids != PAD) & (ids != END)


def _pool(vectors: Tensor, visible: Tensor) -> Tensor:
    """Sum the vectors, scaled so that the sum is about as long as one of them."""
    return (vectors * visible[..., None]).sum(1, keepdim=True) / visible.sum(1)[:, None, None].sqrt()
