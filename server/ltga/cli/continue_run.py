import signal
from collections.abc import Callable
from typing import Any

import click

from ltga.cli.connection import client_options
from ltga.cli.job import take_given
from ltga.cli.options import (
    json_option,
    parameter_options,
    reference_option,
    run_argument,
    take_objectives,
)
from ltga.cli.outcome import even_if_failed
from ltga.cli.reporting import Reporting
from ltga.cli.signals import on_termination
from ltga.cli.status import Status
from ltga.cli.terminal import say, show
from ltga.cli.with_command import (
    WithCommand,
    per_candidate_option,
    refuse_without_command,
    workers_option,
)
from ltga.client import Client
from ltga.core.dispatch.notice import PRIVATE_POOL, waiting_for_pool
from ltga.core.errors import SpecError
from ltga.core.result import Result, StopReason
from ltga.core.settings import CONTINUABLE_SETTINGS, SCALAR_SETTINGS
from ltga.core.update import Update


@click.command("continue", cls=WithCommand)
@run_argument
@parameter_options(each for each in SCALAR_SETTINGS if each.name in CONTINUABLE_SETTINGS)
@reference_option
@click.option(
    "--clear",
    type=click.Choice([name.replace("_", "-") for name in CONTINUABLE_SETTINGS]),
    metavar="OPTION",
    multiple=True,
    help="Lift one of these settings, as in --clear target.",
)
@workers_option
@per_candidate_option
@json_option
@client_options
def continue_run(
    run_id: str,
    clear: tuple[str, ...],
    command: list[str],
    workers: int | None,
    per_candidate: bool,
    as_json: bool,
    client: Client,
    **options: Any,
) -> Status:
    """Take up an ended run under new limits, and print its id.

    Limits count from the run's very beginning. One that is left out stays as it was.

    With COMMAND, it is evaluated here to its end, and its result is printed, as by `solve`.
    """
    changes = take_objectives(options)
    changes |= take_given(options, list(options))
    for option in clear:
        if changes.setdefault(option.replace("-", "_"), None) is not None:
            raise SpecError(f"--{option} and --clear {option} contradict each other; give one")
    _point_out_spent_limits(changes, client.get(run_id).progress or Update())
    if command:
        reporting = Reporting(as_json, model_file=None, quiet=False, targets={}, is_resumed=True)
        result = _continue_with(
            command, per_candidate, workers or 1, client, run_id, changes, reporting
        )
        status = reporting.conclude(result)
        return Status.INTERRUPTED if result.stop_reason is StopReason.CANCELLED else status
    refuse_without_command(workers=workers, per_candidate=per_candidate, json=as_json)
    run = client.continue_run(run_id, **changes)
    show(run.id)
    if PRIVATE_POOL.fullmatch(pool := str(run.problem.parameters.get("pool"))):
        say(waiting_for_pool(pool))
    return Status.DONE


def _point_out_spent_limits(changes: dict[str, Any], spent: Update) -> None:
    """Such a limit was probably meant as "this many more"."""
    counts = spent.evaluations, spent.seconds, spent.generation
    for unit, count in zip(("evaluations", "seconds", "generations"), counts, strict=True):
        if 0 < (changes.get(f"max_{unit}") or 0) <= count:
            say(f"limits count from the beginning: the run has spent {round(count, 3):,} {unit}")


def _continue_with(
    command: list[str],
    per_candidate: bool,
    workers: int,
    client: Client,
    run_id: str,
    changes: dict[str, Any],
    reporting: Reporting,
) -> Result:
    from ltga.client.evaluation import serving_command
    from ltga.client.evaluation.command import Command

    program, problem = Command(tuple(command), per_candidate), client.get(run_id).problem
    if problem.plugin != "remote":
        raise SpecError(f"-- COMMAND goes with the problem remote, not {problem.plugin}")
    pool = str(problem.parameters.get("pool", "default"))
    on_termination(signal.default_int_handler)
    with serving_command(client.endpoint, pool, program, workers) as evaluators:
        run = client.continue_run(run_id, **changes)
        with reporting.progress(vars(run.settings)) as on_update:
            listeners: list[Callable[[Update], None]] = [lambda _: evaluators.check(), on_update]
            try:
                return even_if_failed(lambda: client.result(run_id, on_update=listeners))
            except KeyboardInterrupt:
                client.cancel(run_id)
                return even_if_failed(lambda: client.result(run_id))
