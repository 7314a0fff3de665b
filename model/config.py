"""The hyperparameters that a preset fixes. A run stores its own copy, so changing a preset never changes an
old run.
"""

from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.settings.section import Section
from rezeptwerk.schemas.settings.training import AttentionName

Share = Annotated[float, Field(ge=0, lt=1)]

MAX_BEAM = 8
HEAD_WIDTH = 64
MAX_PROMPT_TOKENS = 128


class Weights(Section):
    """A file on the Hugging Face Hub."""

    repository: str
    file: str = "model.safetensors"
    revision: str = "main"
    sha256: str | None = Field(default=None, pattern="^[0-9a-f]{64}$")
    """Where a preset pins none, a run records that of the file it was given."""


class BackboneConfig(Section):
    architecture: str
    """The network's name in timm."""
    weights: Weights | None
    """None means random weights, which only `train.pretrained = false` asks for."""
    image_size: int = Field(ge=32)
    grid: PositiveInt
    """A photo's features are one vector for the whole, and one for each of grid × grid regions."""
    trained: bool = False
    """Train it too, on random crops and flips. Otherwise it is frozen, and its features are cached."""
    bfloat16: bool = False
    """If it is frozen, keep it in bf16 on hardware that has that."""


class NetworkConfig(Section):
    width: PositiveInt
    heads: PositiveInt
    feed_forward: PositiveInt
    dropout: Share
    feature_dropout: Share = 0
    """Dropout on the backbone's features, which cached features have in place of augmentation."""
    norm_first: bool = True
    """Layer norms come before their sub-layers. False is the original Transformer."""
    whole_photo: bool = True
    """Add the whole photo's vector to each input of a decoder: on little data, attention finds it late."""
    image_layers: NonNegativeInt = 0
    """Self-attention layers on the image."""

    ingredients: Literal["decoder", "detector"]
    """Write the names one after another, or detect each in the photo's regions."""
    ingredient_layers: PositiveInt = 1
    detector_width: PositiveInt = 512
    detector_dropout: Share = 0.3

    instructions: Literal["writer", "transformer", "lstm"] = "transformer"
    """What writes the text: the writer, the thesis's decoder, or Show and Tell's LSTM. The values below
    concern only the last two."""
    instruction_layers: PositiveInt
    ingredient_input: Literal["none", "states", "embeddings"] = "embeddings"
    """What the text sees of the ingredients: nothing, their decoder's states, or embedded names."""
    text_sees_photo: bool = True
    """If not, the text follows from its title and list alone."""
    attention: AttentionName = "concatenated"
    title_decoder: bool = False
    title_layers: PositiveInt = 1
    tied_embeddings: bool = True
    """The output layer of a text decoder shares the weights of its embedding."""
    text_vocabulary: int = Field(ge=300)
    """The most BPE tokens. The 256 bytes and the special tokens are among them."""
    max_tokens: int = Field(ge=64)
    """Title and instructions are cut here, in training and in decoding."""
    similarity_recipes: NonNegativeInt = 4096
    """The image-text similarity for reranking is fitted on at most this many recipes. 0 fits none."""

    @model_validator(mode="after")
    def _require_parts_that_fit(self) -> Self:
        if self.width % (2 * self.heads):
            raise ValueError(f"a width of {self.width} does not give {self.heads} heads an even share each")
        if self.ingredient_input == "states" and self.ingredients != "decoder":
            raise ValueError("only the ingredient decoder has states; set ingredient_input to embeddings")
        if self.attention != "concatenated" and self.ingredient_input == "none":
            raise ValueError(f"{self.attention} attention needs a preset whose text sees the ingredients")
        if not self.text_sees_photo and self.ingredient_input != "embeddings":
            raise ValueError("a text that does not see the photo needs ingredient_input embeddings")
        if self.instructions == "lstm" and not (
            self.whole_photo and self.ingredient_input == "none" and not self.title_decoder
        ):
            raise ValueError("the LSTM sees the whole photo's vector alone, and writes the title itself")
        return self


class LossConfig(Section):
    """The weights of the losses, by default the thesis's. The detector's loss is always binary cross
    entropy."""

    ingredients: PositiveFloat = 1
    instructions: NonNegativeFloat = 1
    """At 0 no text is learnt, which makes experiments on ingredients quick."""
    cross_entropy: NonNegativeFloat = 1
    soft_iou: NonNegativeFloat = 0.001
    binary_cross_entropy: NonNegativeFloat = 0
    end_of_sequence: NonNegativeFloat = 0
    label_smoothing: Share = 0.1


class ScheduleConfig(Section):
    epochs: PositiveInt
    step_budget: PositiveInt | None = None
    """Large data gets only as many epochs as fit into this many steps, and at least one."""
    max_steps: PositiveInt | None = None
    """Stop here, even within an epoch."""
    patience: PositiveInt | None = None
    """Stop after this many epochs without a better validation loss."""
    batch_tokens: PositiveInt
    """The most text tokens in a step, padding included, over all processes."""
    batch_photos: PositiveInt = 16
    """The photos in a step that has no text, as when the writer learns that by itself."""
    pieces: PositiveInt = 1
    """Gradient accumulation: the micro-batches in each optimiser step."""
    shuffle_ingredients: bool = True

    decay: Literal["cosine", "inverse_root"] = "cosine"
    warmup: Share = 0.05
    """With cosine decay, the share of the steps over which the learning rates rise to their peaks."""
    warmup_steps: PositiveInt = 4000
    """With inverse root decay, their number."""
    instruction_rate: PositiveFloat
    """The peak learning rate of the text decoders."""
    ingredient_rate: PositiveFloat
    """That of the rest. At one rate, the ingredients are learnt by heart long before the text is any good."""
    first_beta2: Share = 0.98
    last_beta2: Share = 0.98
    beta2_steps: PositiveInt = 100_000
    """Adam's β₂ moves from its first value to its last over this many steps."""
    weight_decay: NonNegativeFloat = 0.05
    max_gradient_norm: PositiveFloat | None = 1


class PretrainingConfig(Section):
    """The training recipes without a photo, from which the writer and the dish memory learn."""

    recipes: NonNegativeInt = 0
    """The most that are used. Of more, a sample is drawn."""


class WriterConfig(Section):
    """The language model that writes the title, the lines with their amounts, and the steps."""

    layers: PositiveInt
    width: int = Field(gt=0, multiple_of=HEAD_WIDTH)
    dropout: Share = 0
    epochs: PositiveInt
    step_budget: PositiveInt | None = None
    """Large data gets only as many epochs as fit into this many steps, and at least one."""
    sized_for: PositiveInt | None = None
    """If set, layers, width and epochs suit this many training recipes, and are scaled to the real number."""
    vocabulary: int = Field(default=8192, ge=300)
    """The most BPE tokens."""
    max_tokens: int = Field(default=896, ge=64)
    """A longer recipe is left out of training, and a longer draft is cut off."""
    rows: PositiveInt
    """A step has this many rows over all processes, and each is packed with whole recipes."""
    row_tokens: PositiveInt = 1024
    micro_batches: PositiveInt = 1
    """Gradient accumulation: the rows of a step are worked off in this many parts."""
    rate: PositiveFloat = 0.02
    """Muon's peak learning rate, for the blocks."""
    embedding_rate: PositiveFloat = 0.003
    weight_decay: NonNegativeFloat = 0.1
    temperature: PositiveFloat = 0.6
    drafts: PositiveInt = 8
    """How many are sampled for a photo."""
    max_bits_per_byte: PositiveFloat | None = 0.23
    """A draft fails if the writer finds its own text less likely than this. Most such drafts of a small
    writer have a fault that no check finds."""

    def sized(self, recipes: int) -> "WriterConfig":
        """Scale the network and the epochs: ten times the recipes take half as much again in width."""
        if self.sized_for is None:
            return self
        growth = recipes / self.sized_for
        heads = max(2, round(self.width / HEAD_WIDTH * growth**0.18))
        changes = {
            "width": heads * HEAD_WIDTH,
            "layers": max(1, round(self.layers * heads * HEAD_WIDTH / self.width)),
            "epochs": max(1, round(self.epochs * growth**-0.25)),
        }
        return self.model_copy(update=changes | {"sized_for": None})


class DishConfig(Section):
    """The dish memory. It needs a backbone whose file also holds a text encoder."""

    names: NonNegativeInt = 0
    """The most dish names. 0 means no memory."""
    tokenizer: Weights | None = None
    temperature: PositiveFloat = 0.01
    """Of the softmax over a photo's cosines with the names."""
    titles: NonNegativeInt = 0
    """The most training titles from which a small network learns the ingredients behind a vector."""
    min_cosine: float = Field(default=0.07, ge=-1, le=1)
    """A training photo with a lower cosine to its title and first foods is left out."""


class SelfCriticalConfig(Section):
    """Settings of self-critical training: a last phase that rewards sampled texts for ROUGE-2 and
    coherence."""

    steps: NonNegativeInt = 0
    recipes: PositiveInt = 4
    samples: int = Field(default=4, ge=2)
    """A step samples this many texts for each of its recipes. Their mean reward is the baseline."""
    rate: PositiveFloat = 5e-5
    coherence_weight: NonNegativeFloat = 0.1


class DecodingConfig(Section):
    max_ingredients: PositiveInt = 19
    median_end: bool = True
    """The ingredient decoder stops once the list has more likely ended than not, and is always greedy."""
    no_repeat: NonNegativeInt = 4
    """No run of this many tokens is written twice, which keeps greedy text out of loops. 0 allows it."""
    length_penalty: NonNegativeFloat = 0.6
    similarity_weight: NonNegativeFloat = 1
    coherence_weight: NonNegativeFloat = 1
    """Reranking adds both, so weighted, to a candidate's mean log-probability of a token."""


class Preset(Section):
    backbone: BackboneConfig
    network: NetworkConfig
    schedule: ScheduleConfig
    loss: LossConfig = LossConfig()
    decoding: DecodingConfig = DecodingConfig()
    pretraining: PretrainingConfig = PretrainingConfig()
    writer: WriterConfig | None = None
    dishes: DishConfig = DishConfig()
    self_critical: SelfCriticalConfig = SelfCriticalConfig()

    @model_validator(mode="after")
    def _require_room_for_a_text(self) -> Self:
        if self.schedule.batch_tokens < self.network.max_tokens:
            raise ValueError("batch_tokens must hold one text of max_tokens")
        if self.writer and self.writer.row_tokens < self.writer.max_tokens + MAX_PROMPT_TOKENS:
            raise ValueError(f"a row must hold one recipe of max_tokens and a prompt of {MAX_PROMPT_TOKENS}")
        if self.network.instructions == "writer" and not self.writer:
            raise ValueError("this preset has no writer")
        return self

    @model_validator(mode="after")
    def _require_a_basis_for_dishes(self) -> Self:
        has_basis = self.dishes.tokenizer and self.backbone.weights and not self.backbone.trained
        if self.dishes.names and not (has_basis and self.network.ingredients == "detector"):
            raise ValueError(
                "the dish memory needs a frozen SigLIP 2 and the detector; set dishes.names to 0"
            )
        return self


@dataclass(frozen=True)
class Search:
    beam: int = 1
    """The writer samples this many times its usual number of drafts."""
    rerank: bool = False
    """Choose among the beam's texts by likelihood, image-text similarity and coherence. The writer always
    chooses among its drafts."""

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= MAX_BEAM:
            raise InputError(f"The beam size is {self.beam}. Choose one from 1 to {MAX_BEAM}.")
        if self.rerank and self.beam == 1:
            raise InputError("Reranking needs candidates. Choose a beam size above 1.")

    def __str__(self) -> str:
        return "greedy" if self.beam == 1 else f"beam {self.beam}{', reranked' if self.rerank else ''}"


GREEDY = Search()
