"""Runs Rezeptwerk's commands in a task, shows their results, and decides which failures are retried."""

import logging
import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

from airflow.sdk import get_current_context
from airflow.sdk.exceptions import AirflowFailException, AirflowSkipException

from rezeptwerk.common.errors import GateError, InputError, RezeptwerkError

LABEL = "{{ label | default('') }}"
"""A `map_index_template`. Airflow shows it in a run's table of tasks, for unmapped ones too."""
LONGEST_LABEL = 250

log = logging.getLogger(__name__)


class Refused(AirflowFailException):
    """The checks block a version, or a run may not be promoted. A retry would change nothing."""

    def __init__(self, message: str, output: str = "") -> None:
        super().__init__(message)
        self.output = output


def rezeptwerk(*arguments: object) -> str:
    """Run a command in a subprocess, since a task may not start a process pool, and return its output."""
    words = [str(argument) for argument in arguments]
    log.info("rezeptwerk %s", shlex.join(words))
    command = [sys.executable, "-P", "-m", "rezeptwerk", *words]
    error = None
    with (
        tempfile.TemporaryFile() as stdout,
        subprocess.Popen(
            command, stdout=stdout, stderr=subprocess.PIPE, text=True, errors="replace"
        ) as process,
    ):
        assert process.stderr
        try:
            for line in filter(None, map(str.rstrip, process.stderr)):
                log.info("%s", line)
                error = line.removeprefix("error: ") if line.startswith("error: ") else error
            code = process.wait()
        finally:
            # A timeout arrives as an exception, and must not leave the command running.
            process.kill()
        stdout.seek(0)
        output = stdout.read().decode().strip()
    error = error or f"`rezeptwerk {words[0]}` ended with status {code}."
    if code:
        show(error)
    if code == GateError.exit_code:
        raise Refused(error, output)
    if code == InputError.exit_code:
        raise AirflowFailException(error)
    if code:
        raise RezeptwerkError(error)
    return output


@contextmanager
def showing_errors() -> Iterator[None]:
    """Show the cause of a failure beside the task. Bad input is not retried, since waiting cannot fix it."""
    try:
        yield
    except (RezeptwerkError, OSError) as error:
        show(str(error))
        if isinstance(error, InputError):
            raise AirflowFailException(str(error)) from None
        raise


@contextmanager
def progress_as_info() -> Iterator[None]:
    """Redirect stderr to stdout, since Airflow logs all that a child process writes to stderr as an error."""
    stderr = os.dup(2)
    os.dup2(1, 2)
    try:
        yield
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


def show(text: str) -> None:
    """Put a result into the log, and beside a task that has `LABEL`."""
    log.info("%s", text)
    label = text if len(text) <= LONGEST_LABEL else f"{text[: LONGEST_LABEL - 1]}…"
    get_current_context()["label"] = label  # type: ignore[typeddict-unknown-key]


def skipped(reason: str) -> AirflowSkipException:
    """Show why the task is skipped, and return the exception to raise. Airflow only logs the reason."""
    show(reason)
    return AirflowSkipException(reason)
