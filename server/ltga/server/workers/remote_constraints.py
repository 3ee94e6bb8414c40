"""Constraints whose function stays with the client, which serves it to a pool of its own.

The search waits for each verdict, so that it goes exactly as it would beside the function.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ltga.core.codec import Rows
from ltga.core.errors import LtgaError
from ltga.core.evaluator import Evaluator
from ltga.core.problem import Problem
from ltga.core.scale import Vector

POLL_SECONDS = 0.1


def constraints_pool(problem: Problem) -> str | None:
    computed = problem.constraints and problem.constraints.computed
    return computed.pool if computed else None


def checked_by(problem: Problem, evaluator: Evaluator, cancelled: Callable[[], bool]) -> Problem:
    assert problem.constraints and problem.constraints.computed
    computed = replace(problem.constraints.computed, function=_Check(evaluator, cancelled))
    return replace(problem, constraints=replace(problem.constraints, computed=computed))


@dataclass
class _Check:
    evaluator: Evaluator
    cancelled: Callable[[], bool]
    ids: Iterator[int] = field(default_factory=itertools.count)

    def __call__(self, rows: Rows) -> Vector:
        ids = np.fromiter(self.ids, np.int64, len(rows))
        self.evaluator.submit(ids, rows)
        violations, missing = np.empty(len(rows)), len(rows)
        while missing:
            if self.cancelled():
                raise KeyboardInterrupt  # by which a function ends a run with its best so far
            for answers in self.evaluator.collect(POLL_SECONDS):
                if not np.isfinite(answers.values).all():
                    cause = next(iter(answers.errors.values()), "it gave no finite violation")
                    raise LtgaError(f"a constraint's evaluator failed: {cause}")
                violations[answers.ids - ids[0]] = np.maximum(answers.values, 0.0)
                missing -= len(answers.ids)
        return violations
