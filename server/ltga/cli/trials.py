from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from ltga.cli.connection import endpoint_options
from ltga.cli.run_names import is_file, run_id_of
from ltga.cli.status import Status
from ltga.cli.terminal import say
from ltga.core.errors import LtgaError, SpecError
from ltga.core.log.file import CheckpointFile
from ltga.core.log.reading import StoredLog
from ltga.core.text import json_line
from ltga.core.trials.sequence import Trial, Trials
from ltga.core.trials.table import json_of, write_csv

if TYPE_CHECKING:
    from ltga.client import Endpoint


@click.command()
@click.argument("source", metavar="RUN|CHECKPOINT")
@click.option("--top", type=click.IntRange(1), metavar="N", help="Only the N best distinct ones.")
@click.option("--front", is_flag=True, help="Only the Pareto front of several objectives.")
@click.option("--json", "as_json", is_flag=True, help="Answer in JSON Lines. Default: CSV.")
@click.option(
    "--edition",
    type=click.IntRange(0),
    metavar="N",
    help="Of a checkpoint, those from before its objective or variables changed. The first is 0.",
)
@endpoint_options
def trials(
    source: str,
    top: int | None,
    front: bool,
    as_json: bool,
    edition: int | None,
    endpoint: Endpoint,
) -> Status:
    """Print each evaluation of a checkpoint file or a server's run, even while it goes on.

    With terms or a compiled function, print the best solutions that the run has kept.
    """
    if top and front:
        raise SpecError("give --top or --front, not both; --top begins with the front")
    damage: list[LtgaError] = []
    if is_file(source):
        found = _of_checkpoint(source, edition, damage)
    elif edition is None:
        from ltga.client import Client

        with Client(endpoint) as client:
            found = client.trials(run_id_of(client, source))
    else:
        raise SpecError("--edition goes only with a checkpoint file")
    chosen: Sequence[Trial] = found
    if front:
        chosen = found.front
    elif top or not found:
        chosen = found.top(top or sys.maxsize)
    if as_json:
        sys.stdout.writelines(f"{json_line(json_of(trial))}\n" for trial in chosen)
    else:
        write_csv(sys.stdout, chosen)
    sys.stdout.flush()
    if damage:
        say(f"error: {source} is damaged, and these are the trials that could still be read")
    return Status.FAILED if damage else Status.DONE


def _of_checkpoint(path: str, edition: int | None, damage: list[LtgaError]) -> Trials:
    with CheckpointFile(path, writes=False) as file, file.transaction():
        file.on_damage = damage.append
        return StoredLog(file, edition).trials()
