import pytest
from pydantic import ValidationError

from rezeptwerk.model.config import Preset
from rezeptwerk.model.presets import PRESETS, choose_preset
from rezeptwerk.model.trainer import count_epochs, share_of_peak_rate
from rezeptwerk.schemas.settings.training import TrainSettings


@pytest.mark.parametrize(
    ("part", "field", "value"),
    [
        ("network", "heads", 5),
        ("network", "dropout", 1),
        ("schedule", "batch_tokens", 10),
        ("loss", "iou", 1),
    ],
)
def test_a_bad_preset_is_refused(part, field, value):
    fields = PRESETS["tiny"].model_dump()
    fields[part][field] = value
    with pytest.raises(ValidationError):
        Preset(**fields)


def test_the_step_budget_shortens_training_on_large_data():
    schedule = PRESETS["tiny"].schedule.model_copy(update={"epochs": 20, "step_budget": 1000})
    assert [count_epochs(schedule, steps) for steps in (10, 300, 5000)] == [20, 3, 1]


def test_epochs_that_are_set_hold_for_any_data():
    assert count_epochs(choose_preset(TrainSettings(epochs=7)).schedule, steps_per_epoch=10**6) == 7


def test_the_learning_rate_warms_up_and_decays():
    rates = [share_of_peak_rate(0.2, progress) for progress in (0, 0.1, 0.2, 0.6, 1)]
    assert rates == pytest.approx([0, 0.5, 1, 0.5, 0])
