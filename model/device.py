"""Chooses the device that the model runs on, and the precision."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import torch

from rezeptwerk.common.errors import InputError
from rezeptwerk.schemas.settings.training import DeviceName

# What the pinned PyTorch, built for CUDA 13.0, asks for.
GPU_NEEDS = (
    "It needs NVIDIA's driver 580 or later, compute capability 7.5 or more, "
    "and in a container NVIDIA's container toolkit."
)
SYSTEM = Path("/")
NVIDIA_VENDOR, DISPLAY_CONTROLLER_CLASS = "0x10de", "0x03"

log = logging.getLogger(__name__)


def choose_device(name: DeviceName, *, is_long_work: bool = False) -> torch.device:
    """Choose the CPU or a GPU.

    If the machine has a GPU that cannot be used, `auto` warns, or refuses work that would take days.
    """
    if name == "cpu":
        return torch.device("cpu")
    cause, is_seen = _cuda_problem()
    if cause is None:
        return torch.device("cuda")
    if name == "cuda":
        raise InputError(
            f"train.device is cuda, but PyTorch can use no GPU: {cause}. {GPU_NEEDS} "
            "Mend that, or set train.device to cpu."
        )
    is_hidden_on_purpose = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if not is_hidden_on_purpose and (is_seen or _has_nvidia_gpu()):
        problem = f"This machine has an NVIDIA GPU, but PyTorch cannot use it: {cause}. {GPU_NEEDS}"
        if is_long_work:
            raise InputError(f"{problem} Mend that, or choose the CPU with train.device=cpu.")
        log.warning("%s Going on with the CPU; train.device=cpu chooses it without this warning.", problem)
    return torch.device("cpu")


@cache
def _cuda_problem() -> tuple[str | None, bool]:
    """Say why CUDA cannot be used, if so, and whether PyTorch has found a GPU or its driver."""
    # A driver that is too old is only a warning to PyTorch, and only the first time.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if not torch.cuda.is_available():
            if caught:
                return " ".join(str(caught[0].message).split()).partition(". ")[0], True
            if torch.version.cuda is None:
                return "this PyTorch is built without CUDA", False
            return "it finds no working driver, or no GPU is passed to this container", False
        major, minor = torch.cuda.get_device_capability()
    # An old GPU counts as available, and fails in the first kernel. ROCm names its targets differently.
    built_for = [int(a[3:].rstrip("af")) for a in torch.cuda.get_arch_list() if a.startswith("sm_")]
    if 10 * major + minor < min(built_for, default=0):
        return f"{torch.cuda.get_device_name()} has compute capability {major}.{minor}", True
    return None, True


def _has_nvidia_gpu() -> bool:
    """Look for a GPU on the PCI bus, which needs no driver. A sandbox may have only the device file."""
    return any(SYSTEM.glob("dev/nvidia[0-9]*")) or any(
        vendor.read_text().strip() == NVIDIA_VENDOR
        and vendor.with_name("class").read_text().startswith(DISPLAY_CONTROLLER_CLASS)
        for vendor in SYSTEM.glob("sys/bus/pci/devices/*/vendor")
    )


def autocast(device: torch.device) -> torch.autocast:
    """Compute in bf16 on a GPU that has it, and otherwise in fp32."""
    # cuDNN's attention builds a kernel for each new shape, and nearly every batch and token has one.
    torch.backends.cuda.enable_cudnn_sdp(False)
    enabled = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.autocast(device.type, dtype=torch.bfloat16, enabled=enabled)


def native_dtype(device: torch.device) -> torch.dtype:
    """Give bf16 where the hardware has it. Elsewhere it is emulated, and slower than fp32."""
    if device.type == "cuda":
        is_native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        is_native = torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if is_native else torch.float32


@contextmanager
def one_thread(*, when: bool) -> Iterator[None]:
    """Compute on one core, for operations so small that waking a second thread takes longer than they do."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1 if when else threads)
    try:
        yield
    finally:
        torch.set_num_threads(threads)


def default_workers(device: torch.device) -> int:
    """Choose how many processes read photos. On a CPU they would only take cores from the network."""
    return 4 if device.type == "cuda" else 0
