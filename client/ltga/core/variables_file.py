"""Variables written as TOML or JSON."""

import json
import tomllib
from typing import Any

from ltga.core.errors import SpecError
from ltga.core.variables import Variables


def variables_from_text(text: str, file_name: str = "") -> Variables:
    """The text is TOML if its file's name says so, and JSON otherwise."""
    toml = file_name.lower().endswith(".toml")
    try:
        given = tomllib.loads(text) if toml else json.loads(text, object_pairs_hook=unrepeated)
    except (ValueError, RecursionError) as error:
        raise SpecError(f"not valid {'TOML' if toml else 'JSON'}: {error}") from None
    return Variables.parse(given)


def unrepeated(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # JSON readers keep the last of two equal keys, which would drop a variable in silence.
    named: dict[str, Any] = {}
    for name, value in pairs:
        if name in named:
            raise ValueError(f"the name {name!r:.80} appears twice")
        named[name] = value
    return named
