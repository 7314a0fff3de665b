"""A build: from a snapshot of the raw store, through the stages, to a version."""

import platform
from dataclasses import dataclass, replace
from importlib.metadata import version as installed_version
from pathlib import Path
from typing import Any

from rezeptwerk.app import spacy_model
from rezeptwerk.app.fingerprints import code_checksum, library_versions, word_lists_checksum
from rezeptwerk.app.gate import pass_gate
from rezeptwerk.app.overrides import OverridesFile
from rezeptwerk.app.resources import Resources
from rezeptwerk.app.runner import Runner
from rezeptwerk.app.stages import STAGES
from rezeptwerk.app.workers import open_workers
from rezeptwerk.schemas.errors import InputError
from rezeptwerk.schemas.files import file_sha256, json_sha256
from rezeptwerk.schemas.intermediate import REVISIONS, SHARDS
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.schemas.settings.running import BuildSettings
from rezeptwerk.schemas.tables import CARRY, VERSION_TABLES
from rezeptwerk.warehouse import assembly
from rezeptwerk.warehouse.cache import StoredFile
from rezeptwerk.warehouse.carry import pin_carry
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw import Part, RawStore
from rezeptwerk.warehouse.versions import Version, VersionStore


def build_version(
    home: Home, settings: Settings, *, snapshot: int | None = None, fresh: bool = False, publish: bool = True
) -> Version:
    """Run whatever the cache lacks, store the version, and take it through the gate. Raises `Blocked`."""
    with home.using("versions"):
        build = Build.prepare(home, settings, snapshot, fresh=fresh)
        version = build.complete()
        pass_gate(home, version, build.parts, settings.checks, fresh=fresh)
        if publish:
            VersionStore(home).publish(version)
    return version


@dataclass(frozen=True)
class Build:
    parts: list[Part]
    resources: Resources
    running: BuildSettings
    carry: Path | None = None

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
        resources = Resources(home, settings.data, overrides, settings.models.spacy)
        build = cls(parts, resources, settings.build)
        if fresh or not settings.split.carry:
            return build
        # With nothing new, the carry that the latest version left would lead to it again, but slowly.
        latest = VersionStore(home).latest().get(settings.profile)
        if latest and all(latest.manifest[key] == value for key, value in build.provenance().items()):
            return replace(build, carry=_carry_of(latest))
        return replace(build, carry=pin_carry(home, settings.profile))

    @classmethod
    def repeating(cls, home: Home, version: Version, settings: Settings) -> "Build":
        """The build that made a version: its raw files, settings, overrides and carry."""
        parts = RawStore(home).parts_of(version.manifest)
        resources = Resources(
            home, version.settings, OverridesFile.read(version.overrides_file), settings.models.spacy
        )
        return cls(parts, resources, settings.build, _carry_of(version))

    def run_stages(self, until: str | None = None) -> Runner:
        for part in self.parts:
            part.verify()
        inputs = {
            REVISIONS.name: [StoredFile(part.path, part.sha256) for part in self.parts],
            CARRY.name: [StoredFile(self.carry, file_sha256(self.carry))] if self.carry else [],
        }
        with open_workers(self.running) as workers:
            runner = Runner(inputs, self.resources, workers)
            for stage in STAGES:
                runner.run(stage)
                if stage.name == until:
                    break
        return runner

    def complete(self) -> Version:
        """Run all stages and store the version."""
        runner, home = self.run_stages(), self.resources.home
        files = {
            table: [file.path for file in runner.files[table.name]]
            for table in (*VERSION_TABLES, SHARDS, CARRY)
        }
        provenance = self.provenance()
        choices = {key: provenance[key] for key in ("settings", "overrides")}
        checksums = [[file.sha256 for file in runner.files[table.name]] for table in VERSION_TABLES]
        key = json_sha256([checksums, choices, code_checksum(assembly.__name__)])[:32]
        cache = runner.cache
        named = cache.get("id", key) or cache.put(
            "id", key, {}, {"id": assembly.content_id(home, files, choices)}
        )
        overrides = self.resources.overrides.text
        version = assembly.assemble(
            home, named.facts["id"], files, overrides, {**provenance, "stages": runner.facts}
        )
        cache.remember(version.id)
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
                "code": {stage.name: code_checksum(stage.module) for stage in STAGES},
            },
            "models": {
                "spacy": spacy_model.model_name(self.resources.spacy_folder),
                "lexicon": word_lists_checksum() if self.resources.settings.parse.lexicon else None,
            },
        }


def _carry_of(version: Version) -> Path | None:
    return version.carry_file if version.carry_file.exists() else None
