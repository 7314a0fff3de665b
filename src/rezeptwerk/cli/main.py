"""The `rezeptwerk` command: its subcommands, and how errors become exit codes."""

import errno
import logging
import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from importlib import import_module

import click

from rezeptwerk.cli.options import global_options
from rezeptwerk.common.errors import RezeptwerkError

# `--help` lists the commands in the order of the flow. Each of these modules is quick to import.
COMMAND_MODULES = (
    "flow",
    "crawl",
    "extract",
    "importing",
    "build",
    "quality",
    "history",
    "normalize",
    "warehouse",
    "lineage",
    "export",
    "remote",
    "upkeep",
    "model",
    "serve",
    "airflow",
)


class Commands(click.Group):
    def add_command(self, cmd: click.Command, name: str | None = None) -> None:
        cmd.params += global_options()
        super().add_command(cmd, name)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=Commands,
    params=global_options(),
    invoke_without_command=True,
    context_settings={"max_content_width": 110},
)
@click.version_option(package_name="rezeptwerk")
@click.pass_context
def rezeptwerk(click_context: click.Context) -> None:
    """Turn German recipe portals into a clean, versioned data set, and train a photo-to-recipe model."""
    click_context.obj = replace(click_context.obj, locks=click_context.with_resource(ExitStack()))
    if click_context.invoked_subcommand is None:
        click.echo(click_context.get_help())


for _name in COMMAND_MODULES:
    for _member in vars(import_module(f"rezeptwerk.cli.commands.{_name}")).values():
        if isinstance(_member, click.Command):
            rezeptwerk.add_command(_member)


def main(arguments: list[str] | None = None) -> int:
    _log_to_stderr()
    try:
        exit_code = rezeptwerk.main(arguments, prog_name="rezeptwerk", standalone_mode=False)
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "rezeptwerk"
        return _fail(f"{error.format_message()} See `{command} --help`.", 2)
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except click.Abort:
        return _fail("Interrupted. Finished work is kept: run the command again to go on.", 130)
    except RezeptwerkError as error:
        return _fail(str(error), error.exit_code)
    except OSError as error:
        return _fail(_describe(error), 1)
    return exit_code if isinstance(exit_code, int) else 0


def _describe(error: OSError) -> str:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return (
            f"Cannot write {error.filename or 'a file'}: {os.strerror(error.errno)}. Finished work is kept. "
            "Make room, as `rezeptwerk gc` does in the home, and run the command again."
        )
    return f"{error.filename}: {error.strerror}." if error.filename else str(error)


def _log_to_stderr() -> None:
    logger = logging.getLogger("rezeptwerk")
    logger.handlers = [logging.StreamHandler(sys.stderr)]
    logger.setLevel(logging.INFO)
    logger.propagate = False


def _fail(message: str, exit_code: int) -> int:
    click.echo(f"error: {' '.join(message.splitlines())}", err=True)
    return exit_code
