from __future__ import annotations

import contextlib
import signal
import uuid
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from ltga.cli.connection import optional_endpoint_options
from ltga.cli.job import Job, job_options
from ltga.cli.options import name_option
from ltga.cli.outcome import even_if_failed
from ltga.cli.reporting import Reporting, reporting_options
from ltga.cli.signals import on_termination
from ltga.cli.status import Status
from ltga.cli.with_command import (
    WithCommand,
    per_candidate_option,
    refuse_without_command,
    workers_option,
)
from ltga.core.as_problem import with_objectives
from ltga.core.errors import SpecError
from ltga.core.evaluator import LANES_PER_EVALUATOR
from ltga.core.result import Result, StopReason
from ltga.core.settings import Settings
from ltga.core.update import Update

if TYPE_CHECKING:
    from ltga.client import Endpoint
    from ltga.client.evaluation.command import Command


@click.command(cls=WithCommand)
@job_options
@workers_option
@per_candidate_option
@click.option("--checkpoint", metavar="FILE", help="Save the run here, and resume it from here.")
@name_option
@reporting_options
@optional_endpoint_options
def solve(
    job: Job,
    command: list[str],
    workers: int | None,
    per_candidate: bool,
    checkpoint: str | None,
    name: str,
    reporting: Reporting,
    endpoint: Endpoint | None,
) -> Status:
    """Optimize a problem, and print the best solution.

    `ltga plugins` lists the problems. The problem `remote` takes its fitness from COMMAND, which
    reads one JSON candidate a line and answers one line each, or with --per-candidate is an
    ordinary script. Ctrl-C gives the best so far.
    """
    program = None
    if command:
        from ltga.client.evaluation.command import Command

        program = Command(tuple(command), per_candidate)
        workers = workers or 1
        job.settings.setdefault("parallelism", 1 if workers == 1 else LANES_PER_EVALUATOR * workers)
    else:
        refuse_without_command(workers=workers, per_candidate=per_candidate)
    if reporting.model_file is not None:
        job.settings["report_model"] = True
    on_termination(signal.default_int_handler)

    if endpoint is None and name:
        raise SpecError("--name goes only with --server")
    if endpoint is None:
        result = _solve_here(job, program, workers or 1, checkpoint, reporting)
    elif checkpoint is None:
        job.settings["name"] = name
        result = _solve_on_server(job, program, workers or 1, endpoint, reporting)
    else:
        raise SpecError("--checkpoint does not go with --server, which keeps its own")
    status = reporting.conclude(result)
    return Status.INTERRUPTED if result.stop_reason is StopReason.CANCELLED else status


def _solve_here(
    job: Job, command: Command | None, workers: int, checkpoint: str | None, reporting: Reporting
) -> Result:
    from ltga import engine

    if any(isinstance(start, str) for start in job.settings["warm_start"]):
        raise SpecError("--warm-start-run goes only with --server")
    settings = Settings.from_keywords(**job.settings)
    problem, settings = with_objectives(engine.build_problem(job.problem), settings)
    if command and problem.pool is None:
        raise SpecError(f"-- COMMAND goes with the problem remote, not {job.problem.plugin}")
    if not command and problem.pool is not None:
        raise SpecError(f"{job.problem.plugin} needs -- COMMAND, or --server and evaluators there")

    with contextlib.ExitStack() as stack:
        evaluator = None
        if command:
            from ltga.client.evaluation import command_evaluator

            programs = command_evaluator(
                command,
                problem.variables,
                workers,
                settings.evaluation_timeout,
                settings.parallelism,
                settings.objectives.names,
            )
            evaluator = stack.enter_context(programs)
        on_update = stack.enter_context(reporting.progress(job.settings))
        return even_if_failed(
            lambda: engine.run(
                problem, settings, evaluator=evaluator, on_update=on_update, checkpoint=checkpoint
            )
        )


def _solve_on_server(
    job: Job, command: Command | None, workers: int, endpoint: Endpoint, reporting: Reporting
) -> Result:
    from ltga.client import Client

    problem = job.problem
    listeners: list[Callable[[Update], None]] = []
    with contextlib.ExitStack() as stack:
        if command:
            from ltga.client.evaluation import serving_command

            if problem.plugin != "remote":
                raise SpecError(f"-- COMMAND goes with the problem remote, not {problem.plugin}")
            # A pool of its own, or it would trade candidates with others' runs and programs.
            parameters = {"pool": f"solve-{uuid.uuid4().hex}", **problem.parameters}
            problem = replace(problem, parameters=parameters)
            pool = str(parameters["pool"])
            evaluators = stack.enter_context(serving_command(endpoint, pool, command, workers))
            listeners.append(lambda update: evaluators.check())  # or the run would wait in vain
        client = stack.enter_context(Client(endpoint))
        listeners.append(stack.enter_context(reporting.progress(job.settings)))
        return even_if_failed(lambda: client.solve(problem, on_update=listeners, **job.settings))
