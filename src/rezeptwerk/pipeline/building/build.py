"""A build: from a snapshot of the raw store, through the stages, to a version."""

import json
import platform
from dataclasses import dataclass, replace
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any

from rezeptwerk.cleaning.ingredients.overrides_file import OverridesFile
from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import file_sha256
from rezeptwerk.pipeline.building import publishing, spacy_model
from rezeptwerk.pipeline.building.fingerprints import code_checksum, library_versions, word_lists_checksum
from rezeptwerk.pipeline.building.gate import pass_gate
from rezeptwerk.pipeline.building.resources import Resources
from rezeptwerk.pipeline.building.runner import Runner
from rezeptwerk.pipeline.building.storing import store_version, stored_version
from rezeptwerk.pipeline.building.workers import open_workers
from rezeptwerk.schemas.intermediate import REVISIONS, SHARDS, SIGNATURES
from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.schemas.settings.running import BuildSettings
from rezeptwerk.schemas.stages import OUTPUTS, STAGES
from rezeptwerk.schemas.tables import CARRY
from rezeptwerk.warehouse.cache.prepared_photos import PreparedPhotos
from rezeptwerk.warehouse.cache.stages import StoredFile
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw.store import Part, RawStore
from rezeptwerk.warehouse.storage.database import limit_memory
from rezeptwerk.warehouse.versions import assembly
from rezeptwerk.warehouse.versions.store import Version, VersionStore


def build_version(
    home: Home, settings: Settings, *, snapshot: int | None = None, fresh: bool = False, publish: bool = True
) -> Version:
    """Run whatever the cache lacks, store the version, and take it through the gate. Raises `Blocked`."""
    with home.build_lock(settings.profile):
        build = Build.prepare(home, settings, snapshot, fresh=fresh)
        runner = build.run_stages()
        version = build.complete(runner)
        pass_gate(home, version, build.parts, settings.checks, fresh=fresh)
        if publish:
            publishing.publish(
                home, version, fresh=fresh, signatures=[file.path for file in runner.files[SIGNATURES.name]]
            )
    return version


@dataclass(frozen=True)
class Build:
    parts: list[Part]
    resources: Resources
    running: BuildSettings
    carry: Path | None = None
    may_reuse: bool = True
    """Whether steps get their last output. If not, they compute all in full."""

    @classmethod
    def prepare(
        cls, home: Home, settings: Settings, snapshot: int | None = None, *, fresh: bool = False
    ) -> "Build":
        parts = RawStore(home).parts(snapshot)
        if not parts:
            raise InputError(
                f"{home.root} holds no recipes. Land some with `rezeptwerk import FILE` or "
                "`rezeptwerk crawl PORTAL`, or try `rezeptwerk demo`."
            )
        overrides = OverridesFile.read(home.overrides_file) if settings.parse.lexicon else OverridesFile()
        resources = _resources(home, settings.data, overrides, settings)
        build = cls(parts, resources, settings.build)
        if fresh or not settings.split.carry:
            return build
        # With nothing new, the carry that the latest version left would lead to it again, but slowly.
        publishing.update_carry(home, settings.profile)
        store = VersionStore(home)
        latest = (
            None if store.pointer(settings.profile).get("is_ahead") else store.latest().get(settings.profile)
        )
        manifest = latest.manifest if latest and latest.manifest_file.exists() else {}
        # As text, since the order of the overrides counts.
        if latest and all(
            json.dumps(manifest.get(key)) == json.dumps(value) for key, value in build.provenance().items()
        ):
            return replace(build, carry=_carry_of(latest))
        return replace(build, carry=publishing.current_carry(home, settings.profile))

    @classmethod
    def repeating(cls, home: Home, version: Version, settings: Settings) -> "Build":
        """The build that made a version: its raw files, settings, overrides and carry."""
        parts = RawStore(home).parts_of(version.manifest)
        resources = _resources(home, version.settings, OverridesFile.read(version.overrides_file), settings)
        return cls(parts, resources, settings.build, _carry_of(version), may_reuse=False)

    def run_stages(self, until: str | None = None) -> Runner:
        limit_memory(self.running.memory_gb)
        for part in self.parts:
            part.verify()
        inputs = {
            REVISIONS.name: [StoredFile(part.path, part.sha256) for part in self.parts],
            CARRY.name: [StoredFile(self.carry, file_sha256(self.carry))] if self.carry else [],
        }
        with open_workers(self.running) as workers:
            runner = Runner(inputs, self.resources, workers, may_reuse=self.may_reuse)
            end = [stage.name for stage in STAGES].index(until) + 1 if until else None
            runner.run(STAGES[:end], overlap=self.running.workers != 1)
        return runner

    def complete(self, runner: Runner | None = None) -> Version:
        """Store the version, from a runner that has run all stages."""
        runner = runner or self.run_stages()
        PreparedPhotos(self.resources.home).clear()
        home, provenance = self.resources.home, {**self.provenance(), "stages": runner.facts}
        if not (version := stored_version(runner, provenance)):
            if assembly.discard_damaged_shards(home, runner.files[SHARDS.name]):
                runner = self.run_stages()
            version = store_version(runner, provenance)
        runner.cache.remember(version.id)
        return version

    def provenance(self) -> dict[str, Any]:
        """All that the version depends on, but for the carry."""
        return {
            "settings": self.resources.settings.model_dump(mode="json"),
            "overrides": self.resources.overrides.content,
            "inputs": {
                "snapshot": max((part.number for part in self.parts), default=0),
                "parts": [{"part": p.number, "batch": p.batch, "sha256": p.sha256} for p in self.parts],
            },
            "software": {
                "rezeptwerk": installed_version("rezeptwerk"),
                "python": platform.python_version(),
                "machine": platform.machine(),
                "libraries": library_versions(*(name for stage in STAGES for name in stage.libraries)),
                "code": {stage.name: code_checksum(stage.module) for stage in (*STAGES, OUTPUTS)},
            },
            "models": {
                "spacy": spacy_model.model_name(self.resources.spacy_folder),
                "lexicon": word_lists_checksum() if self.resources.settings.parse.lexicon else None,
            },
        }


def _resources(home: Home, data: DataSettings, overrides: OverridesFile, machine: Settings) -> Resources:
    models = machine.models
    return Resources(home, data, overrides, models.spacy, models.backbones, machine.train.device)


def _carry_of(version: Version) -> Path | None:
    return version.carry_file if version.carry_file.exists() else None
