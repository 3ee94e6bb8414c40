"""A RUN on the command line is an id, or a name that one run alone has."""

from __future__ import annotations

import re
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from ltga.core.errors import LtgaError, SpecError

if TYPE_CHECKING:
    from ltga.client import Client

LISTED = 5


def is_file(source: str) -> bool:
    """For a command that takes a file or a run. A file that is missing should be called that."""
    return Path(source).exists() or bool(re.search(r"/|\.[a-zA-Z]+$", source))


def run_id_of(client: Client, text: str) -> str:
    if re.fullmatch("[0-9a-f]{16}", text):
        return text
    candidates = client.runs(search=text) if text.strip() else ()
    ids = list(islice((run.id for run in candidates if run.name == text), LISTED))
    if not ids:
        raise LtgaError(f"there is no run {text[:80]!r}")
    if len(ids) > 1:
        raise SpecError(
            f"several runs are named {text!r}, so give an id; the newest are {', '.join(ids)}"
        )
    return ids[0]
