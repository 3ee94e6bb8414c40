from itertools import islice

import click

from ltga.cli.connection import client_options
from ltga.cli.options import json_option
from ltga.cli.terminal import fitness_text, show, show_table
from ltga.client import Client, Run
from ltga.core.text import json_line
from ltga.core.update import Update

_HEADER = ["RUN", "CREATED", "STATE", "BEST", "EVALUATIONS", "SECONDS", "OWNER", "NAME", "PROBLEM"]
_OPTIONAL = ("OWNER", "NAME")


@click.command()
@click.argument("words", nargs=-1)
@click.option("--owner", default="", metavar="NAME", help="Only those of this owner.")
@click.option("--unfinished", is_flag=True, help="Only those that are queued or running.")
@click.option("--last", type=click.IntRange(1, 2**31), metavar="N", help="Only the N newest.")
@json_option
@client_options
def runs(
    words: tuple[str, ...],
    owner: str,
    unfinished: bool,
    last: int | None,
    as_json: bool,
    client: Client,
) -> None:
    """List a server's runs, the newest first.

    Each of WORDS must be in a run's name, owner, problem or state, or begin its id.
    """
    found = client.runs(unfinished=unfinished, search=" ".join(words), owner=owner)
    listed = list(islice(found, last))
    if as_json:
        show(json_line(listed))
    else:
        columns = zip(_HEADER, *map(_row, listed), strict=True)
        used = (column for column in columns if column[0] not in _OPTIONAL or any(column[1:]))
        show_table(list(zip(*used, strict=True)))


def _row(run: Run) -> list[str]:
    latest = run.result or run.progress or Update()
    parameters = [f"{name}={value!s:.40}" for name, value in run.problem.parameters.items()]
    return [
        run.id,
        f"{run.create_time.astimezone():%Y-%m-%d %H:%M}",
        run.state,
        fitness_text(latest.best_fitness) + (" (infeasible)" if latest.best_violation else ""),
        f"{latest.evaluations:,}",
        f"{latest.seconds:,.1f}",
        run.owner,
        run.name,
        " ".join(filter(None, [run.problem.plugin, run.problem.instance_name, *parameters])),
    ]
