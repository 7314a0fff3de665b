"""Runs stages through the cache. A step is keyed by its inputs, its settings, its resources and its code."""

import logging
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import json_sha256
from rezeptwerk.common.progress import show_progress
from rezeptwerk.pipeline.building.fingerprints import code_checksum, library_versions
from rezeptwerk.pipeline.building.resources import Resources
from rezeptwerk.pipeline.building.workers import Pool
from rezeptwerk.schemas.stage import Stage, Step
from rezeptwerk.schemas.stages import ACCUMULATED
from rezeptwerk.warehouse.cache.stages import Basis, CacheEntry, StageCache, StoredFile
from rezeptwerk.warehouse.storage.capacity import collect_garbage_rarely
from rezeptwerk.warehouse.storage.database import connect, read_files

if TYPE_CHECKING:
    from rezeptwerk.cleaning.step import StepResult

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """One call of a step: a reduce, or a map of one partition."""

    stage: Stage
    step: Step
    inputs: Mapping[str, list[StoredFile]]
    resources: Resources
    partitioned: frozenset[str] = frozenset()
    """The tables that map steps made."""
    may_reuse: bool = True

    @property
    def name(self) -> str:
        return f"{self.stage.name}.{self.step.function}"

    @property
    def key(self) -> str:
        inputs = {table: [file.sha256 for file in files] for table, files in self.inputs.items()}
        # What must be computed in full is not taken from a run that reused its last output.
        return json_sha256([self._setup, inputs, bool(self.step.reuses) and self.may_reuse])[:32]

    @property
    def basis(self) -> Basis | None:
        files = (file for table, files in self.inputs.items() if table in self.partitioned for file in files)
        return Basis(self._setup, sorted({file.sha256 for file in files})) if self.step.reuses else None

    def last_output(self, name: str) -> CacheEntry | None:
        """Among the cache's entries of this name."""
        return (
            StageCache(self.resources.home).last(name, self.basis) if self.basis and self.may_reuse else None
        )

    @property
    def _setup(self) -> str:
        parts = {
            "needs": {need: self.resources.fingerprint(need, self.stage) for need in self.step.needs},
            "code": code_checksum(self.stage.module),
            "libraries": library_versions(*self.stage.libraries),
        }
        return json_sha256(parts)


def execute(keyed_job: tuple[str, Job]) -> CacheEntry:
    key, job = keyed_job
    home = job.resources.home
    # On another machine, other code would fill the cache under a key that it did not earn.
    if not home.exists or job.key != key:
        problem = "has other code, libraries or models" if home.exists else f"does not see {home.root}"
        raise InputError(
            f"The worker on {socket.gethostname()} {problem}. Every worker needs the home at the same path, "
            "and the same installation as the build."
        )
    with computed(job, job.last_output(job.name)) as result:
        return StageCache(home).put(job.name, key, result.tables, result.facts, job.basis)


@contextmanager
def computed(job: Job, last: CacheEntry | None) -> Iterator["StepResult"]:
    """The step's result. A reduce's tables are queries, which can be read until the block ends."""
    collect_garbage_rarely()
    function = getattr(import_module(job.stage.module), job.step.function)
    arguments = {need.value: job.resources.load(need, job.stage) for need in job.step.needs}
    if job.step.maps:
        [table], [[partition]] = job.step.inputs, job.inputs.values()
        yield function(table.read(partition.path), **arguments)
        return
    with connect(job.resources.home.scratch) as database:
        for table in job.step.inputs:
            paths = [file.path for file in job.inputs[table.name]]
            read_files(database, table, paths).create_view(table.name)
        for table in job.step.reuses:
            paths = [file.path for file in last.files[table.name]] if last else []
            read_files(database, table, paths).create_view(f"last_{table.name}")
        yield function(database, **arguments)


def format_facts(facts: Mapping[str, Any]) -> str:
    return "; ".join(
        f"{name.replace('_', ' ')} {value:{',' if isinstance(value, int) else ''}}"
        for name, value in facts.items()
        if not isinstance(value, list)
    )


class Runner:
    """Carries the files of each table from stage to stage."""

    def __init__(
        self,
        inputs: Mapping[str, list[StoredFile]],
        resources: Resources,
        workers: Pool,
        *,
        may_reuse: bool = True,
    ) -> None:
        self.files: dict[str, list[StoredFile]] = defaultdict(list, inputs)
        self.facts: dict[str, dict[str, Any]] = {}
        self._resources = resources
        self._workers = workers
        self._may_reuse = may_reuse
        self._partitioned: set[str] = set()
        self.cache = StageCache(resources.home)
        self._early: dict[Step, threading.Thread] = {}

    def run(self, stages: Sequence[Stage], *, overlap: bool) -> None:
        for stage in stages:
            self._run_stage(stage)
            for later in stages if overlap else ():
                for step in later.steps:
                    if step.starts_after == stage.name:
                        self._start_early(later, step)

    def _start_early(self, stage: Stage, step: Step) -> None:
        """It only fills the cache. If it fails, the step runs again in its turn, and says why."""
        [job] = self.jobs(stage, step)

        def fill_cache() -> None:
            with suppress(Exception):
                execute((job.key, job))

        if not self.cache.get(job.name, job.key):
            # As a daemon, so that Ctrl-C need not wait for it.
            self._early[step] = threading.Thread(target=fill_cache, daemon=True)
            self._early[step].start()

    def _run_stage(self, stage: Stage) -> None:
        started = time.monotonic()
        self.facts[stage.name] = {}
        jobs_run = sum(self._run_step(stage, step) for step in stage.steps)
        effort = f"{time.monotonic() - started:.1f} s" if jobs_run else "cached"
        log.info("%-10s %8s  %s", stage.name, effort, format_facts(self.facts[stage.name]))

    def _run_step(self, stage: Stage, step: Step) -> int:
        if early := self._early.pop(step, None):
            early.join()
        jobs = {job.key: job for job in self.jobs(stage, step)}
        entries = {key: entry for key, job in jobs.items() if (entry := self.cache.get(job.name, key))}
        waiting = {key: job for key, job in jobs.items() if key not in entries}
        if waiting:
            self._resources.fetch(step.needs)
            keyed = list(waiting.items())
            done = self._workers.map(execute, keyed) if step.maps else map(execute, keyed)
            label = f"{stage.name}: {step.function.replace('_', ' ')}"
            progress = show_progress(label, done, total=len(waiting), unit="parts")
            entries.update(zip(waiting, progress, strict=True))
        self._collect(stage, [entries[key] for key in jobs])
        if step.maps:
            self._partitioned.update(table for entry in entries.values() for table in entry.files)
        return len(waiting)

    def jobs(self, stage: Stage, step: Step) -> list[Job]:
        inputs = {table.name: self.files[table.name] for table in step.inputs}
        if not step.maps:
            return [Job(stage, step, inputs, self._resources, frozenset(self._partitioned), self._may_reuse)]
        [(table, partitions)] = inputs.items()
        return [Job(stage, step, {table: [partition]}, self._resources) for partition in partitions]

    def _collect(self, stage: Stage, entries: list[CacheEntry]) -> None:
        outputs: dict[str, list[StoredFile]] = defaultdict(list)
        for entry in entries:
            self.facts[stage.name] |= entry.facts
            for table, files in entry.files.items():
                outputs[table] += files
        for growing in ACCUMULATED:
            outputs[growing.name][:0] = self.files[growing.name]
        self.files.update(outputs)
