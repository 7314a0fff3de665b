"""Adds `--home` to the commands that messages suggest, so that a pasted one works on the same home.

A message suggests a command as `rezeptwerk COMMAND` in backticks, or as `COMMAND` after the word "run".
Errors and log lines pass through here by themselves. A command prints other advice with `advise`.
"""

import logging
import re
import shlex
from contextvars import ContextVar
from pathlib import Path

import click

NAMED_HOME: ContextVar[Path | None] = ContextVar("named_home", default=None)
"""The home that `--home` named, unless a command would use it anyway."""

_QUOTED = r"""'[^']*'|"[^"]*\""""
_SUGGESTION = re.compile(rf"(?:`rezeptwerk |(?<=\b[Rr]un )`)((?=[a-z])(?:{_QUOTED}|[^`'\"])*)`")
_COMMAND = re.compile(rf"(?:{_QUOTED}|(?! && ).)+")


def with_home(command: str) -> str:
    """Add `--home` to a command line, or to each of several that `&&` joins."""
    home = NAMED_HOME.get()
    if home is None or re.search(r" --home\b| --help$|^rezeptwerk demo\b", command):
        return command
    commands, rest = [], command
    while found := _COMMAND.match(rest):
        commands.append(f"{found[0]} --home {shlex.quote(str(home))}")
        rest = rest[found.end() :].removeprefix(" && ")
    return " && ".join(commands)


def complete_commands(message: str) -> str:
    if NAMED_HOME.get() is None:
        return message
    return _SUGGESTION.sub(lambda found: f"`{with_home(f'rezeptwerk {found[1]}')}`", message)


def advise(message: str, *, err: bool = False) -> None:
    click.echo(complete_commands(message), err=err)


class AdviceFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return complete_commands(super().format(record))
