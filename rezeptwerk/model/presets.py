"""The presets that `train.preset` names."""

from rezeptwerk.model.config import BackboneConfig, NetworkConfig, Preset, ScheduleConfig, Weights
from rezeptwerk.schemas.errors import InputError
from rezeptwerk.schemas.settings.training import TrainSettings

RESNET_18 = Weights(
    repository="timm/resnet18.a1_in1k",
    revision="491b427b45c94c7fb0e78b5474cc919aff584bbf",
    sha256="80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
DINOV2_SMALL = Weights(
    repository="facebook/dinov2-small",
    revision="ed25f3a31f01632728cabb09d1542f84ab7b0056",
    sha256="ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)

PRESETS = {
    "tiny": Preset(
        backbone=BackboneConfig(architecture="resnet18", weights=RESNET_18, image_size=192, grid=3),
        network=NetworkConfig(
            width=96,
            heads=4,
            feed_forward=192,
            ingredient_layers=1,
            instruction_layers=2,
            dropout=0,
            feature_dropout=0.3,
            text_vocabulary=1024,
            max_tokens=192,
        ),
        schedule=ScheduleConfig(
            epochs=14, step_budget=1000, batch_tokens=1000, instruction_rate=4e-3, ingredient_rate=2e-3
        ),
    ),
    "small": Preset(
        backbone=BackboneConfig(
            architecture="vit_small_patch14_dinov2", weights=DINOV2_SMALL, image_size=224, grid=4
        ),
        network=NetworkConfig(
            width=192,
            heads=4,
            feed_forward=512,
            ingredient_layers=1,
            instruction_layers=2,
            dropout=0.1,
            feature_dropout=0.4,
            text_vocabulary=3072,
            max_tokens=384,
        ),
        schedule=ScheduleConfig(
            epochs=16, step_budget=5000, batch_tokens=2000, instruction_rate=2e-3, ingredient_rate=3e-4
        ),
    ),
}


def choose_preset(settings: TrainSettings) -> Preset:
    """The preset that the settings name, with their overrides."""
    if settings.preset not in PRESETS:
        raise InputError(f"There is no preset {settings.preset!r}. Choose one of: {', '.join(PRESETS)}.")
    preset = PRESETS[settings.preset]
    if settings.epochs is None:
        return preset
    schedule = preset.schedule.model_copy(update={"epochs": settings.epochs, "step_budget": None})
    return preset.model_copy(update={"schedule": schedule})
