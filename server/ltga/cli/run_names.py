"""A RUN on the command line is an id, or a name that one run alone has."""

import re
from itertools import islice

from ltga.client import Client
from ltga.client.errors import NotFoundError
from ltga.core.errors import SpecError

LISTED = 5


def run_id_of(client: Client, text: str) -> str:
    if re.fullmatch("[0-9a-f]{16}", text):
        return text
    candidates = client.runs(search=text) if text.strip() else ()
    ids = list(islice((run.id for run in candidates if run.name == text), LISTED))
    if not ids:
        raise NotFoundError(f"there is no run {text[:80]!r}")
    if len(ids) > 1:
        raise SpecError(
            f"several runs are named {text!r}, so give an id; the newest are {', '.join(ids)}"
        )
    return ids[0]
