"""Conversion between the core's dataclasses and their messages, by the names of their fields.

A new field of a dataclass needs only a field of the same name in its message. A fitness of
several objectives has a second one, whose name ends in `_values`.
"""

import dataclasses
import functools
import json
import numbers
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC
from enum import StrEnum
from typing import Any, TypeVar, get_args

import numpy as np
from google.protobuf.message import Message

from ltga.client.run import Run, RunState
from ltga.core.errors import SpecError
from ltga.core.objectives import Objectives
from ltga.core.parameter import Parameter, Scalar
from ltga.core.plugin_info import PluginInfo
from ltga.core.result import Result, StopReason
from ltga.core.settings import Settings
from ltga.core.spec import ProblemSpec
from ltga.core.start import Start
from ltga.core.text import fields_of
from ltga.core.update import FrontChange, Merge, Point, Update
from ltga.v1 import optimizer_pb2, run_pb2, spec_pb2

M = TypeVar("M", bound=Message)
T = TypeVar("T")
Field = Any  # a FieldDescriptor, whose class differs between protobuf's implementations

MIRRORS: dict[type[Message], type[Any]] = {
    spec_pb2.ProblemSpec: ProblemSpec,
    spec_pb2.Settings: Settings,
    run_pb2.Run: Run,
    run_pb2.Update: Update,
    run_pb2.Merge: Merge,
    run_pb2.FrontChange: FrontChange,
    run_pb2.Point: Point,
    run_pb2.Result: Result,
    optimizer_pb2.Plugin: PluginInfo,
    optimizer_pb2.Parameter: Parameter,
}
ENUMS: dict[str, type[StrEnum]] = {"StopReason": StopReason, "RunState": RunState}
# The repeated fields that their dataclass does not keep in a list.
_COLLECTIONS: dict[str, Callable[[Any], Any]] = {
    "parameters": tuple,
    "choices": tuple,
    "best_values": dict,
    "importance": dict,
    "objectives": lambda pairs: _objectives(list(pairs)),
    "reference": tuple,
    "fitness": tuple,
}


def to_message(value: Any, kind: type[M]) -> M:
    """`value` is the dataclass that `kind` mirrors, or a mapping of some of its fields."""
    message = kind()
    _fill(message, value)
    return message


def from_message(message: Message, kind: type[T]) -> T:
    given: dict[str, Any] = {}
    for field, optional in _fields(message.DESCRIPTOR):
        value = getattr(message, field.name)
        if field.name == "best_fitness":
            given[field.name] = read_fitness(message, field.name)
        elif field.has_presence and not message.HasField(field.name):
            if not optional:
                given[field.name] = None
        elif not (optional and field.is_repeated and not value):
            given[field.name] = _read(field, value)
    return kind(**given)


def read_field(message: Message, name: str) -> Any:
    return _read(message.DESCRIPTOR.fields_by_name[name], getattr(message, name))


def read_fitness(message: Message, name: str = "fitness") -> Any:
    """A tuple, a number or None."""
    several = tuple(getattr(message, f"{name}_values"))
    return several or (getattr(message, name) if message.HasField(name) else None)


@functools.cache
def _fields(descriptor: Any) -> list[tuple[Field, bool]]:
    """Each field, and whether the dataclass has a default for it."""
    kind = next(kind for message, kind in MIRRORS.items() if message.DESCRIPTOR is descriptor)
    return [
        (
            descriptor.fields_by_name[field.name],
            (field.default, field.default_factory) != (dataclasses.MISSING, dataclasses.MISSING),
        )
        for field in dataclasses.fields(kind)
    ]


def _is_map(field: Field) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def _fill(message: Message, value: Any) -> None:
    if writer := _WRITERS.get(message.DESCRIPTOR.name):
        writer(message, value)
        return
    for name, entry in (value if isinstance(value, Mapping) else fields_of(value)).items():
        if entry is not None:
            _write(message, name, entry)


def _write(message: Message, name: str, value: Any) -> None:
    field: Field = message.DESCRIPTOR.fields_by_name[name]
    try:
        if field.is_repeated:
            _write_many(field, getattr(message, name), value)
        elif field.message_type:
            getattr(message, name).SetInParent()
            _fill(getattr(message, name), value)
        elif name.endswith("fitness") and isinstance(value, tuple | list):
            getattr(message, f"{name}_values").extend(value)
            setattr(message, name, value[0])
        elif field.enum_type:
            setattr(message, name, _enum_numbers(field.enum_type)[value])
        else:
            setattr(message, name, _text(value) if field.type == field.TYPE_STRING else value)
    except SpecError:
        raise
    except (TypeError, ValueError, LookupError, AttributeError, OverflowError) as error:
        raise SpecError(f"{name} cannot be {value!r:.80}: {error}") from None


def _write_many(field: Field, container: Any, values: Any) -> None:
    if not field.message_type:
        container.extend(values)
    elif not _is_map(field):
        for value in values.items() if isinstance(values, Mapping) else values:
            _fill(container.add(), value)
    elif field.message_type.fields_by_name["value"].message_type:
        for key, value in values.items():
            _fill(container[key], value)
    elif field.name == "reference":
        container.update(values)
    else:
        container.update({key: _text(value) for key, value in values.items() if value is not None})


def _text(value: Any) -> str:
    """As a command line would give it. A parameter's type goes by its name."""
    value = value.tolist() if isinstance(value, np.generic | np.ndarray) else value
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value)
    text = value.__name__ if isinstance(value, type) else str(value)
    return text.encode(errors="backslashreplace").decode()


def _read(field: Field, value: Any) -> Any:
    if field.enum_type:
        return {number: name for name, number in _enum_numbers(field.enum_type).items()}[value]
    if not field.is_repeated:
        if field.full_name == "ltga.v1.Parameter.type":
            return next(kind for kind in get_args(Scalar) if kind.__name__ == value)
        return _read_one(value)
    if _is_map(field):
        return {key: _read_one(value[key]) for key in sorted(value)}
    entries = map(_read_one, value) if field.message_type else value
    return _COLLECTIONS.get(field.name, list)(entries)


def _read_one(value: Any) -> Any:
    if not isinstance(value, Message):
        return value
    if reader := _READERS.get(value.DESCRIPTOR.name):
        return reader(value)
    return from_message(value, MIRRORS[type(value)])


@functools.cache
def _enum_numbers(enum: Any) -> dict[StrEnum, int]:
    prefix = enum.values[0].name.removesuffix("UNSPECIFIED")
    return {member: enum.values_by_name[prefix + member.name].number for member in ENUMS[enum.name]}


def _write_scalar(message: spec_pb2.Scalar, value: Any) -> None:
    plain = value.item() if isinstance(value, np.generic) else value
    kinds = {bool: "boolean", int: "integer", float: "real"}
    if isinstance(plain, list | dict | None):
        message.json = json.dumps(plain)
        return
    _write(message, kinds.get(type(plain), "text"), plain)


def _read_scalar(message: spec_pb2.Scalar) -> Any:
    kind = message.WhichOneof("kind")
    if kind is None:
        raise SpecError("a value must set one of boolean, integer, real, text and json")
    if kind == "json":
        try:
            return json.loads(message.json)
        except (ValueError, RecursionError) as error:
            raise SpecError(f"a value is not valid JSON: {error}") from None
    return getattr(message, kind)


def _write_named_value(message: run_pb2.NamedValue, pair: tuple[str, Scalar]) -> None:
    message.name = _text(pair[0])
    _write_scalar(message.value, pair[1])


def _write_start(message: spec_pb2.Start, start: Start) -> None:
    if isinstance(start.solution, Mapping):
        _write(message, "values", start.solution)
    else:
        # True and 1.0 are positions to the engine, but not to protobuf.
        message.solution.extend(int(at) if at == int(at) else at for at in start.solution)
    if start.fitness is not None:
        _write(message, "fitness", start.fitness)
    message.violation = start.violation


def _read_start(message: spec_pb2.Start) -> Start:
    if message.solution and message.values:
        raise SpecError("warm_start: give a solution or values, not both")
    values = {name: _read_scalar(value) for name, value in message.values.items()}
    return Start(values or list(message.solution), read_fitness(message), message.violation)


def _write_objective(message: spec_pb2.Objective, pair: tuple[str, str]) -> None:
    message.name, message.maximize = pair[0], pair[1] == "maximize"


def _read_objective(message: spec_pb2.Objective) -> tuple[str, str]:
    if not message.HasField("maximize"):
        raise SpecError(f"the objective {message.name!r:.80} must set maximize to true or false")
    return message.name, "maximize" if message.maximize else "minimize"


def _objectives(pairs: list[tuple[str, str]]) -> Objectives:
    if len(objectives := Objectives(pairs)) < len(pairs):
        raise SpecError("two objectives have the same name")
    return objectives


def _write_interaction(message: spec_pb2.Interaction, group: Sequence[Any]) -> None:
    if isinstance(group, str):
        raise TypeError("each group must be a list of variables")
    for variable in group:
        named = not isinstance(variable, numbers.Integral)
        (message.names if named else message.positions).append(variable)


def _write_importance(message: run_pb2.Importance, pair: tuple[int | str, float]) -> None:
    _write(message, "name" if isinstance(pair[0], str) else "position", pair[0])
    message.share = pair[1]


def _read_importance(message: run_pb2.Importance) -> tuple[int | str, float]:
    return message.name if message.HasField("name") else message.position, message.share


_WRITERS: dict[str, Callable[[Any, Any], None]] = {
    "Scalar": _write_scalar,
    "NamedValue": _write_named_value,
    "Start": _write_start,
    "Objective": _write_objective,
    "Interaction": _write_interaction,
    "Importance": _write_importance,
    "Timestamp": lambda message, time: message.FromDatetime(time),
}
_READERS: dict[str, Callable[[Any], Any]] = {
    "Scalar": _read_scalar,
    "NamedValue": lambda message: (message.name, _read_scalar(message.value)),
    "Start": _read_start,
    "Objective": _read_objective,
    "Interaction": lambda message: [*message.positions, *message.names],
    "Importance": _read_importance,
    "Timestamp": lambda message: message.ToDatetime(UTC),
}
