"""Text and JSON that no reader, be it a parser or a terminal, can mistake for anything else."""

import json
from datetime import datetime
from typing import Any


def escaped(text: str) -> str:
    """One line, with control and other invisible characters spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def json_line(value: Any) -> str:
    """ASCII, with dataclasses as objects, and null for a number that JSON lacks."""
    line = json.dumps(value, default=_plain)
    if "NaN" in line or "Infinity" in line:
        return json.dumps(json.loads(line, parse_constant=lambda name: None))
    return line


def _plain(value: Any) -> Any:
    if isinstance(value, datetime):
        return value.isoformat()
    return value.__name__ if isinstance(value, type) else vars(value)
