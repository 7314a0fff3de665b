"""Stores what the stages made as a version: merged into the last build's, or else joined in full."""

import logging
import time
from collections.abc import Mapping
from typing import Any

from rezeptwerk.common.files import json_sha256
from rezeptwerk.pipeline.building.fingerprints import code_checksum
from rezeptwerk.pipeline.building.runner import Job, Runner, computed, format_facts
from rezeptwerk.schemas.intermediate import CHANGES, LABELS, ROW_SOURCES, SHARDS
from rezeptwerk.schemas.stages import OUTPUTS
from rezeptwerk.schemas.tables import CARRY, VERSION_TABLES
from rezeptwerk.warehouse.cache.stages import CacheEntry
from rezeptwerk.warehouse.versions import assembly
from rezeptwerk.warehouse.versions.merging import AuditError, ChangeSet, can_merge_into
from rezeptwerk.warehouse.versions.store import Version, VersionStore

# Such an entry of the cache names the version that some inputs gave, and holds its `row_sources`.
ENTRY = "id"

log = logging.getLogger(__name__)


def stored_version(runner: Runner, provenance: Mapping[str, Any]) -> Version | None:
    """The one that the same inputs gave before, if it is still there."""
    entry = runner.cache.get(ENTRY, _key(runner, provenance))
    version = entry and _version_of(entry, _job(runner))
    if not version or not version.path.exists():
        return None
    return None if version.is_withdrawn or version.is_pulled else version


def store_version(runner: Runner, provenance: Mapping[str, Any]) -> Version:
    job = _job(runner)
    if (last := job.last_output(ENTRY)) and can_merge_into(_version_of(last, job)):
        try:
            return _assemble(runner, provenance, last)
        except AuditError as error:
            log.warning(
                "%s Joining all recipes instead. Check that version with `rezeptwerk rebuild`.", error
            )
    return _assemble(runner, provenance, None)


def _assemble(runner: Runner, provenance: Mapping[str, Any], last: CacheEntry | None) -> Version:
    started, job = time.monotonic(), _job(runner)
    home, overrides = job.resources.home, job.resources.overrides.text
    files = {
        table: [file.path for file in runner.files[table.name]]
        for table in (*VERSION_TABLES, LABELS, SHARDS, CARRY)
    }
    with computed(job, last) as joined:
        changes = ChangeSet.of(_version_of(last, job), joined.tables[CHANGES]) if last else None
        version = assembly.assemble(home, joined.tables, files, overrides, provenance, changes)
        sources = {ROW_SOURCES: joined.tables[ROW_SOURCES]}
        runner.cache.put(ENTRY, _key(runner, provenance), sources, {"id": version.id}, job.basis)
    merged = (
        f"; merged into {changes.earlier.id}: {format_facts(joined.facts) or 'no change'}" if changes else ""
    )
    log.info("%-10s %6.1f s  %s%s", "version", time.monotonic() - started, version.path, merged)
    return version


def _job(runner: Runner) -> Job:
    [job] = runner.jobs(OUTPUTS, *OUTPUTS.steps)
    return job


def _key(runner: Runner, provenance: Mapping[str, Any]) -> str:
    checksums = [[file.sha256 for file in runner.files[table.name]] for table in VERSION_TABLES]
    choices = [provenance["settings"], provenance["overrides"]]
    return json_sha256([_job(runner).key, checksums, choices, code_checksum(assembly.__name__)])[:32]


def _version_of(entry: CacheEntry, job: Job) -> Version:
    return Version(VersionStore(job.resources.home).folder / entry.facts["id"])
