"""Variables written as TOML or JSON."""

import json
import os
import tomllib
from collections.abc import Callable
from typing import Any, TypeVar

from ltga.core.choice import Choice
from ltga.core.errors import SpecError
from ltga.core.instance_file import decode_text, read_file
from ltga.core.text import one_line
from ltga.core.variables import Variables

Read = TypeVar("Read")


def as_variables(given: Any) -> Variables:
    """From what `Variables.parse` takes, or the path of a TOML or JSON file."""
    if isinstance(given, str | os.PathLike):
        return from_file(given, variables_from_text)
    return Variables.parse(given)


def from_file(path: str | os.PathLike[str], read: Callable[[str, str], Read]) -> Read:
    name, data = os.fspath(path), read_file(path)
    try:
        return read(decode_text(data), name)
    except SpecError as error:
        raise type(error)(f"{one_line(name)}: {error}") from None


def variables_from_text(text: str, file_name: str = "") -> Variables:
    return variables_of_file(parse_text(text, file_name))


def variables_of_file(given: Any) -> Variables:
    """JSON has no date, NaN or infinity, so an evaluator would be sent mere text for one."""
    variables = Variables.parse(given)
    for name, domain in zip(variables.names, variables.domains, strict=True):
        if isinstance(domain, Choice) and not domain.is_plain:
            raise SpecError(
                f"variable {name!r:.80}: a file's values are text, booleans, finite reals, 64-bit "
                f"integers, null, or arrays and objects of those, not {list(domain)!r:.80}"
            )
    return variables


def parse_text(text: str, file_name: str) -> Any:
    """The text is TOML if its file's name says so, and JSON otherwise."""
    toml = file_name.lower().endswith(".toml")
    try:
        return tomllib.loads(text) if toml else json.loads(text, object_pairs_hook=unrepeated)
    except (ValueError, RecursionError) as error:
        raise SpecError(f"not valid {'TOML' if toml else 'JSON'}: {error}") from None


def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # JSON readers keep the last of two equal keys, which would drop a variable in silence.
    named: dict[str, Any] = {}
    for name, value in pairs:
        if name in named:
            raise ValueError(f"the name {name!r:.80} appears twice")
        named[name] = value
    return named
