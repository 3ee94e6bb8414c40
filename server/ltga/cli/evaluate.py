"""`ltga evaluate`: a function or a program as the evaluators of a pool."""

import contextlib
import logging
import sys
from collections.abc import Callable
from functools import partial

import click

from ltga.cli.connection import endpoint_options
from ltga.cli.signals import on_termination
from ltga.cli.with_command import per_candidate_option
from ltga.client.endpoint import Endpoint
from ltga.core.errors import SpecError
from ltga.core.limits import MAX_PARALLELISM


@click.command()
@click.argument("pool")
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@per_candidate_option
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
@click.option(
    "--max-evaluations", type=click.IntRange(1), metavar="N", help="Exit after this many."
)
@click.option(
    "--max-idle",
    type=click.FloatRange(0, min_open=True),
    metavar="SECONDS",
    help="Exit after this long with nothing to evaluate.",
)
@click.option(
    "--program",
    metavar="NAME",
    help="What this evaluates; a pool takes one program at a time. "
    "Default: a hash of the command and its script, or of the function's module.",
)
@endpoint_options
def evaluate(
    endpoint: Endpoint,
    pool: str,
    command: tuple[str, ...],
    per_candidate: bool,
    function: str | None,
    batch: bool,
    dask: str | None,
    workers: int | None,
    max_evaluations: int | None,
    max_idle: float | None,
    program: str | None,
) -> None:
    """Evaluate candidates for the runs of a pool, until stopped.

    Give either --python, or after -- a COMMAND that reads one JSON candidate a line and prints
    one fitness a line, or with --per-candidate is an ordinary script.
    """
    from ltga.client.evaluation.allowance import Allowance
    from ltga.client.evaluation.backend import Backend
    from ltga.client.evaluation.cluster import dask_cluster
    from ltga.client.evaluation.command import Command
    from ltga.client.evaluation.identity import command_identity, function_identity
    from ltga.client.evaluation.pool_evaluators import PoolEvaluators
    from ltga.client.evaluation.python_process import PythonProcess

    if bool(command) == (function is not None):
        raise SpecError("give either --python MODULE:FUNCTION or -- COMMAND")
    if command and (batch or dask):
        raise SpecError("--batch and --dask go only with --python")
    if per_candidate and not command:
        raise SpecError("--per-candidate goes only with -- COMMAND")
    if program is None:
        program = command_identity(command) if function is None else function_identity(function)
    logger = logging.getLogger("ltga.evaluation")
    logger.addHandler(logging.StreamHandler())
    logger.setLevel(logging.INFO)
    # Leaving through the context managers ends the workers' processes too.
    on_termination(lambda *_: sys.exit())
    with contextlib.ExitStack() as stack:
        backend: Callable[[], Backend]
        count: int | Callable[[], int] = workers or 1
        if function is None:
            backend = Command(command, per_candidate).backend
        elif dask is None:
            backend = partial(PythonProcess, function, batch)
        else:
            cluster = stack.enter_context(dask_cluster(dask, function, batch, workers))
            backend, count = cluster.backend, cluster.count
        allowance = Allowance(max_evaluations, max_idle)
        evaluators = PoolEvaluators(endpoint, pool, backend, count, program, allowance)
        stack.enter_context(evaluators).serve()
    logger.info("left the pool after %s evaluations", f"{allowance.used:,}")
