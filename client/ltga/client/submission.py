"""From what a caller passes to `Client.solve` to the spec that a server is sent."""

import dataclasses
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ltga.client.messages import to_message
from ltga.client.relabel import for_server
from ltga.core.as_problem import as_problem, spec_of, with_objectives
from ltga.core.constraints import Constraints
from ltga.core.errors import SpecError
from ltga.core.function import UserFunction
from ltga.core.instance_file import read_spec
from ltga.core.matrix_objects import labels_of
from ltga.core.problem import Problem
from ltga.core.settings import Settings
from ltga.core.spec import STUDY, ProblemSpec
from ltga.core.variables import Variables
from ltga.v1 import spec_pb2

_SETTING_NAMES = {"minimize", *(setting.name for setting in dataclasses.fields(Settings))}


@dataclass(frozen=True)
class Submission:
    problem: ProblemSpec
    settings: Settings
    variables: Variables | None = None  # where the caller gave them as objects
    function: UserFunction | None = None  # to be evaluated on this side, for the spec's pool
    constraints: Constraints | None = None  # whose functions are called on this side too

    def message(self) -> spec_pb2.RunSpec:
        parts = {"problem": self.problem, "settings": self.settings}
        return to_message(parts, spec_pb2.RunSpec)


def submission_of(
    problem: Any, file: object, keywords: Mapping[str, Any], request_id: str
) -> Submission:
    if isinstance(problem, str):
        return _of_plugin(problem, file, keywords)
    if file is not None:
        raise SpecError("a file goes only with a plugin's name")
    if isinstance(problem, ProblemSpec):
        return Submission(problem, Settings.from_keywords(**keywords))
    return _of_object(problem, request_id, **keywords)


def study_submission(variables: Any, constraints: Any, keywords: Mapping[str, Any]) -> Submission:
    if variables is None:
        raise SpecError("a study needs variables, or the id of one")
    # No function is ever called, so any will do.
    given = _of_object(print, "", variables, constraints=constraints, **keywords)
    spec = dataclasses.replace(given.problem, plugin=STUDY, parameters={})
    return Submission(spec, given.settings, given.variables)


def _of_plugin(name: str, file: object, keywords: Mapping[str, Any]) -> Submission:
    settings = {key: value for key, value in keywords.items() if key in _SETTING_NAMES}
    parameters = {key: value for key, value in keywords.items() if key not in _SETTING_NAMES}
    parameters |= parameters.pop("parameters", {})
    spec, parsed = read_spec(name, file, parameters), Settings.from_keywords(**settings)
    if not (labels := labels_of(file)):
        return Submission(spec, parsed)
    # Only the names are translated. The plugin decides whether these are bits or spins.
    variables = Variables.parse(dict.fromkeys(labels, range(-1, 2)))
    return Submission(spec, for_server(parsed, variables), variables)


def _of_object(
    given: Any,
    request_id: str,
    /,
    variables: Any = None,
    batch: bool = False,
    constraints: Any = None,
    **rest: Any,
) -> Submission:
    problem = as_problem(given, variables=variables, batch=batch, constraints=constraints)
    declared, settings = with_objectives(problem, Settings.from_keywords(**rest))
    settings = for_server(settings, problem.variables)
    if settings.maximize is None:
        settings = dataclasses.replace(settings, maximize=problem.maximize)
    if problem.function is None or problem.source is not None:
        return Submission(spec_of(problem), settings, problem.variables)
    if settings.parallelism is None and not problem.batch:
        settings = dataclasses.replace(settings, parallelism=1)  # as embedded, for the same result
    # A pool of the run's own, and the same again if the request is repeated.
    pool = f"client-{hashlib.sha256(request_id.encode()).hexdigest()[:32]}"
    known = problem.constraints and problem.constraints.computed_by(constraints_pool(pool))
    remote = Problem(problem.variables, problem.maximize, pool=pool, constraints=known)
    function = UserFunction.of(declared)
    return Submission(spec_of(remote), settings, problem.variables, function, problem.constraints)


def constraints_pool(pool: str) -> str:
    return f"{pool}-constraints"
