"""What the runner hands to a step beside its tables, and how each of these enters the cache key."""

import json
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any, assert_never

from rezeptwerk.cleaning.ingredients.lexicon.catalog import load_lexicon
from rezeptwerk.cleaning.ingredients.overrides_file import OverridesFile
from rezeptwerk.cleaning.nutrition.bls import BlsFile
from rezeptwerk.pipeline.building import spacy_model
from rezeptwerk.pipeline.building.fingerprints import code_checksum, library_versions, word_lists_checksum
from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.schemas.settings.training import DeviceName
from rezeptwerk.schemas.stage import Resource, Step
from rezeptwerk.warehouse.cache.prepared_photos import PreparedPhotos
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.rules import run_reject_rules

CONTENT_MODULE = "rezeptwerk.model.inference.photo_content"

_load_lexicon = cache(OverridesFile.lexicon)


@cache
def _load_photo_reader(backbones: Path | None, features: Path, device: DeviceName) -> Any:
    from rezeptwerk.model.device import choose_device
    from rezeptwerk.model.inference.photo_content import PhotoReader

    return PhotoReader.load(backbones, features, choose_device(device))


@dataclass(frozen=True)
class Resources:
    """The settings and resources of a build. It is small enough to send to a worker, which loads them."""

    home: Home
    settings: DataSettings
    overrides: OverridesFile
    spacy_folder: Path | None
    backbones: Path | None = None
    device: DeviceName = "auto"
    bls: BlsFile | None = None

    def arguments(self, step: Step) -> dict[str, Any]:
        """Return the step's settings and resources, by the names of its parameters."""
        sections = {name: getattr(self.settings, section) for name, section in step.settings.items()}
        return sections | {need.value: self._load(need) for need in step.resources}

    def fingerprint(self, step: Step) -> dict[str, Any]:
        """Return a JSON value that changes whenever the step's `arguments` do."""
        sections = self.settings.model_dump(mode="json", include={*step.settings.values()})
        return sections | {need.value: self._fingerprint(need) for need in step.resources}

    def _load(self, need: Resource) -> Any:
        match need:
            case Resource.LEXICON:
                return _load_lexicon(self.overrides) if self.settings.parse.lexicon else None
            case Resource.SHIPPED_LEXICON:
                return load_lexicon() if self.settings.parse.lexicon else None
            case Resource.BLS:
                return self.bls
            case Resource.TAGGER:
                spacy_model.import_without_torch()
                return spacy_model.load_tagger(self.spacy_folder)
            case Resource.READ_PHOTO:
                return self.home.photos.read
            case Resource.READ_CONTENT:
                return _load_photo_reader(self.backbones, self.home.features, self.device)
            case Resource.KEEP_PREPARED:
                return PreparedPhotos(self.home).keep
            case Resource.TAKE_PREPARED:
                return PreparedPhotos(self.home).take
            case Resource.STORE_SHARD:
                return self.home.shards.put
            case Resource.RUN_REJECT_RULES:
                return partial(run_reject_rules, self.home.scratch)
        assert_never(need)

    def _fingerprint(self, need: Resource) -> Any:
        match need:
            case Resource.LEXICON:
                return [
                    word_lists_checksum(),
                    # As text, since the order of the entries counts.
                    json.dumps(self.overrides.content) if self.settings.parse.lexicon else None,
                ]
            case Resource.SHIPPED_LEXICON:
                return self.settings.parse.lexicon and word_lists_checksum()
            case Resource.BLS:
                return self.bls and self.bls.checksum
            case Resource.TAGGER:
                return spacy_model.model_name(self.spacy_folder)
            case Resource.READ_CONTENT:
                return [code_checksum(CONTENT_MODULE), library_versions("torch", "timm")]
            case Resource.RUN_REJECT_RULES:
                return code_checksum(run_reject_rules.__module__)
            case Resource.READ_PHOTO | Resource.KEEP_PREPARED | Resource.TAKE_PREPARED | Resource.STORE_SHARD:
                # Photos and shards are stored by content, so the tables already tell them apart.
                return None
        assert_never(need)

    def fetch(self, needs: tuple[Resource, ...]) -> None:
        """Download the models once, before several workers would each try."""
        if Resource.TAGGER in needs:
            spacy_model.model_folder(self.spacy_folder)
        if Resource.READ_CONTENT in needs:
            from rezeptwerk.model.networks.weights import fetch_weights
            from rezeptwerk.model.presets import SIGLIP2, SIGLIP2_TOKENIZER

            for weights in (SIGLIP2, SIGLIP2_TOKENIZER):
                fetch_weights(weights, self.backbones)
