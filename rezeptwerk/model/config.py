"""What a preset fixes. A run stores its own copy, so changing a preset never changes an old run."""

from typing import Annotated, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from rezeptwerk.schemas.settings.section import Section

Share = Annotated[float, Field(ge=0, lt=1)]


class Weights(Section):
    """A `model.safetensors` on the Hugging Face Hub."""

    repository: str
    revision: str = Field(pattern="^[0-9a-f]{40}$")
    sha256: str = Field(pattern="^[0-9a-f]{64}$")


class BackboneConfig(Section):
    architecture: str
    """The network's name in timm."""
    weights: Weights
    image_size: PositiveInt
    grid: PositiveInt
    """A photo's features are one vector for the whole, and one for each of grid × grid regions."""


class NetworkConfig(Section):
    width: PositiveInt
    heads: PositiveInt
    feed_forward: PositiveInt
    ingredient_layers: PositiveInt
    instruction_layers: PositiveInt
    dropout: Share
    feature_dropout: Share
    """Dropout on the backbone's features, which cached features have in place of augmentation."""
    text_vocabulary: int = Field(ge=300)
    """The most BPE tokens. The 256 bytes and the special tokens are among them."""
    max_tokens: int = Field(ge=64)
    """Title and instructions are cut here, in training and in decoding."""

    @model_validator(mode="after")
    def _require_even_heads(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError(f"a width of {self.width} does not give {self.heads} heads an even share each")
        return self


class LossConfig(Section):
    """The weights of the four ingredient losses. The defaults are the thesis's."""

    cross_entropy: NonNegativeFloat = 1
    soft_iou: NonNegativeFloat = 0.001
    binary_cross_entropy: NonNegativeFloat = 0
    end_of_sequence: NonNegativeFloat = 0
    label_smoothing: Share = 0.1


class ScheduleConfig(Section):
    epochs: PositiveInt
    step_budget: PositiveInt | None = None
    """Large data gets only as many epochs as fit into this many steps, and at least one."""
    batch_tokens: PositiveInt
    """The most text tokens in a batch, padding included."""
    instruction_rate: PositiveFloat
    """The peak learning rate of the instruction decoder."""
    ingredient_rate: PositiveFloat
    """That of the rest. At one rate, the ingredients are learnt by heart long before the text is any good."""
    warmup: Share = 0.05
    """The share of the steps over which the learning rates rise to their peaks."""
    weight_decay: NonNegativeFloat = 0.05


class DecodingConfig(Section):
    max_ingredients: PositiveInt = 19
    no_repeat: NonNegativeInt = 4
    """No run of this many tokens is written twice, which keeps greedy text out of loops. 0 allows it."""


class Preset(Section):
    backbone: BackboneConfig
    network: NetworkConfig
    schedule: ScheduleConfig
    loss: LossConfig = LossConfig()
    decoding: DecodingConfig = DecodingConfig()

    @model_validator(mode="after")
    def _require_room_for_a_text(self) -> Self:
        if self.schedule.batch_tokens < self.network.max_tokens:
            raise ValueError("batch_tokens must hold one text of max_tokens")
        return self
