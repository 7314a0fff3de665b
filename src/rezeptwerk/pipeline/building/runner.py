"""Runs stages through the cache. A step is keyed by its inputs, its settings, its resources and its code."""

import logging
import socket
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from rezeptwerk.cleaning.database import Database
from rezeptwerk.common.errors import InputError
from rezeptwerk.common.files import json_sha256
from rezeptwerk.common.processes import collect_garbage_rarely
from rezeptwerk.common.progress import show_progress
from rezeptwerk.pipeline.building.fingerprints import (
    code_checksum,
    library_versions,
    reads_word_lists,
    word_lists_checksum,
)
from rezeptwerk.pipeline.building.resources import Resources
from rezeptwerk.pipeline.building.workers import Pool
from rezeptwerk.schemas.stage import Facts, Stage, Step
from rezeptwerk.schemas.table import Table
from rezeptwerk.warehouse.cache.stages import CacheEntry, Rows, StageCache, StoredFile
from rezeptwerk.warehouse.storage.database import connect, read_files

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """One call of a step: a reduce, or a map of one partition."""

    name: str
    step: Step
    inputs: Mapping[str, list[StoredFile]]
    resources: Resources
    libraries: tuple[str, ...] = ()

    @property
    def raw_part(self) -> str | None:
        """The checksum of the raw file that all of a map's inputs were made from, if there is one."""
        sources = {file.raw_part for files in self.inputs.values() for file in files}
        return sources.pop() if self.step.is_map and len(sources) == 1 else None

    @property
    def key(self) -> str:
        """A checksum of all that the result depends on, under which the cache stores it."""
        module = self.step.function.__module__
        parts = {
            "inputs": {table: [file.sha256 for file in files] for table, files in self.inputs.items()},
            "arguments": self.resources.fingerprint(self.step),
            "code": code_checksum(module),
            "word_lists": reads_word_lists(module) and word_lists_checksum(),
            "libraries": library_versions(*self.libraries),
        }
        return json_sha256(parts)[:32]


def execute(keyed_job: tuple[str, Job]) -> CacheEntry:
    """Run a job and store its result, in this process or on a worker."""
    key, job = keyed_job
    home = job.resources.home
    # A worker with other code would store a wrong result under this key.
    if not home.exists or job.key != key:
        problem = "has other code, libraries or models" if home.exists else f"does not see {home.root}"
        raise InputError(
            f"The worker on {socket.gethostname()} {problem}. Every worker needs the home at the same path, "
            "and the same installation as the build."
        )
    with computed(job) as (tables, facts):
        return StageCache(home).put(job.name, key, tables, facts, job.raw_part)


@contextmanager
def computed(job: Job) -> Iterator[tuple[dict[Table, Rows | StoredFile], Facts]]:
    """Call the step, and yield its result. A reduce returns queries, which can be read in the block only."""
    collect_garbage_rarely()
    step, arguments = job.step, job.resources.arguments(job.step)
    with ExitStack() as stack:
        paths = {table: [file.path for file in job.inputs[table.name]] for table in step.inputs}
        if step.is_map:
            arguments |= {table.name: table.read(path) for table, [path] in paths.items()}
        else:
            connection = stack.enter_context(connect(job.resources.home.scratch))
            arguments["database"] = Database(connection)
            for table, files in paths.items():
                arguments[table.name] = read_files(connection, table, files).set_alias(table.name)
        result = step.function(**arguments)
        if odd := {*result.tables} ^ {*step.outputs}:
            names = ", ".join(sorted(table.name for table in odd))
            raise TypeError(f"The step {step.name} returns other tables than it declares: {names}.")
        read = {id(arguments[name]): files[0] for name, files in job.inputs.items() if step.is_map}
        yield {table: read.get(id(rows), rows) for table, rows in result.tables.items()}, result.facts


class Runner:
    """Runs stages in their order, and collects the files of each table and the facts of each stage."""

    def __init__(self, inputs: Mapping[str, list[StoredFile]], resources: Resources, workers: Pool) -> None:
        self.files: dict[str, list[StoredFile]] = defaultdict(list, inputs)
        self.facts: dict[str, dict[str, Any]] = {}
        self.cache = StageCache(resources.home)
        self._resources = resources
        self._workers = workers
        self._early: dict[Step, threading.Thread] = {}

    def run(self, stages: Sequence[Stage], *, overlap: bool) -> None:
        """Run the stages. With `overlap`, a step that declares `starts_after` starts in the background."""
        for stage in stages:
            self._run_stage(stage)
            for later in stages if overlap else ():
                for step in later.steps:
                    if step.starts_after == stage.name:
                        self._start_early(later, step)

    def _start_early(self, stage: Stage, step: Step) -> None:
        """Fill the cache on another thread. If that fails, the step runs again in its turn, and says why."""
        [job] = self._jobs(stage, step)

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
        log.info("%-10s %8s  %s", stage.name, effort, stage.describe(self.facts[stage.name]))

    def _run_step(self, stage: Stage, step: Step) -> int:
        """Run the jobs that the cache lacks, and return how many they were."""
        if early := self._early.pop(step, None):
            early.join()
        # Two partitions that are empty have one key.
        in_order = [(job.key, job) for job in self._jobs(stage, step)]
        jobs = dict(in_order)
        entries = {key: entry for key, job in jobs.items() if (entry := self.cache.get(job.name, key))}
        waiting = {key: job for key, job in jobs.items() if key not in entries}
        if waiting:
            self._resources.fetch(step.resources)
            keyed = list(waiting.items())
            done = self._workers.map(execute, keyed) if step.is_map else map(execute, keyed)
            label = f"{stage.name}: {step.name.replace('_', ' ')}"
            progress = show_progress(label, done, total=len(waiting), unit="parts")
            entries.update(zip(waiting, progress, strict=True))
        for entry in (entries[key] for key, _ in in_order):
            self.facts[stage.name] |= entry.facts
            for table, files in entry.files.items():
                self.files[table] = [*self.files[table], *files]
        return len(waiting)

    def inputs_of(self, step: Step) -> dict[str, list[StoredFile]]:
        return {table.name: self.files[table.name] for table in step.inputs}

    def _jobs(self, stage: Stage, step: Step) -> list[Job]:
        inputs = [self.inputs_of(step)]
        if step.is_map:
            partitions = zip(*([[file] for file in files] for files in inputs[0].values()), strict=True)
            inputs = [dict(zip(inputs[0], files, strict=True)) for files in partitions]
        return [
            Job(f"{stage.name}.{step.name}", step, each, self._resources, stage.libraries) for each in inputs
        ]
