"""The presets that `train.preset` names."""

from collections.abc import Mapping
from typing import Any

from pydantic import ValidationError

from rezeptwerk.common.errors import InputError
from rezeptwerk.model.config import (
    BackboneConfig,
    DecodingConfig,
    DishConfig,
    LossConfig,
    NetworkConfig,
    Preset,
    PretrainingConfig,
    ScheduleConfig,
    Weights,
    WriterConfig,
)
from rezeptwerk.schemas.settings.training import TrainSettings

RESNET_18 = Weights(
    repository="timm/resnet18.a1_in1k",
    revision="491b427b45c94c7fb0e78b5474cc919aff584bbf",
    sha256="80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
VGG_16 = Weights(
    repository="timm/vgg16.tv_in1k",
    revision="b8d8aa2dd860af9233c8c67385a8097fd6c35d3f",
    sha256="57b026918159a6bf9faf8405c3a551903768e7138989d9c6224a14227203fad8",
)
DINOV2_SMALL = Weights(
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)
SIGLIP2 = Weights(
    repository="google/siglip2-base-patch16-224",
    revision="75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    sha256="612923381c76ec5a9bed335d1c48827e3f2e506ac31b044b63b2031fadee6a0b",
)
SIGLIP2_TOKENIZER = SIGLIP2.model_copy(
    update={
        "file": "tokenizer.json",
        "sha256": "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322",
    }
)
SIGLIP2_BACKBONE = BackboneConfig(
    architecture="vit_base_patch16_siglip_224", weights=SIGLIP2, image_size=224, grid=7, bfloat16=True
)


def vary(preset: Preset, **changes: Any) -> Preset:
    """Copy the preset with other values in some parts, as in `vary(preset, network={'heads': 2})`."""
    return Preset.model_validate(_merge(preset.model_dump(), changes))


def _merge(values: Any, changes: Any) -> Any:
    if not (isinstance(values, Mapping) and isinstance(changes, Mapping)):
        return changes
    return {**values, **{key: _merge(values.get(key), change) for key, change in changes.items()}}


def _imagenet(architecture: str, grid: int = 7) -> dict[str, Any]:
    weights = Weights(repository=f"timm/{architecture}")
    return {"architecture": architecture, "weights": weights.model_dump(), "grid": grid}


def _detector(width: int, layers: int, max_tokens: int, vocabulary: int, **values: Any) -> NetworkConfig:
    """Configure the detector beside the writer. The sizes are those of the text decoder of the variants."""
    return NetworkConfig(
        **{"heads": 4, "dropout": 0, "feature_dropout": 0.3} | values,
        ingredients="detector",
        instructions="writer",
        width=width,
        feed_forward=2 * width,
        instruction_layers=layers,
        text_vocabulary=vocabulary,
        max_tokens=max_tokens,
    )


TINY = Preset(
    backbone=BackboneConfig(architecture="resnet18", weights=RESNET_18, image_size=192, grid=3),
    network=_detector(96, 2, 192, 1024, detector_width=128),
    schedule=ScheduleConfig(
        epochs=14, step_budget=1000, batch_tokens=1000, pieces=2, instruction_rate=4e-3, ingredient_rate=2e-3
    ),
    loss=LossConfig(label_smoothing=0),
    writer=WriterConfig(
        layers=2,
        width=128,
        epochs=12,
        step_budget=600,
        weight_decay=0.3,
        vocabulary=2048,
        max_tokens=384,
        rows=2,
        row_tokens=512,
    ),
    pretraining=PretrainingConfig(recipes=5000),
)
SMALL = Preset(
    backbone=BackboneConfig(
        architecture="vit_small_patch14_dinov2", weights=DINOV2_SMALL, image_size=224, grid=8
    ),
    network=_detector(128, 2, 320, 2048),
    schedule=ScheduleConfig(
        epochs=16,
        step_budget=2400,
        patience=3,
        batch_tokens=2400,
        pieces=2,
        instruction_rate=4e-3,
        ingredient_rate=1e-3,
    ),
    loss=LossConfig(label_smoothing=0),
    writer=WriterConfig(
        layers=4, width=192, epochs=8, step_budget=1500, vocabulary=4096, rows=4, micro_batches=2
    ),
    pretraining=PretrainingConfig(recipes=25_000),
)
MEDIUM = Preset(
    backbone=SIGLIP2_BACKBONE,
    network=_detector(192, 3, 384, 4096),
    schedule=SMALL.schedule.model_copy(update={"epochs": 8, "instruction_rate": 3e-3}),
    loss=LossConfig(label_smoothing=0),
    writer=WriterConfig(layers=6, width=384, epochs=8, step_budget=2000, rows=16, micro_batches=16),
    pretraining=PretrainingConfig(recipes=60_000),
    dishes=DishConfig(names=5000, titles=50_000, tokenizer=SIGLIP2_TOKENIZER),
)
DEFAULT = Preset(
    backbone=SIGLIP2_BACKBONE,
    network=_detector(512, 6, 1024, 16384, heads=8, dropout=0.1, feature_dropout=0.2, detector_width=2048),
    schedule=ScheduleConfig(
        epochs=30,
        patience=4,
        batch_tokens=16000,
        batch_photos=128,
        instruction_rate=7e-4,
        ingredient_rate=5e-4,
    ),
    writer=WriterConfig(
        layers=8, width=512, dropout=0.1, epochs=8, sized_for=44_000, rows=32, max_bits_per_byte=None
    ),
    pretraining=PretrainingConfig(recipes=1_000_000),
    dishes=DishConfig(names=10_000, titles=300_000, tokenizer=SIGLIP2_TOKENIZER),
)

# The peak of the thesis's equation 3.6, at a width of 512 and 4,000 warm-up steps.
THESIS_RATE = (512 * 4000) ** -0.5
THESIS = Preset(
    backbone=BackboneConfig(
        architecture="vgg16.tv_in1k", weights=VGG_16, image_size=224, grid=7, trained=True
    ),
    network=NetworkConfig(
        width=512,
        heads=8,
        feed_forward=2048,
        dropout=0.2,
        norm_first=False,
        whole_photo=False,
        ingredients="decoder",
        ingredient_layers=3,
        instruction_layers=6,
        ingredient_input="states",
        tied_embeddings=False,
        text_vocabulary=16384,
        max_tokens=1280,
        similarity_recipes=0,
    ),
    schedule=ScheduleConfig(
        epochs=100,
        batch_tokens=8000,
        shuffle_ingredients=False,
        decay="inverse_root",
        instruction_rate=THESIS_RATE,
        ingredient_rate=THESIS_RATE,
        first_beta2=0.5,
        weight_decay=0,
        max_gradient_norm=None,
    ),
    decoding=DecodingConfig(median_end=False, no_repeat=0),
)

PRESETS = {
    "tiny": TINY,
    "small": SMALL,
    "medium": MEDIUM,
    "default": DEFAULT,
    "show-and-tell": vary(
        SMALL,
        network={"instructions": "lstm", "instruction_layers": 1, "width": 256, "ingredient_input": "none"},
        writer=None,
        pretraining={"recipes": 0},
    ),
    "thesis-a": vary(THESIS, network={"ingredient_input": "none"}),
    "thesis-b": THESIS,
    "thesis-c": vary(THESIS, backbone=_imagenet("vgg19.tv_in1k")),
    "thesis-d": vary(THESIS, backbone=_imagenet("resnetv2_50.a1h_in1k")),
    "thesis-e": vary(THESIS, backbone=_imagenet("inception_v3.tf_in1k", grid=5)),
    "thesis-f": vary(THESIS, network={"image_layers": 2}),
    "thesis-g": vary(THESIS, network={"ingredient_input": "embeddings"}),
}


def choose_preset(settings: TrainSettings) -> Preset:
    """Give the preset that the settings name, with their overrides applied."""
    if settings.preset not in PRESETS:
        raise InputError(f"There is no preset {settings.preset!r}. Choose one of: {', '.join(PRESETS)}.")

    def given(*names: str) -> dict[str, Any]:
        return settings.model_dump(include=set(names), exclude_none=True)

    changes: dict[str, dict[str, Any]] = {
        "backbone": {} if settings.pretrained else {"weights": None},
        "dishes": {} if settings.pretrained else {"names": 0},
        "network": given("attention", "title_decoder"),
        "schedule": given("epochs", "max_steps", "patience", "shuffle_ingredients"),
    }
    if settings.epochs:
        changes["schedule"]["step_budget"] = None
    values = _merge(_merge(PRESETS[settings.preset].model_dump(), settings.overrides), changes)
    try:
        return _with_one_text_network(Preset.model_validate(values), settings)
    except ValidationError as error:
        problem = error.errors()[0]
        place = ".".join([settings.preset, *map(str, problem["loc"])])
        cause = problem["msg"].removeprefix("Value error, ")
        if problem["type"] == "extra_forbidden":
            cause = "there is no such value; the `preset` in a run's run.json lists them"
        raise InputError(f"The settings do not fit the preset ({place}): {cause}.") from error


def _with_one_text_network(preset: Preset, settings: TrainSettings) -> Preset:
    """Keep either the writer or the thesis's decoder, which a setting that varies it asks for."""
    varies_decoder = settings.attention or settings.title_decoder or preset.self_critical.steps
    if preset.network.instructions == "writer" and (varies_decoder or not preset.loss.instructions):
        preset = vary(preset, network={"instructions": "transformer"})
    if preset.network.instructions != "writer":
        return vary(preset, writer=None)
    return (
        vary(preset, writer={"epochs": settings.epochs, "step_budget": None}) if settings.epochs else preset
    )
