"""A build: take a snapshot of the raw data, run the stages, write the version, check it and publish it."""

import json
import logging
import platform
import time
from dataclasses import dataclass, replace
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any

from rezeptwerk.cleaning.dataset.outputs import join_outputs
from rezeptwerk.cleaning.ingredients.overrides_file import OverridesFile
from rezeptwerk.cleaning.nutrition.bls import BlsFile
from rezeptwerk.cleaning.stages import STAGE_MODULES, load_stages
from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import file_sha256, json_sha256
from rezeptwerk.pipeline.building import publishing, spacy_model
from rezeptwerk.pipeline.building.fingerprints import code_checksum, library_versions, word_lists_checksum
from rezeptwerk.pipeline.building.gate import pass_gate
from rezeptwerk.pipeline.building.resources import Resources
from rezeptwerk.pipeline.building.runner import Job, Runner, computed
from rezeptwerk.pipeline.building.workers import open_workers
from rezeptwerk.schemas.settings.data import DataSettings
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.schemas.settings.running import BuildSettings
from rezeptwerk.schemas.split_tables import SIGNATURES, SPLIT_REGISTRY
from rezeptwerk.schemas.stage import REVISIONS, check_order
from rezeptwerk.schemas.tables import VERSION_TABLES
from rezeptwerk.shards.tables import LABELS, SHARDS
from rezeptwerk.warehouse.cache.prepared_photos import PreparedPhotos
from rezeptwerk.warehouse.cache.stages import StoredFile
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.query.rules import validate_rules
from rezeptwerk.warehouse.raw.store import Part, RawStore
from rezeptwerk.warehouse.storage.database import limit_memory
from rezeptwerk.warehouse.versions import assembly
from rezeptwerk.warehouse.versions.store import Version, VersionStore

# A cache entry of this name has no table. It notes the id of the version that some inputs gave.
ID_ENTRY = "id"

log = logging.getLogger(__name__)


def build_version(
    home: Home, settings: Settings, *, snapshot: int | None = None, fresh: bool = False, publish: bool = True
) -> Version:
    """Build, check and publish a version. If a check blocks it, raise `Blocked`."""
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
    """The inputs of a build, fixed at its start."""

    parts: list[Part]
    resources: Resources
    running: BuildSettings
    registry: Path | None = None
    """The split registry, which holds the splits and label ids of earlier versions."""
    is_rebuild: bool = False
    """Whether to write the version even if the cache knows that it exists."""

    @classmethod
    def prepare(
        cls, home: Home, settings: Settings, snapshot: int | None = None, *, fresh: bool = False
    ) -> "Build":
        """Take a snapshot of the raw files, the overrides and the split registry."""
        parts = RawStore(home).parts(snapshot)
        if not parts:
            raise InputError(
                f"{home.root} holds no recipes. Land some with `rezeptwerk import FILE` or "
                "`rezeptwerk crawl PORTAL`, or try `rezeptwerk demo`."
            )
        validate_rules(settings.rules)
        overrides = OverridesFile.read(home.overrides_file) if settings.parse.lexicon else OverridesFile()
        resources = _resources(home, settings.data.to_stored(), overrides, settings)
        build = cls(parts, resources, settings.build)
        if fresh or not settings.split.carry:
            return build
        # With nothing new, the registry that the latest version left would lead to it again, but slowly.
        publishing.update_registry(home, settings.profile)
        store = VersionStore(home)
        latest = (
            None if store.pointer(settings.profile).get("is_ahead") else store.latest().get(settings.profile)
        )
        manifest = latest.manifest if latest and latest.manifest_file.exists() else {}
        # As text, since the order of the overrides counts.
        if latest and all(
            json.dumps(manifest.get(key)) == json.dumps(value) for key, value in build.provenance().items()
        ):
            return replace(build, registry=_registry_of(latest))
        return replace(build, registry=publishing.current_registry(home, settings.profile))

    @classmethod
    def repeating(cls, home: Home, version: Version, settings: Settings) -> "Build":
        """Return the build that made a version, with its raw files, settings, overrides and registry."""
        if (used := version.settings.nutrition.bls) and used != settings.nutrition.bls_checksum():
            given = settings.nutrition.bls_path
            raise InputError(
                f"Version {version.id} was built with a copy of BLS ({used}), which a version does not hold"
                f"{f', and {given} is another file' if given else ''}. "
                "Name that copy with `--set nutrition.bls=FILE`."
            )
        parts = RawStore(home).parts_of(version.manifest)
        resources = _resources(home, version.settings, OverridesFile.read(version.overrides_file), settings)
        return cls(parts, resources, settings.build, _registry_of(version), is_rebuild=True)

    def run_stages(self, until: str | None = None) -> Runner:
        """Run the stages through the cache, all of them or up to the one named."""
        stages = load_stages()
        check_order(stages)
        limit_memory(self.running.memory_gb)
        for part in self.parts:
            part.verify()
        inputs = {
            REVISIONS.name: [StoredFile(part.path, part.sha256, part.sha256) for part in self.parts],
            SPLIT_REGISTRY.name: [StoredFile(self.registry, file_sha256(self.registry))]
            if self.registry
            else [],
        }
        with open_workers(self.running) as workers:
            runner = Runner(inputs, self.resources, workers)
            end = list(STAGE_MODULES).index(until) + 1 if until else None
            runner.run(stages[:end], overlap=self.running.workers != 1)
        return runner

    def complete(self, runner: Runner | None = None) -> Version:
        """Write the version from the stages' results, unless the same results have given one before."""
        runner = runner or self.run_stages()
        PreparedPhotos(self.resources.home).clear()
        version = self._find_version(runner) or self._write_version(runner)
        runner.cache.remember(version.id)
        return version

    def _find_version(self, runner: Runner) -> Version | None:
        entry = runner.cache.get(ID_ENTRY, self._version_key(runner))
        if not entry or self.is_rebuild:
            return None
        version = Version(VersionStore(self.resources.home).folder / entry.facts["id"])
        return version if version.path.exists() and not (version.is_withdrawn or version.is_pulled) else None

    def _write_version(self, runner: Runner) -> Version:
        home = self.resources.home
        # Shards lie outside the cache and are slow to hash, so they are checked only here.
        if assembly.discard_damaged_shards(home, runner.files[SHARDS.name]):
            runner = self.run_stages()
        started, provenance = time.monotonic(), {**self.provenance(), "stages": runner.facts}
        files = {
            table: [file.path for file in runner.files[table.name]]
            for table in (*VERSION_TABLES, LABELS, SHARDS, SPLIT_REGISTRY)
        }
        with computed(self._join(runner)) as (joined, _):
            version = assembly.assemble(home, joined, files, self.resources.overrides.text, provenance)
        runner.cache.put(ID_ENTRY, self._version_key(runner), {}, {"id": version.id})
        log.info("%-10s %6.1f s  %s", "version", time.monotonic() - started, version.path)
        return version

    def _join(self, runner: Runner) -> Job:
        return Job(join_outputs.name, join_outputs, runner.inputs_of(join_outputs), self.resources)

    def _version_key(self, runner: Runner) -> str:
        """Return a checksum of all that the version's id depends on."""
        tables = [[file.sha256 for file in runner.files[table.name]] for table in VERSION_TABLES]
        choices = [self.resources.settings.model_dump(mode="json"), self.resources.overrides.content]
        return json_sha256([self._join(runner).key, tables, choices, code_checksum(assembly.__name__)])[:32]

    def provenance(self) -> dict[str, Any]:
        """Return all that the version depends on except the split registry, for its manifest."""
        modules = {**STAGE_MODULES, "outputs": join_outputs.function.__module__}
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
                "libraries": library_versions(*(name for stage in load_stages() for name in stage.libraries)),
                "code": {name: code_checksum(module) for name, module in modules.items()},
            },
            "models": {
                "spacy": spacy_model.model_name(self.resources.spacy_folder),
                "lexicon": word_lists_checksum() if self.resources.settings.parse.lexicon else None,
            },
        }


def _resources(home: Home, data: DataSettings, overrides: OverridesFile, machine: Settings) -> Resources:
    models = machine.models
    path, checksum = machine.nutrition.bls_path, data.nutrition.bls
    bls = BlsFile(path, checksum) if path and checksum else None
    return Resources(home, data, overrides, models.spacy, models.backbones, machine.train.device, bls)


def _registry_of(version: Version) -> Path | None:
    return version.registry_file if version.registry_file.exists() else None
