"""A typed, described value that a user sets: a plugin's parameter or a run's setting."""

import math
import numbers
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from ltga.core.errors import SpecError

Scalar = bool | int | float | str

_NOUNS = {bool: "true or false", int: "an integer", float: "a finite number", str: "text"}


@dataclass(frozen=True)
class Parameter:
    name: str
    type: type[Scalar]
    description: str
    default: Scalar | None = None
    required: bool = False
    minimum: float | None = None
    maximum: float | None = None
    choices: tuple[str, ...] = ()

    @property
    def allowed(self) -> str:
        if self.choices:
            return "one of " + ", ".join(self.choices)
        lower = "" if self.minimum is None else f" from {self.minimum:,}"
        upper = "" if self.maximum is None else f" up to {self.maximum:,}"
        return _NOUNS[self.type] + lower + upper

    def convert(self, given: object) -> Scalar:
        """The value in this parameter's type; text is parsed, and what should be text is JSON."""
        plain = given.item() if isinstance(given, np.generic) else given
        try:
            if isinstance(plain, os.PathLike):
                plain = os.fspath(plain)
            if self.type is str and isinstance(plain, int | list | tuple | dict):
                plain = msgspec.json.encode(plain).decode()
            if self.type in (int, float) and isinstance(plain, str):
                plain = int(plain) if plain.strip().lstrip("+-").isdigit() else float(plain)
            value: Scalar = msgspec.convert(plain, self.type, strict=False)
        except (msgspec.ValidationError, TypeError, ValueError):
            raise self._refusal(given) from None
        if not self._admits(value):
            raise self._refusal(given)
        return value

    def _admits(self, value: Scalar) -> bool:
        if not isinstance(value, numbers.Real):
            return not self.choices or value in self.choices
        lower = -math.inf if self.minimum is None else self.minimum
        upper = math.inf if self.maximum is None else self.maximum
        return lower <= value <= upper and abs(value) != math.inf

    def _refusal(self, given: object) -> SpecError:
        return SpecError(f"{self.name} must be {self.allowed}, not {given!r:.80}")


def bind(owner: str, declared: Sequence[Parameter], given: Mapping[str, object]) -> dict[str, Any]:
    """Every declared parameter's value, converted or defaulted. An unknown name is an error."""
    names = [parameter.name for parameter in declared]
    for name in given:
        if name not in names:
            takes = ", ".join(names) or "none"
            raise SpecError(f"{owner} has no parameter {name!r:.80}; it takes: {takes}")
    bound: dict[str, Any] = {}
    for parameter in declared:
        value = given.get(parameter.name)
        if value is None and parameter.required:
            raise SpecError(f"{owner} needs the parameter {parameter.name}: {parameter.allowed}")
        bound[parameter.name] = parameter.default if value is None else parameter.convert(value)
    return bound
