"""Text and JSON that no reader, be it a parser or a terminal, can mistake for anything else."""

import json
from dataclasses import fields
from datetime import datetime
from typing import Any

LONGEST_LINE = 500


def escaped(text: str) -> str:
    """One line, with control and other invisible characters spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def one_line(text: str) -> str:
    """Someone else's text, made short and harmless for a message."""
    line = escaped(text[: LONGEST_LINE + 1])
    return line if len(line) <= LONGEST_LINE else line[: LONGEST_LINE - 3] + "..."


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}"


def json_line(value: Any) -> str:
    """ASCII, with dataclasses as objects, and null for a number that JSON lacks."""
    line = json.dumps(value, default=_plain)
    if "NaN" in line or "Infinity" in line:
        return json.dumps(json.loads(line, parse_constant=lambda name: None))
    return line


def fields_of(record: Any) -> dict[str, Any]:
    """Of a dataclass, which `asdict` would copy deeply."""
    return {field.name: getattr(record, field.name) for field in fields(record)}


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return value.__name__ if isinstance(value, type) else fields_of(value)
