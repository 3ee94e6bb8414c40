"""Finds the subcommand, and turns whatever stops it into one line and an exit status."""

import gc
import importlib
import io
import os
import sys
from typing import Any, NoReturn

import click

from ltga.cli.status import Status
from ltga.cli.terminal import say
from ltga.core.errors import LtgaError, SpecError

# Each command is the attribute, of the same name, of a module in this package.
COMMANDS = {
    "solve": "solve",
    "ask": "ask",
    "tell": "tell",
    "serve": "serve",
    "submit": "submit",
    "watch": "watch",
    "result": "result",
    "trials": "trials",
    "view": "view",
    "cancel": "cancel",
    "continue": "continue_run",
    "delete": "delete",
    "runs": "runs",
    "plugins": "plugins",
    "evaluate": "evaluate",
    "experiment": "experiment",
    "plot": "plot",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in COMMANDS:
            ctx.fail(f"the command must be one of {', '.join(COMMANDS)}, not {cmd_name!r:.80}")
        name = COMMANDS[cmd_name]
        command: click.Command = getattr(importlib.import_module(f"ltga.cli.{name}"), name)
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ltga", message="ltga %(version)s")
def ltga() -> None:
    """A discrete optimizer that learns which variables belong together."""


def main() -> NoReturn:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = _run(sys.argv[1:] or ["--help"])
    except BrokenPipeError:
        status = Status.PIPE_CLOSED
    if status:
        _drop_unwritable_output()
    gc.freeze()  # collecting numba's objects on the way out would add a third to a short run
    sys.exit(status)


def _run(arguments: list[str]) -> Any:
    # Not ltga.main(), which would print usage with each error, and exit 1 at Ctrl-C.
    try:
        with ltga.make_context("ltga", arguments) as context:
            return ltga.invoke(context) or Status.DONE
    except click.exceptions.Exit as stop:
        return stop.exit_code
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except BrokenPipeError:
        raise
    except click.ClickException as error:
        return _fail(" ".join(error.format_message().split()), Status.BAD_INPUT)
    except SpecError as error:
        return _fail(str(error), Status.BAD_INPUT)
    except (LtgaError, OSError) as error:
        return _fail(str(error), Status.FAILED)
    except MemoryError:
        return _fail("out of memory", Status.FAILED)


def _fail(message: str, status: Status) -> Status:
    say(f"error: {message}")
    return status


def _drop_unwritable_output() -> None:
    """Or Python would try it again as it exits, and print a complaint."""
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
