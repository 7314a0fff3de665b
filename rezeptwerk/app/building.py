"""A build: from a snapshot of the raw store, through the stages, to a version."""

import platform
from contextlib import closing
from dataclasses import dataclass
from importlib.metadata import version as installed_version
from typing import Any

from rezeptwerk.app import spacy_model
from rezeptwerk.app.fingerprints import code_checksum, library_versions, word_lists_checksum
from rezeptwerk.app.overrides import OverridesFile
from rezeptwerk.app.resources import Resources
from rezeptwerk.app.runner import Runner
from rezeptwerk.app.stages import STAGES
from rezeptwerk.app.workers import Workers, available_cores
from rezeptwerk.schemas.errors import GateError, InputError
from rezeptwerk.schemas.files import json_sha256
from rezeptwerk.schemas.intermediate import SHARDS
from rezeptwerk.schemas.settings.root import Settings
from rezeptwerk.schemas.tables import REJECTS, VERSION_TABLES
from rezeptwerk.warehouse import assembly
from rezeptwerk.warehouse.cache import StageCache, StoredFile
from rezeptwerk.warehouse.home import Home
from rezeptwerk.warehouse.raw import Part, RawStore
from rezeptwerk.warehouse.versions import Version, VersionStore


def build_version(
    home: Home, settings: Settings, *, snapshot: int | None = None, publish: bool = True
) -> Version:
    """Run whatever the cache lacks, and store the version. One that keeps nothing is never published."""
    build = Build.prepare(home, settings, snapshot)
    version = build.store(build.run_stages())
    if not version.manifest["counts"]["recipes"]:
        reasons = version.read(REJECTS)["reason"].value_counts().to_pylist()
        listed = ", ".join(f"{reason['values']} {reason['counts']:,}" for reason in reasons)
        raise GateError(
            f"Version {version.id} keeps no recipe ({listed}), so it is not published. "
            f"See why with `rezeptwerk sql --version {version.id} 'FROM rejects'`."
        )
    if publish:
        VersionStore(home).publish(version)
    return version


@dataclass(frozen=True)
class Build:
    parts: list[Part]
    resources: Resources
    workers: int

    @classmethod
    def prepare(cls, home: Home, settings: Settings, snapshot: int | None = None) -> "Build":
        parts = RawStore(home).parts(snapshot)
        if not parts:
            raise InputError(
                f"{home.root} holds no recipes. Land some with `rezeptwerk import FILE` or "
                "`rezeptwerk crawl PORTAL`, or try `rezeptwerk demo`."
            )
        for part in parts:
            part.verify()
        overrides = OverridesFile.read(home.overrides_file) if settings.parse.lexicon else OverridesFile()
        resources = Resources(home, settings.data, overrides, settings.models.spacy)
        return cls(parts, resources, settings.build.workers or available_cores())

    def run_stages(self, until: str | None = None) -> Runner:
        with closing(Workers(self.workers)) as workers:
            runner = Runner(
                [StoredFile(part.path, part.sha256) for part in self.parts], self.resources, workers
            )
            for stage in STAGES:
                runner.run(stage)
                if stage.name == until:
                    break
        return runner

    def store(self, runner: Runner) -> Version:
        home, overrides = self.resources.home, self.resources.overrides
        files = {
            table: [file.path for file in runner.files[table.name]] for table in (*VERSION_TABLES, SHARDS)
        }
        choices = {
            "settings": self.resources.settings.model_dump(mode="json"),
            "overrides": overrides.content,
        }
        checksums = [[file.sha256 for file in runner.files[table.name]] for table in VERSION_TABLES]
        key = json_sha256([checksums, choices, code_checksum(assembly.__name__)])[:32]
        cache = StageCache(home)
        named = cache.get("id", key) or cache.put(
            "id", key, {}, {"id": assembly.content_id(home, files, choices)}
        )
        provenance = {**choices, **self._provenance(), "stages": runner.facts}
        return assembly.assemble(home, named.facts["id"], files, overrides.text, provenance)

    def _provenance(self) -> dict[str, Any]:
        return {
            "inputs": {
                "snapshot": self.parts[-1].number,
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
