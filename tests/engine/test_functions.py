import sys

import numba
import numpy as np
import pytest
from tests.support.engine import ALGORITHMS

from ltga.engine import (
    Problem,
    RunError,
    SpecError,
    solve,
)

never_works = numba.njit(lambda x: 1 // (x[0] - x[0]))


def test_a_compiled_function_that_raises_fails_that_evaluation():
    @numba.njit
    def fussy(x):
        if x[0] == 1:
            raise ValueError("first bit set")
        return x.sum()

    result = solve(fussy, variables=12, seed=1, max_evaluations=500)
    assert (result.best_fitness, result.error) == (11, "ValueError: first bit set")
    assert result.failed_evaluations > 0


def test_a_cfunc_is_refused():
    with pytest.raises(SpecError, match="cfunc"):
        solve(numba.cfunc("float64(float64)")(lambda x: x), variables=3)


@pytest.mark.parametrize("noisy", [False, True])
def test_the_largest_float_may_stand_for_forbidden(noisy):
    def cost(x):
        return sys.float_info.max if x[0] and x[1] else -x.sum()

    result = solve(cost, variables=30, maximize=False, noisy=noisy, seed=1, max_evaluations=3000)
    assert result.best_fitness == -29


def test_a_warm_starts_word_does_not_excuse_a_function_that_never_works():
    with pytest.raises(RunError, match=r"all failed.*ZeroDivisionError") as failure:
        solve(lambda x: 1 // 0, variables=30, warm_start=[([0] * 30, 5.0)])
    assert failure.value.result.best_fitness == 5


def test_a_misspelt_violation_fails_and_an_empty_error_does_not():
    with pytest.raises(RunError, match="not 'violations'"):
        solve(lambda x: {"fitness": 1, "violations": 5}, variables=30)
    assert solve(lambda x: {"fitness": 1, "error": None}, variables=2).best_fitness == 1


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_compiled_function_that_never_works_is_given_up_after_twenty_calls(algorithm):
    with pytest.raises(RunError, match="the first 20 candidates all failed"):
        solve(never_works, variables=30, algorithm=algorithm)


@pytest.mark.parametrize("function", [lambda x: x, lambda x: None, lambda x: (1, 2, 3)])
def test_a_compiled_function_that_returns_no_fitness_is_told_so(function):
    with pytest.raises(SpecError, match=r"^the function must return a fitness or"):
        solve(Problem(4, function=numba.njit(function)))


@pytest.mark.parametrize("how", [{}, {"batch": True}, {"compiled": True}, {"algorithm": "gom"}])
def test_a_space_of_mostly_nan_is_searched(how):
    def rarely_valid(x):
        return x.sum() if x[:8].sum() == 0 else np.nan

    if how.get("batch"):
        function = lambda rows: list(map(rarely_valid, rows))  # noqa: E731
    else:
        function = numba.njit(rarely_valid) if how.get("compiled") else rarely_valid
    how = {name: value for name, value in how.items() if name != "compiled"}
    result = solve(function, variables=30, seed=1, max_evaluations=3000, **how)
    assert result.best_fitness > 0 and result.history[-1].failed_evaluations > 20


def test_a_function_that_is_nan_everywhere_is_given_up_in_the_end():
    with pytest.raises(RunError, match="every evaluation failed: the fitness was nan"):
        solve(lambda x: np.nan, variables=12)
    with pytest.raises(RunError, match="the first 10,000 candidates all failed"):
        solve(lambda x: np.nan, variables=30, max_evaluations=10**9)
