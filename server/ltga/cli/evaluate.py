"""`ltga evaluate`: a function or a program as the evaluators of a pool."""

import contextlib
import logging
import sys
from functools import partial

import click

from ltga.cli.connection import endpoint_options
from ltga.cli.signals import on_termination
from ltga.client.endpoint import Endpoint
from ltga.core.errors import SpecError
from ltga.core.limits import MAX_PARALLELISM

CHECK_SECONDS = 1.0


@click.command()
@click.argument("pool")
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option("--python", "function", metavar="MODULE:FUNCTION", help="The function to call.")
@click.option("--batch", is_flag=True, help="The function takes a matrix, a candidate in each row.")
@click.option(
    "--dask", metavar="ADDRESS", help="Call the function on this Dask scheduler's cluster."
)
@click.option(
    "--workers",
    type=click.IntRange(1, MAX_PARALLELISM),
    metavar="N",
    help="How many evaluate at once. Default: 1, or with --dask the cluster's threads.",
)
@endpoint_options
def evaluate(
    endpoint: Endpoint,
    pool: str,
    command: tuple[str, ...],
    function: str | None,
    batch: bool,
    dask: str | None,
    workers: int | None,
) -> None:
    """Evaluate candidates for the runs of a pool, until stopped.

    Give either --python, or after -- a COMMAND that reads one JSON candidate a line and prints
    one fitness a line.
    """
    from ltga.client.evaluation import serving_command
    from ltga.client.evaluation.cluster import dask_cluster
    from ltga.client.evaluation.crew import Crew
    from ltga.client.evaluation.python_process import PythonProcess

    if bool(command) == (function is not None):
        raise SpecError("give either --python MODULE:FUNCTION or -- COMMAND")
    if command and (batch or dask):
        raise SpecError("--batch and --dask go only with --python")
    logger = logging.getLogger("ltga.evaluation")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    # Leaving through the context managers ends the workers' processes too.
    on_termination(lambda *_: sys.exit())
    with contextlib.ExitStack() as stack:
        if function is None:
            crew = serving_command(endpoint, pool, command, workers or 1)
        elif dask is None:
            crew = Crew(endpoint, pool, partial(PythonProcess, function, batch), workers or 1)
        else:
            cluster = stack.enter_context(dask_cluster(dask, function, batch, workers))
            crew = Crew(endpoint, pool, cluster.backend, cluster.count)
        stack.enter_context(crew)
        while True:
            crew.check(CHECK_SECONDS)
