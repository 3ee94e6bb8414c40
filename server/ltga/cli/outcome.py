"""Printing a run's result, and the exit status that goes with it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from ltga.cli.status import Status
from ltga.cli.terminal import fitness_text, say, show, show_table
from ltga.core.result import Result, RunError, StopReason
from ltga.core.text import fields_of, json_line
from ltga.core.trials.table import json_of


def even_if_failed(finish: Callable[[], Result]) -> Result:
    """A failed run's best so far is worth printing too."""
    try:
        return finish()
    except RunError as error:
        if error.result is None:
            raise
        return error.result


def print_result(result: Result, as_json: bool, *, stdout_taken: bool = False) -> None:
    if as_json:
        front = {"front": list(map(json_of, result.front))} if result.objectives else {}
        show(json_line(fields_of(result) | front))
        return
    write = say if stdout_taken else show
    if result.front_size:
        show_table(_front_table(result), write=write)
    elif result.best_values:
        for name, value in result.best_values.items():
            write(f"{name} = {_text(value)}")
    elif result.best_solution:
        write(" ".join(map(str, result.best_solution)))
    write(str(result))  # last, where a long solution leaves it on the screen


def _front_table(result: Result) -> list[list[str]]:
    """A row for each point: its trial's id, its objectives, and its variables."""
    front = result.front
    names = list(dict.fromkeys(name for trial in front for name in trial.values or ()))
    rows = [["id", *result.objectives, "|", *(names or ["solution"])]]
    for trial in front:
        fitness: Any = trial.fitness
        values = trial.values or {}
        cells = [_text(values[name]) if name in values else "-" for name in names]
        cells = cells or [" ".join(map(str, trial.solution))]
        rows.append([str(trial.id), *map(fitness_text, fitness), "|", *cells])
    return rows


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json_line(value)


def conclude(
    result: Result, as_json: bool, model_file: str | None, *, stdout_taken: bool = False
) -> Status:
    print_result(result, as_json, stdout_taken=stdout_taken)
    if model_file is not None and result.model:
        Path(model_file).write_text(result.model, encoding="utf-8")
    elif model_file is not None:
        say(f"warning: the run reports no learned model, so {model_file} is not written")
    if result.stop_reason is StopReason.FAILED:
        say(f"error: {result.error}")
        return Status.FAILED
    if result.best_fitness is None:
        say("error: the run ended with no solution" + (result.error and f": {result.error}"))
        return Status.FAILED
    if result.failed_evaluations:
        cause = result.error and f"; the latest: {result.error}"
        say(f"warning: failed evaluations: {result.failed_evaluations:,}{cause}")
    return Status.DONE if result.feasible else Status.INFEASIBLE
