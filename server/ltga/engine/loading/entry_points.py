"""Finding plugins by their entry points, and building problems with them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import Any, get_args

from ltga.core.errors import LtgaError, SpecError
from ltga.core.instance_file import read_spec
from ltga.core.matrix_objects import labels_of
from ltga.core.parameter import Parameter, Scalar, bind
from ltga.core.plain import plain_names
from ltga.core.plugin_info import PluginKind
from ltga.core.problem import Problem
from ltga.core.spec import ProblemSpec
from ltga.core.text import describe, one_line
from ltga.core.variables import Variables
from ltga.engine.fault import fault_in_plugin
from ltga.engine.linkage.metric import Metric
from ltga.engine.linkage.structure import Structure
from ltga.engine.loading.contracts import MetricPlugin, ProblemPlugin
from ltga.engine.loading.instance import Instance

_CONTRACTS: dict[PluginKind, type] = {"problem": ProblemPlugin, "metric": MetricPlugin}


def load_problem(name: str, /, file: object = None, **parameters: Any) -> Problem:
    """The problem that the plugin `name` builds from a file, its parameters, or both.

    In place of a file's path, give a NumPy, SciPy or pandas matrix, a NetworkX graph, or a dict
    of weights by pairs of labels.
    """
    problem, labels = build_problem(read_spec(name, file, parameters)), labels_of(file)
    if not labels or problem.variables.names != plain_names(labels):
        return problem
    named = dict(zip(labels, problem.variables.domains, strict=True))
    return _with_source(replace(problem, variables=Variables.parse(named)), problem.source)


def build_problem(spec: ProblemSpec) -> Problem:
    plugin: ProblemPlugin = _load("problem", spec.plugin)
    parameters = bind(spec.plugin, plugin.parameters, spec.parameters)
    if spec.instance is None and plugin.instance == "required":
        raise SpecError(f"{spec.plugin} needs an instance file")
    if spec.instance is not None and plugin.instance == "none":
        raise SpecError(f"{spec.plugin} takes no instance file")
    try:
        problem = _build(plugin, spec, parameters)
    except SpecError as error:
        place = spec.plugin if spec.instance is None else spec.instance_name or "instance"
        raise type(error)(f"{one_line(place)}: {error}") from error.__cause__
    given = {name: parameters[name] for name, value in spec.parameters.items() if value is not None}
    return _with_source(replace(problem), replace(spec, parameters=given))


def _with_source(problem: Problem, source: ProblemSpec | None) -> Problem:
    object.__setattr__(problem, "source", source)
    return problem


def load_metric(name: str) -> MetricPlugin:
    plugin: MetricPlugin = _load("metric", name)
    return plugin


def build_metric(name: str, structure: Structure, given: Mapping[str, Scalar]) -> Metric:
    plugin, owner = load_metric(name), f"the metric {name}"
    parameters = bind(owner, plugin.parameters, given)
    metric = _call(owner, plugin.build, structure, **parameters)
    if not isinstance(metric, Metric):
        raise SpecError(f"{owner} built {type(metric).__name__}, not a PairMetric or ClusterMetric")
    return metric


def _build(plugin: ProblemPlugin, spec: ProblemSpec, parameters: dict[str, Any]) -> Problem:
    file = None if spec.instance is None else Instance.unpack(spec.instance, spec.instance_name)
    files = [] if plugin.instance == "none" else [file]
    problem = _call("the plugin", plugin.build, *files, **parameters)
    if not isinstance(problem, Problem):
        raise SpecError(f"the plugin built {type(problem).__name__}, not a Problem")
    return problem


def _call(owner: str, build: Callable[..., Any], /, *arguments: Any, **parameters: Any) -> Any:
    try:
        return build(*arguments, **parameters)
    except (LtgaError, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        raise SpecError(f"{owner} failed: {fault_in_plugin(error)}") from error


@cache
def installed(kind: PluginKind) -> dict[str, list[EntryPoint]]:
    """By name. Of several with one name the first is used: ours, or else by the alphabet."""
    found: dict[str, list[EntryPoint]] = {}
    for entry in entry_points(group=f"ltga.{kind}s"):
        found.setdefault(entry.name, []).append(entry)
    for rivals in found.values():
        if len(rivals) > 1:
            rivals.sort(
                key=lambda entry: (distribution_of(entry) != "ltga", distribution_of(entry))
            )
    return found


def distribution_of(entry: EntryPoint) -> str:
    return entry.dist.name if entry.dist else ""


def _load(kind: PluginKind, name: str) -> Any:
    known = installed(kind)
    if name not in known:
        raise SpecError(f"{kind} must be one of {', '.join(sorted(known))}, not {name!r:.80}")
    try:
        return import_plugin(kind, known[name][0])
    except SpecError as error:
        raise SpecError(f"the {kind} {name} cannot be loaded: {error}") from error.__cause__


def import_plugin(kind: PluginKind, entry: EntryPoint) -> Any:
    try:
        plugin = entry.load()
    except (Exception, SystemExit) as error:
        raise SpecError(one_line(describe(error))) from error
    if not isinstance(plugin, _CONTRACTS[kind]):
        raise SpecError(f"{entry.value} is not a {_CONTRACTS[kind].__name__}")
    match vars(plugin)["parameters"]:
        case [*declared] if all(map(_is_parameter, declared)):
            return plugin
    raise SpecError(
        f"the parameters of {entry.value} are not a tuple of Parameter of bool, int, float or str"
    )


def _is_parameter(declared: object) -> bool:
    return isinstance(declared, Parameter) and declared.type in get_args(Scalar)
