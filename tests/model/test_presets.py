import pytest
import torch

from rezeptwerk.common.errors import InputError
from rezeptwerk.model.networks.backbone import Backbone
from rezeptwerk.model.networks.network import RecipeNetwork
from rezeptwerk.model.presets import PRESETS, choose_preset, vary
from rezeptwerk.model.training.schedules import beta2, count_epochs, share_of_peak_rate
from rezeptwerk.schemas.settings.training import TrainSettings

# The thesis's table 4.2.
THESIS_COUNTS = {
    "a": 71_025_831,
    "b": 71_025_831,
    "c": 76_335_527,
    "d": 80_616_935,
    "e": 78_865_927,
    "f": 77_330_599,
    "g": 71_709_351,
}


def count_parameters(preset):
    with torch.device("meta") as device:
        backbone = Backbone(preset.backbone, None, device)
        network = RecipeNetwork(preset.network, backbone.shape, names=1335, tokens=16_384)
    return sum(p.numel() for part in (backbone, network) for p in part.parameters() if p.requires_grad)


def test_the_parameter_counts_agree_with_the_thesis():
    counts = {letter: count_parameters(PRESETS[f"thesis-{letter}"]) for letter in THESIS_COUNTS}
    assert counts == pytest.approx(THESIS_COUNTS, rel=0.005)
    assert [counts[letter] - counts["b"] for letter in "acfg"] == [0, 5_309_696, 6_304_768, 683_520]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"overrides": {"network": {"heads": 5}}}, "does not give 5 heads an even share"),
        ({"overrides": {"network": {"dropout": 1}}}, r"small\.network\.dropout.*less than 1"),
        ({"overrides": {"schedule": {"batch_tokens": 10}}}, "batch_tokens must hold one text"),
        ({"overrides": {"loss": {"iou": 1}}}, r"small\.loss\.iou\): there is no such value"),
        ({"preset": "thesis-a", "attention": "sequential"}, "needs a preset whose text sees the ingredients"),
        ({"preset": "show-and-tell", "title_decoder": True}, "writes the title itself"),
    ],
)
def test_settings_that_do_not_fit_the_preset_are_refused(settings, message):
    with pytest.raises(InputError, match=message):
        choose_preset(TrainSettings(**settings))


@pytest.mark.parametrize(
    "variant",
    [{"attention": "sequential"}, {"title_decoder": True}, {"overrides": {"self_critical": {"steps": 1}}}],
)
def test_a_variant_of_the_text_decoder_takes_the_writers_place(variant):
    assert choose_preset(TrainSettings(preset="small")).writer
    preset = choose_preset(TrainSettings(preset="small", **variant))
    assert (preset.writer, preset.network.instructions) == (None, "transformer")


def test_the_gpu_preset_sizes_its_writer_by_the_data():
    sizes = [PRESETS["default"].writer.sized(recipes) for recipes in (44_000, 440_000)]
    assert [(each.layers, each.width, each.epochs) for each in sizes] == [(8, 512, 8), (12, 768, 4)]


def test_a_backbone_is_random_only_on_request():
    assert all(choose_preset(TrainSettings(preset=name)).backbone.weights for name in PRESETS)
    assert choose_preset(TrainSettings(pretrained=False)).backbone.weights is None


def test_the_step_budget_shortens_training_on_large_data():
    schedule = vary(PRESETS["tiny"], schedule={"epochs": 20, "step_budget": 1000}).schedule
    assert [count_epochs(schedule, steps) for steps in (10, 300, 5000)] == [20, 3, 1]


def test_epochs_that_are_set_hold_for_any_data():
    assert count_epochs(choose_preset(TrainSettings(epochs=7)).schedule, steps_per_epoch=10**6) == 7


def test_our_learning_rate_warms_up_and_decays():
    schedule = vary(PRESETS["tiny"], schedule={"warmup": 0.2}).schedule
    rates = [share_of_peak_rate(schedule, 1, progress) for progress in (0, 0.1, 0.2, 0.6, 1)]
    assert rates == pytest.approx([0, 0.5, 1, 0.5, 0])


@pytest.mark.parametrize(("step", "second_beta"), [(1, 0.5), (4000, 0.5192), (50_000, 0.74), (10**6, 0.98)])
def test_the_thesis_has_the_transformers_schedule_and_a_rising_beta(step, second_beta):
    schedule = PRESETS["thesis-b"].schedule
    rate = schedule.instruction_rate * share_of_peak_rate(schedule, step, progress=0)
    assert rate == pytest.approx(512**-0.5 * min(step**-0.5, step * 4000**-1.5))
    assert beta2(schedule, step) == pytest.approx(second_beta, abs=1e-4)
