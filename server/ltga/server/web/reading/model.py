"""What a run has learned of its variables: which matter, and which belong together."""

import functools
from pathlib import Path
from typing import Any

import numpy as np

from ltga.core.log.findings import MOST_VARIABLES, Findings
from ltga.core.trials.entry import pack, unpack
from ltga.server.web.reading.columns import VIOLATION
from ltga.server.web.reading.index import Index, opened

MOST_GROUPS, MOST_SHARES = 500, 100


def structure(path: Path) -> dict[str, Any]:
    with opened(path) as reading:
        findings, names = Findings.read(reading.file), reading.names(MOST_VARIABLES + 1)
    is_too_large = len(names) > MOST_VARIABLES
    return {
        "most_variables": MOST_VARIABLES if is_too_large else None,
        "names": names if findings.tree or findings.interactions else [],
        "tree": [[merge.left, merge.right, merge.distance] for merge in findings.tree],
        "interactions": findings.interactions[:MOST_GROUPS],
        "interaction_count": len(findings.interactions),
    }


def importance(path: Path) -> dict[str, Any]:
    """As the run's result will give it. This loads numba, and may have to compile."""
    with opened(path) as reading:
        index, trials, shares = reading.index, reading.trials, {}
        answered = np.flatnonzero(~np.isnan(trials[VIOLATION]))
        if index.variables and len(index.variables) <= MOST_VARIABLES and len(answered):
            from ltga.engine.model.importance import ROWS, ROWS_PER_VARIABLE

            first = trials.at(answered[: ROWS + ROWS_PER_VARIABLE * len(index.variables)])
            shares = _shares(index, pack(first))
    listed = [(f"x{key}" if isinstance(key, int) else key, share) for key, share in shares.items()]
    return {"shares": listed[:MOST_SHARES]}


@functools.lru_cache(16)
def _shares(index: Index, packed: bytes) -> dict[Any, float]:
    from ltga.engine.accounts.individual import Cohort
    from ltga.engine.model.importance import importance

    assert index.variables
    entries = unpack(packed)
    rows = np.array([np.frombuffer(entry.candidate, np.uint8) for entry in entries])
    values = np.array([entry.answer.values for entry in entries]) * index.signs
    return importance(index.variables, Cohort(rows, np.insert(values, 0, 0.0, axis=1)))
