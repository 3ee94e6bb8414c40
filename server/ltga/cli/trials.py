from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ltga.cli.connection import endpoint_options
from ltga.cli.status import Status
from ltga.cli.terminal import say
from ltga.cli.trial_table import write_csv
from ltga.core.errors import LtgaError, SpecError
from ltga.core.log.file import CheckpointFile
from ltga.core.log.reading import StoredLog
from ltga.core.text import json_line
from ltga.core.trials.sequence import Trials

if TYPE_CHECKING:
    from ltga.client import Endpoint


@click.command()
@click.argument("source", metavar="RUN|CHECKPOINT")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Only the N best distinct ones.")
@click.option("--json", "as_json", is_flag=True, help="Answer in JSON Lines. Default: CSV.")
@click.option(
    "--edition",
    type=click.IntRange(0),
    metavar="N",
    help="Of a checkpoint, those from before its objective or variables changed. The first is 0.",
)
@endpoint_options
def trials(
    source: str, top: int | None, as_json: bool, edition: int | None, endpoint: Endpoint
) -> Status:
    """Print each evaluation of a checkpoint file or a server's run, even while it goes on.

    With terms or a compiled function, print the best solutions that the run has kept.
    """
    damage: list[LtgaError] = []
    if not source.isalnum() or Path(source).exists():
        found = _of_checkpoint(source, edition, damage)
    elif edition is None:
        from ltga.client import Client

        with Client(endpoint) as client:
            found = client.trials(source)
    else:
        raise SpecError("--edition goes only with a checkpoint file")
    chosen = found if found and not top else found.top(top or sys.maxsize)
    if as_json:
        sys.stdout.writelines(f"{json_line(trial)}\n" for trial in chosen)
    else:
        write_csv(chosen)
    sys.stdout.flush()
    if damage:
        say(f"error: {source} is damaged, and these are the trials that could still be read")
    return Status.FAILED if damage else Status.DONE


def _of_checkpoint(path: str, edition: int | None, damage: list[LtgaError]) -> Trials:
    with CheckpointFile(path, writes=False) as file, file.transaction():
        file.on_damage = damage.append
        return StoredLog(file, edition).trials()
