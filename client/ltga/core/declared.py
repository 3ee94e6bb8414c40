"""Dataclasses whose fields are parameters, so that options and checks follow from one place."""

from collections.abc import Iterable
from dataclasses import field, fields, replace
from typing import Any

from ltga.core.parameter import Parameter, Scalar


def declare(kind: type[Scalar], description: str, default: Any = None, **bounds: Any) -> Any:
    parameter = Parameter("", kind, description, default, **bounds)
    return field(default=default, metadata={"parameter": parameter})


def parameters_of(kind: type) -> tuple[Parameter, ...]:
    declared = (each for each in fields(kind) if each.metadata)
    return tuple(replace(each.metadata["parameter"], name=each.name) for each in declared)


def convert_fields(frozen: object, parameters: Iterable[Parameter]) -> None:
    """For `__post_init__`. None stands for the default."""
    for parameter in parameters:
        given = getattr(frozen, parameter.name)
        if given is not parameter.default:
            value = parameter.default if given is None else parameter.convert(given)
            object.__setattr__(frozen, parameter.name, value)
