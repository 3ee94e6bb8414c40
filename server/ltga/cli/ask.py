from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ltga.cli.connection import optional_endpoint_options
from ltga.cli.job import take_given
from ltga.cli.options import objective_option, parameter_options, reference_option, take_objectives
from ltga.cli.status import Status
from ltga.cli.study_options import opened_study, study_argument
from ltga.cli.terminal import say, show
from ltga.core.errors import SpecError
from ltga.core.limits import MAX_PARALLELISM
from ltga.core.settings import SCALAR_SETTINGS
from ltga.core.text import json_line
from ltga.core.trials.table import write_csv

if TYPE_CHECKING:
    from ltga.client import Endpoint

_NOT_FOR_STUDIES = ("max_seconds", "evaluation_timeout", "parallelism", "threads", "black_box")
_SETTINGS = [setting for setting in SCALAR_SETTINGS if setting.name not in _NOT_FOR_STUDIES]


@click.command()
@study_argument
@click.argument("variables", required=False)
@click.option(
    "-n",
    "--count",
    type=click.IntRange(1, MAX_PARALLELISM),
    default=1,
    metavar="N",
    help="How many trials. Default: 1.",
)
@click.option("--pending", is_flag=True, help="Print those that were asked and not told instead.")
@click.option(
    "--lease-seconds",
    type=float,
    metavar="NUMBER",
    help="With --server: give a trial again if it is not told within this time.",
)
@click.option("--json", "as_json", is_flag=True, help="Answer in JSON Lines. Default: CSV.")
@parameter_options(_SETTINGS)
@objective_option
@reference_option
@optional_endpoint_options
def ask(
    source: str,
    variables: str | None,
    count: int,
    pending: bool,
    lease_seconds: float | None,
    as_json: bool,
    endpoint: Endpoint | None,
    **options: Any,
) -> Status:
    """Print trials to evaluate, for `ltga tell` to take back.

    The first call makes the study from VARIABLES, a TOML or JSON file, and the settings. On a
    server, `ltga submit study VARIABLES` does that.
    """
    keywords = take_given(options, [setting.name for setting in _SETTINGS])
    keywords |= take_objectives(options)
    if endpoint is not None and (variables or keywords):
        raise SpecError("a server's study gets its variables and settings from `ltga submit study`")
    if endpoint is None and lease_seconds is not None:
        raise SpecError("--lease-seconds goes only with --server; --pending lists what is out")
    if endpoint is None and variables is None and not Path(source).exists():
        raise SpecError(f"there is no checkpoint {source}; to begin one, name a file of variables")
    lease: dict[str, Any] = {} if lease_seconds is None else {"lease_seconds": lease_seconds}
    with opened_study(source, endpoint, variables=variables, **keywords) as study:
        trials = study.pending if pending else study.ask(count, **lease)
        if len(trials) < count and not pending:
            say(f"no more trials: {study.stop_reason or 'all the others are pending'}")
    if as_json:
        for trial in trials:
            named = (
                {"solution": trial.solution} if trial.values is None else {"values": trial.values}
            )
            show(json_line({"id": trial.id, **named}))
    elif trials:
        write_csv(sys.stdout, trials, untold=True)
    return Status.DONE if trials or pending else Status.NO_MORE_TRIALS
