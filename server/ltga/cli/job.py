"""The arguments that describe a run, which `solve` and `submit` share."""

import functools
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import msgspec

from ltga.cli.options import (
    objective_option,
    pairs_option,
    parameter_options,
    reference_option,
    take_objectives,
    together,
)
from ltga.core.errors import SpecError
from ltga.core.instance_file import decode_text, read_file, read_spec
from ltga.core.settings import SCALAR_SETTINGS
from ltga.core.spec import ProblemSpec
from ltga.core.start import Start, parse_starts
from ltga.core.text import one_line


@dataclass(frozen=True)
class Job:
    problem: ProblemSpec
    settings: dict[str, Any]  # the keywords of `solve` that were given


_OPTIONS = [
    click.argument("problem"),
    click.argument("file", required=False),
    pairs_option("-p", "--parameter", "parameters", help="A parameter of the problem."),
    parameter_options(SCALAR_SETTINGS),
    objective_option,
    reference_option,
    pairs_option("--metric-parameter", "metric_parameters", help="A parameter of the metric."),
    click.option(
        "--interactions", metavar="FILE", help="JSON: groups of variables known to interact."
    ),
    click.option(
        "--warm-start",
        metavar="FILE",
        multiple=True,
        help="Begin from JSON: an earlier run's --json answer, a solution, or a list of them.",
    ),
    click.option(
        "--warm-start-run",
        metavar="RUN",
        multiple=True,
        help="Begin from the best solution of an ended run on the server.",
    ),
]


def job_options(command: Callable[..., Any]) -> Callable[..., Any]:
    """Passes `job`."""

    @functools.wraps(command)
    def with_job(problem: str, file: str | None, parameters: Any, **given: Any) -> Any:
        _check_arguments(problem, file)
        settings = take_given(given, [setting.name for setting in SCALAR_SETTINGS])
        settings |= take_objectives(given)
        settings["metric_parameters"] = dict(given.pop("metric_parameters"))
        if (path := given.pop("interactions")) is not None:
            settings["interactions"] = _read_json(path, _interactions)
        starts = [start for path in given.pop("warm_start") for start in _read_json(path, _starts)]
        settings["warm_start"] = [*starts, *given.pop("warm_start_run")]
        return command(job=Job(read_spec(problem, file, dict(parameters)), settings), **given)

    decorated: Callable[..., Any] = together(_OPTIONS)(with_job)
    return decorated


def take_given(options: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """Removes the named options, and returns those that the user set."""
    return {name: value for name in names if (value := options.pop(name)) is not None}


def _check_arguments(problem: str, file: str | None) -> None:
    """Names the two usual slips, which would otherwise pass for a wrong name or a lost file."""
    if not re.fullmatch(r"[\w-]+", problem) and Path(problem).is_file():
        raise SpecError(
            f"name the problem before its file {one_line(problem)}; `ltga plugins` lists them"
        )
    for word in filter(None, (problem, file)):
        if re.match(r"\w+=", word) and not Path(word).exists():
            raise SpecError(f"a parameter needs -p before it: -p {one_line(word)}")


def _read_json(path: str, interpret: Callable[[Any], Any]) -> Any:
    data = read_file(path)
    try:
        return interpret(msgspec.json.decode(decode_text(data)))
    except (msgspec.DecodeError, SpecError, RecursionError) as error:
        raise SpecError(f"{path}: {error}") from None


def _interactions(given: Any) -> list[list[int | str]]:
    return msgspec.convert(given, list[list[int | str]])


def _starts(given: Any) -> tuple[Start, ...]:
    match given:
        case {"stop_reason": _, "best_solution": []}:
            raise SpecError("the earlier run has no solution")
        case {"stop_reason": _, "front": [dict(), *_] as front}:
            trials = msgspec.convert(front, list[dict[str, Any]])
            given = [trial.get("values") or trial.get("solution") for trial in trials]
        case {"stop_reason": _, "best_solution": solution}:
            given = [given.get("best_values") or solution]
        case [int(), *_]:
            given = [given]
    return parse_starts(given)
