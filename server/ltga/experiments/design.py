"""An experiment's TOML file."""

import tomllib
from collections.abc import Iterable
from importlib import resources
from itertools import chain
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from ltga.core.errors import SpecError
from ltga.core.instance_file import decode_text, read_file
from ltga.core.limits import MAX_POPULATION
from ltga.core.parameter import Scalar
from ltga.engine import algorithms_with
from ltga.experiments.tasks import Case

SCALES = ("quick", "medium", "full")
MAX_INSTANCES = 100_000  # Training instances are numbered from here, so none is ever a test.
RESERVED_SETTINGS = {"seed", "target", "maximize", "minimize", "threads"}

Count = Annotated[int, msgspec.Meta(ge=1, le=MAX_INSTANCES)]
# Labels go into file names and CSV cells.
Label = Annotated[str, msgspec.Meta(pattern=r"^\w[\w .=-]{0,59}\Z")]


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True, kw_only=True):
    pass


class Family(_Table, frozen=True, kw_only=True):
    """Instances of one problem, at several sizes."""

    label: Label
    plugin: str
    sizes: Annotated[list[Annotated[int, msgspec.Meta(ge=1)]], msgspec.Meta(min_length=1)]
    instances: Count = 1
    parameters: dict[str, Scalar] = {}
    size_parameter: str = "n"
    instance_parameter: str = "instance"
    growth: Literal["polynomial", "exponential"] = "polynomial"
    optimum: dict[int, float] = {}  # by size, where no exact solver fits
    largest: dict[str, int] = {}  # by a method's label: the last size that it is run on

    def case(self, size: int, instance: int) -> Case:
        numbers = {self.size_parameter: size, self.instance_parameter: instance}
        return Case(self.plugin, self.parameters | {k: v for k, v in numbers.items() if k})


class Training(_Table, frozen=True, kw_only=True):
    """The earlier runs that a method's model is fitted to, on each problem's smallest size."""

    settings: dict[str, Any]
    instances: Count = 10


class Method(_Table, frozen=True, kw_only=True):
    label: Label
    settings: dict[str, Any]
    training: Training | None = None

    @property
    def is_bisected(self) -> bool:
        has_population = self.settings.get("algorithm") in algorithms_with("population")
        return has_population and "population" not in self.settings


class TreeFigure(_Table, frozen=True, kw_only=True):
    plugin: str
    parameters: dict[str, Scalar] = {}
    settings: dict[str, Any] = {}


class Design(_Table, frozen=True, kw_only=True):
    title: str
    problems: Annotated[list[Family], msgspec.Meta(min_length=1)]
    methods: Annotated[list[Method], msgspec.Meta(min_length=1)]
    settings: dict[str, Any] = {}  # of every method that does not say otherwise
    runs: Count = 10
    max_population: Annotated[int, msgspec.Meta(ge=2, le=MAX_POPULATION)] = 65_536
    tree: TreeFigure | None = None

    def __post_init__(self) -> None:
        methods = [method.label for method in self.methods]
        for labels in (methods, [family.label for family in self.problems]):
            if len(set(labels)) < len(labels):
                raise ValueError(f"a label is used twice in {labels}")
        for family in self.problems:
            if len(set(family.sizes)) < len(family.sizes):
                raise ValueError(f"{family.label} lists a size twice")
            for label in family.largest.keys() - methods:
                raise ValueError(f"largest names {label!r}, which is no method's label")
            for size in family.optimum.keys() - family.sizes:
                raise ValueError(f"optimum names {size}, which is no size of {family.label}")
            for name in {family.size_parameter, family.instance_parameter} & {*family.parameters}:
                raise ValueError(f"{name} is set by {family.label}'s sizes and instances")
        for method in self.methods:
            method.settings.update(self.settings | method.settings)
            for name in method.settings.keys() & RESERVED_SETTINGS:
                raise ValueError(f"{method.label} cannot set {name}: the experiment does")
            if not isinstance(method.settings.get("metric_parameters", {}), dict):
                raise ValueError(f"the metric_parameters of {method.label} must be a table")


def shipped() -> dict[str, Path]:
    folder = Path(str(resources.files("ltga.experiments") / "shipped"))
    return {path.stem: path for path in sorted(folder.glob("*.toml"))}


def read_designs(sources: Iterable[str], scale: str) -> dict[str, Design]:
    """By name. A source is the path of a .toml file, a shipped experiment's name, or "all"."""
    if scale not in SCALES:
        raise SpecError(f"the scale must be one of {', '.join(SCALES)}, not {scale!r:.80}")
    designs = {}
    for source in chain.from_iterable(shipped() if one == "all" else [one] for one in sources):
        if (name := Path(source).stem) in designs:
            raise SpecError(f"two experiments are named {name}, and would share a folder")
        designs[name] = _read(source, scale)
    return designs


def _read(source: str, scale: str) -> Design:
    if not source.lower().endswith(".toml") and source not in shipped():
        names = ", ".join(shipped())
        raise SpecError(f"an experiment is a .toml file or one of all, {names}, not {source!r:.80}")
    content = read_file(shipped().get(source, source))
    try:
        table = _at_scale(tomllib.loads(decode_text(content)), scale)
        return msgspec.convert(table, Design, str_keys=True)
    except (ValueError, RecursionError) as error:
        raise SpecError(f"{source}: {error}") from None


def _at_scale(value: Any, scale: str) -> Any:
    """Any value may be a table with one for each scale."""
    if isinstance(value, list):
        return [_at_scale(item, scale) for item in value]
    if not isinstance(value, dict):
        return value
    if value and value.keys() <= set(SCALES):
        if scale not in value:
            raise ValueError(f"{value!r:.80} has nothing for the scale {scale}")
        return _at_scale(value[scale], scale)
    return {key: _at_scale(item, scale) for key, item in value.items()}
