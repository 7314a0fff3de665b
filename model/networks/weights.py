"""Finds pretrained weights: in the user's folder, else in the Hugging Face cache, else on the Hub."""

import logging
from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache

from rezeptwerk.common.errors import InputError, RezeptwerkError
from rezeptwerk.common.files import file_sha256
from rezeptwerk.model.config import Weights

log = logging.getLogger(__name__)


def fetch_weights(weights: Weights, folder: Path | None) -> Path:
    """Give the weights' file, checked against its pinned checksum. `folder` is the setting
    `models.backbones`.
    """
    path = _from_hub(weights) if folder is None else _from_folder(weights, folder.expanduser())
    if weights.sha256 and file_sha256(path) != weights.sha256:
        raise RezeptwerkError(
            f"{path.resolve()} does not have the SHA-256 {weights.sha256}. Delete it and fetch it again, "
            f"or set models.backbones to a folder with a sound {weights.repository}/{weights.file}."
        )
    return path


def _from_folder(weights: Weights, folder: Path) -> Path:
    path = folder / weights.repository / weights.file
    if not path.is_file():
        raise InputError(
            f"models.backbones: {path} is missing. On a host with a network, run `hf download "
            f"{weights.repository} {weights.file} --revision {weights.revision} --local-dir .` "
            "and copy it there."
        )
    return path


def _from_hub(weights: Weights) -> Path:
    cached = try_to_load_from_cache(weights.repository, weights.file, revision=weights.revision)
    if isinstance(cached, str):
        return Path(cached)
    log.info("Downloading %s of %s, once", weights.file, weights.repository)
    # The client logs two lines for each of its retries, which would bury the error below.
    hub_log = logging.getLogger("huggingface_hub")
    level = hub_log.level
    hub_log.setLevel(logging.ERROR)
    try:
        return Path(hf_hub_download(weights.repository, weights.file, revision=weights.revision))
    except Exception as error:  # The Hub's client and its two transports share no error class.
        cause = str(error.__cause__ or error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise RezeptwerkError(
            f"Cannot download {weights.repository} ({cause}). Try again, or set models.backbones "
            f"to a folder that holds {weights.repository}/{weights.file}."
        ) from error
    finally:
        hub_log.setLevel(level)
