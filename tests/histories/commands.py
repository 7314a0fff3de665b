"""Runs commands cheaply: in this process, or in a fork of a warm one where a command may be killed."""

import io
import itertools
import multiprocessing
import os
import random
import signal
import sys
import threading
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import NamedTemporaryFile

from rezeptwerk.cli.main import main
from rezeptwerk.crawlers.crawl import worker
from rezeptwerk.crawlers.crawl.job import CrawlJob, CrawlResult
from rezeptwerk.schemas.settings.crawl import CrawlSettings

PORTAL = "kochbar"
LONGEST_DELAY = 0.01
# The share of a command's runs that are aimed at, for about one kill in 25 steps. Rare commands get more.
RATES = {"import": 0.04, "retract": 0.06, "gc": 0.1, "tag": 0.15, "build": 0.15, "forget": 0.2, "crawl": 0.2}
RARE_RATE, HIGHEST_RATE, STEPS_PER_KILL = 0.4, 0.8, 25
FILE_CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.link", "os.mkdir", "os.truncate")

# This process has threads by now, so the forks are made of one that has only done the imports.
FORKS = multiprocessing.get_context("forkserver")
FORKS.set_forkserver_preload(["tests.histories.preload"])


@dataclass(frozen=True)
class Outcome:
    code: int
    out: str
    err: str


def run(home: Path, *arguments: str) -> Outcome:
    if arguments[0] == "crawl":
        return _forked(home, arguments)[0]
    out, err = (io.TextIOWrapper(io.BytesIO(), encoding="utf-8") for _ in range(2))
    with redirect_stdout(out), redirect_stderr(err):
        code = main(["--home", str(home), *arguments])
    return Outcome(code, _written(out), _written(err))


def _written(stream: io.TextIOWrapper) -> str:
    stream.seek(0)
    return stream.read()


@dataclass
class Killer:
    """Sends SIGKILL at one of a command's file operations, or shortly after."""

    chance: random.Random
    kills_per_step: float
    _operations: dict[str, int] = field(default_factory=dict)

    def strikes(self, command: str) -> bool:
        rate = RATES.get(command, RARE_RATE) * self.kills_per_step * STEPS_PER_KILL
        return self.chance.random() < min(rate, HIGHEST_RATE)

    def run(self, home: Path, *arguments: str) -> Outcome | None:
        """None if it was killed. It may also end first, which shows how long such a command is."""
        command = arguments[0]
        fatal = self.chance.randint(1, self._operations[command]) if command in self._operations else 0
        delay = self.chance.choice([0, self.chance.uniform(0, LONGEST_DELAY)])
        outcome, operations = _forked(home, arguments, fatal, delay)
        if outcome.code != -signal.SIGKILL:
            self._operations[command] = max(operations, self._operations.get(command, 1) * 3 // 4, 1)
            return outcome
        # So that the late operations of a longer command than any so far are reached too.
        self._operations[command] += 1
        return None


def _forked(home: Path, arguments: tuple[str, ...], fatal: int = 0, delay: float = 0) -> tuple[Outcome, int]:
    operations = FORKS.RawValue("i")
    with NamedTemporaryFile("w+") as out, NamedTemporaryFile("w+") as err:
        child = FORKS.Process(
            target=_child, args=(home, arguments, (out.name, err.name), operations, fatal, delay)
        )
        child.start()
        child.join()
        outcome = Outcome(child.exitcode or 0, out.read(), err.read())
    if arguments[0] == "crawl" and not outcome.code:
        result = CrawlResult.model_validate_json(outcome.out.splitlines()[-1])
        outcome = Outcome(0 if result.report else result.exit_code, outcome.out, outcome.err)
    return outcome, operations.value


def _child(home, arguments, streams, operations, fatal, delay) -> None:
    counter = itertools.count(1)

    def watch(event: str, details: tuple) -> None:
        writes = event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR)
        if writes or event in FILE_CHANGES:
            operations.value = next(counter)
            if operations.value == fatal:
                if not delay:
                    os.kill(os.getpid(), signal.SIGKILL)
                threading.Timer(delay, os.kill, (os.getpid(), signal.SIGKILL)).start()

    for descriptor, name in enumerate(streams, 1):
        os.dup2(os.open(name, os.O_WRONLY), descriptor)
    sys.addaudithook(watch)
    if arguments[0] != "crawl":
        sys.exit(main(["--home", str(home), *arguments]))
    # The process that `crawl` would start. It stops when its input ends, so the pipe stays open.
    job = CrawlJob(home=home, portal=PORTAL, settings=CrawlSettings(base_urls={PORTAL: arguments[1]}))
    reading, writing = os.pipe()
    os.write(writing, job.model_dump_json().encode() + b"\n")
    sys.stdin = os.fdopen(reading)
    worker.main()
