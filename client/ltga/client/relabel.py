"""A server knows names as text and choices as JSON. The caller has the objects themselves."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from ltga.core.errors import SpecError
from ltga.core.result import Result
from ltga.core.settings import Settings
from ltga.core.start import Start
from ltga.core.update import Update
from ltga.core.variables import Variables

Report = TypeVar("Report", Update, Result)


def for_server(settings: Settings, variables: Variables) -> Settings:
    if not variables.named:
        return settings
    starts = []
    for number, start in enumerate(settings.warm_start, 1):
        try:
            starts.append(_plain_start(start, variables))
        except SpecError as error:
            raise SpecError(f"warm_start {number}: {error}") from None
    groups = [[_plain_name(name, variables) for name in group] for group in settings.interactions]
    return replace(settings, warm_start=starts, interactions=groups)


def for_caller(report: Report, variables: Variables | None) -> Report:
    if variables is None or variables.named is None:
        return report

    def own(names: list[Any]) -> list[Any]:
        return [variables.names[place] for place in variables.members(names)]

    changes: dict[str, Any] = {}
    if report.best_solution:
        changes["best_values"] = variables.own_values(report.best_values or {})
    if isinstance(report, Update):
        changes["inactive"] = report.inactive and own(report.inactive)
    else:
        changes["interactions"] = list(map(own, report.interactions))
        shares = report.importance
        changes["importance"] = dict(zip(own(list(shares)), shares.values(), strict=True))
    return replace(report, **changes)


def _plain_start(start: Start, variables: Variables) -> Start:
    if not isinstance(start.solution, Mapping):
        return start
    values = variables.values_of(variables.solution_of(start.solution))
    return replace(start, solution=variables.plain_values(values or {}))


def _plain_name(name: Any, variables: Variables) -> Any:
    place = variables.place_of(name)
    return name if place is None else variables.plain_names[place]
