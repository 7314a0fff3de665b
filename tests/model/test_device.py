"""No GPU is needed: PyTorch's answers and the system's files are those of a machine with each fault."""

import logging
import warnings

import pytest
import torch

from rezeptwerk.common.errors import InputError
from rezeptwerk.model import device
from rezeptwerk.model.device import choose_device
from rezeptwerk.model.training.distributed import join_process_group
from rezeptwerk.schemas.settings.training import TrainSettings

OLD_DRIVER = (
    "CUDA initialization: The NVIDIA driver on your system is too old (found version 12020). "
    "Please update your GPU driver by downloading and installing a new version."
)
CARD = {
    "sys/bus/pci/devices/0000:01:00.0/vendor": "0x10de\n",
    "sys/bus/pci/devices/0000:01:00.0/class": "0x030200\n",
}
FAULTS = {
    r"too old \(found version 12020\)": {"warning": OLD_DRIVER},
    "Tesla has compute capability 7.0": {"capability": (7, 0)},
    "no working driver": {"files": CARD},
    "passed to this container": {"files": {"dev/nvidia0": ""}},
    "built without CUDA": {"files": CARD, "cuda": None},
}


@pytest.fixture
def machine(monkeypatch, tmp_path):
    def set_up(*, warning=None, capability=None, files=(), cuda="13.0"):
        warnings_left = [warning] if warning else []

        def is_available():
            if warnings_left:
                warnings.warn(warnings_left.pop(), stacklevel=1)
            return capability is not None

        for name in files:
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(files[name])
        monkeypatch.setattr(torch.version, "cuda", cuda)
        monkeypatch.setattr(torch.cuda, "is_available", is_available)
        monkeypatch.setattr(torch.cuda, "get_device_capability", lambda: capability)

    monkeypatch.setattr(device, "SYSTEM", tmp_path)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda: "Tesla")
    monkeypatch.setattr(torch.cuda, "get_arch_list", lambda: ["sm_75", "sm_90a", "sm_120", "compute_120"])
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(logging.getLogger("rezeptwerk"), "propagate", True)
    device._cuda_problem.cache_clear()
    yield set_up
    device._cuda_problem.cache_clear()


def training_device(**settings):
    with join_process_group(TrainSettings(**settings)) as group:
        return group.device.type


@pytest.mark.parametrize("cause", FAULTS)
def test_an_unusable_gpu_is_never_passed_over_in_silence(machine, caplog, cause):
    machine(**FAULTS[cause])
    assert training_device(preset="default", device="cpu") == "cpu"
    assert caplog.messages == []
    with pytest.raises(InputError, match=f"{cause}.*driver 580.*train.device=cpu"):
        training_device(preset="default")
    with pytest.raises(InputError, match=cause):
        choose_device("cuda")
    assert training_device(preset="tiny") == choose_device("auto").type == "cpu"
    assert ["cannot use it" in message for message in caplog.messages] == [True, True]


@pytest.mark.parametrize("capability", [(7, 5), (8, 9), (13, 0)])
def test_a_sound_gpu_is_taken(machine, capability):
    machine(capability=capability, files=CARD)
    assert training_device(preset="default") == "cuda"


@pytest.mark.parametrize("other", [("0x10de", "0x8086"), ("0x0302", "0x0200")])
def test_a_machine_without_a_gpu_uses_its_cpu_without_a_word(machine, caplog, other):
    machine(files={name: text.replace(*other) for name, text in CARD.items()})
    assert training_device(preset="default") == "cpu"
    assert caplog.messages == []


def test_hiding_the_gpus_chooses_the_cpu(machine, caplog, monkeypatch):
    machine(files=CARD)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert training_device(preset="default") == "cpu"
    assert caplog.messages == []
