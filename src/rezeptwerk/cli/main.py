"""The `rezeptwerk` command: its subcommands, and how errors become exit codes."""

import atexit
import errno
import gc
import logging
import os
import sys
from contextlib import ExitStack
from dataclasses import replace
from importlib import import_module

import click

from rezeptwerk.cli.advice import NAMED_HOME, AdviceFormatter, advise
from rezeptwerk.cli.options import global_options
from rezeptwerk.common.errors import RezeptwerkError

# Each of these modules is quick to import.
COMMAND_MODULES = (
    *("status", "flow", "crawl", "extract", "importing", "build", "quality", "history", "normalize"),
    *("warehouse", "lineage", "export", "remote", "upkeep", "model", "serve", "airflow"),
)
# `--help` lists the commands under these headings.
TASKS = {
    "Start here": ("status", "demo", "settings"),
    "Get recipes": ("import", "crawl", "extract", "batches", "retract"),
    "Build a data set": ("build", "report", "publish", "review", "normalize", "rebuild"),
    "Look at the data": ("serve", "sql", "why", "diff", "versions", "history"),
    "Share it": ("export", "tag", "push", "pull"),
    "Train and use a model": ("train", "runs", "evaluate", "compare", "promote", "predict"),
    "Run everything": ("run", "airflow"),
    "Look after the home": ("verify", "gc", "forget"),
}
# `./run` installs these only for the commands that always need them.
MODEL_LIBRARIES = ("torch", "torchvision", "timm", "tensorboard")


class Commands(click.Group):
    def add_command(self, cmd: click.Command, name: str | None = None) -> None:
        cmd.params += global_options()
        super().add_command(cmd, name)

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        width = max(map(len, self.commands))
        for task, names in TASKS.items():
            with formatter.section(task):
                formatter.write_dl(
                    [(n.ljust(width), self.commands[n].get_short_help_str(200)) for n in names]
                )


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
    NAMED_HOME.set(None)
    if "OMP_WAIT_POLICY" not in os.environ:
        # PyTorch's threads would spin for milliseconds while they wait, which beside a busy core makes it up
        # to 50 times slower. With no spin at all, waking them costs a quarter of the speed on idle cores.
        os.environ.update(OMP_WAIT_POLICY="PASSIVE", GOMP_SPINCOUNT="3000")
    # On its way out, Python would search all objects for cycles, which takes a second with PyTorch's.
    atexit.register(gc.freeze)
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
    except ModuleNotFoundError as error:
        program = os.environ.get("REZEPTWERK_COMMAND")
        if not program or (error.name or "").partition(".")[0] not in MODEL_LIBRARIES:
            raise
        return _fail(f"This needs the model's libraries. Install them with `{program} install`.", 1)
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
    logger.handlers[0].setFormatter(AdviceFormatter())
    logger.setLevel(logging.INFO)
    logger.propagate = False


def _fail(message: str, exit_code: int) -> int:
    advise(f"error: {' '.join(message.splitlines())}", err=True)
    return exit_code
