import functools
import itertools

import numpy as np
import pytest

from ltga.core.spec import ProblemSpec
from ltga.engine import build_problem


def _score(problem, solution):
    terms, x = problem.terms, np.asarray(solution, np.int64)
    sums = np.concatenate([[0], np.cumsum(terms.strides * x[terms.members])])
    picked = terms.bases + np.diff(sums[terms.starts])
    assert (picked >= 0).all()
    violation = terms.violations[picked].sum() if len(terms.violations) else 0
    return terms.values[picked].sum(), violation


@pytest.fixture(scope="session")
def score():
    """A solution's fitness and violation, by the definition of `Terms` and without the engine."""
    return _score


@pytest.fixture(scope="session")
def landscape():
    """Every solution's fitness and violation."""

    def of(problem):
        solutions = itertools.product(*map(range, problem.variables.sizes))
        return {solution: _score(problem, solution) for solution in solutions}

    return of


@pytest.fixture(scope="session")
def read():
    def of(plugin, content, name="input", **parameters):
        data = content.encode() if isinstance(content, str) else content
        return build_problem(ProblemSpec(plugin, parameters, data, name))

    return of


@pytest.fixture(params=["embedded", "served"])
def solve(request):
    """`solve` in this process, and then through a real server, with a fixed seed."""
    if request.param == "served":
        solve = request.getfixturevalue("client").solve
    else:
        from ltga.engine import solve
    return functools.partial(solve, seed=1)


@pytest.fixture(params=["pyramid", "ltga", "gom", "ils"])
def how(request):
    """The settings of each algorithm, sized for small problems."""
    sizes = {"ltga": {"population": 16}, "gom": {"population": 16}, "ils": {"perturbation": 2}}
    return {"algorithm": request.param, **sizes.get(request.param, {})}
