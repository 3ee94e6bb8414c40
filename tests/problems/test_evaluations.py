"""What a user's function is asked, and what becomes of its answers."""

import itertools
import math
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from ltga.core.additive import additive_problem
from ltga.core.errors import SpecError
from ltga.core.result import RunError
from ltga.engine import load_problem


class Recorded:
    def __init__(self, function):
        self.function, self.calls = function, []

    def __call__(self, x):
        self.calls.append(tuple(x.tolist()))
        return self.function(x)


def rugged(x):
    """No structure to learn, so a search cannot finish early."""
    return hash(tuple(x.tolist())) % 10007


def needle(x):
    return float(x.all())


def test_a_warm_start_is_evaluated_and_kept(solve, how):
    result = solve(needle, variables=40, warm_start=[[1] * 40], max_evaluations=30, **how)
    assert (result.best_solution, result.best_fitness) == ([1] * 40, 1)


def test_a_warm_start_with_its_fitness_is_not_evaluated_again(solve):
    function = Recorded(needle)
    result = solve(function, variables=40, warm_start=[([1] * 40, 1.0)], max_evaluations=60)
    assert (result.best_solution, result.evaluations) == ([1] * 40, len(function.calls))
    assert (1,) * 40 not in function.calls


def test_the_search_goes_on_from_a_warm_start(solve):
    def near_needle(x):
        return max(0, x.sum() - 36)

    start = [0, 0] + [1] * 38
    result = solve(near_needle, variables=40, warm_start=[start], target=4, max_evaluations=300)
    assert result.best_fitness == 4


def test_a_warm_start_from_an_earlier_run_is_scored_afresh(solve):
    variables = {f"x{i}": ["low", "high"] for i in range(30)}
    earlier = solve(lambda x: [*x.values()].count("high"), variables=variables, target=30)
    later = solve(
        lambda x: float("low" not in x.values()),
        variables=variables,
        warm_start=earlier,
        max_evaluations=5,
    )
    assert (later.best_values, later.best_fitness) == (earlier.best_values, 1)


@pytest.mark.parametrize(("start", "message"), [([1, 1], "needs 3 values"), ([0, 2, 0], "0 to 1")])
def test_a_warm_start_must_fit(solve, start, message):
    with pytest.raises(SpecError, match=message):
        solve(sum, variables=3, warm_start=[start])


@pytest.mark.parametrize("maximize", [pytest.param(True, marks=pytest.mark.slow), False])
@pytest.mark.parametrize("failure", [math.nan, math.inf, -math.inf, None, (9, math.nan), "raise"])
def test_failures_are_counted_and_never_win(solve, failure, maximize):
    def score(x):
        if x[0] and failure == "raise":
            raise RuntimeError("the solver diverged")
        return failure if x[0] else x.sum()

    function = Recorded(score)
    result = solve(function, variables=7, maximize=maximize, max_evaluations=100)
    assert (result.best_solution[0], result.best_fitness) == (0, 6 if maximize else 0)
    assert result.failed_evaluations == sum(x[0] for x in function.calls) > 0
    assert result.evaluations == len(function.calls)


def test_a_failure_ranks_below_an_infeasible_answer(solve):
    result = solve(lambda x: math.nan if x[0] else (1, 1e300), variables=3)
    assert (result.best_solution[0], result.feasible, result.best_violation) == (0, False, 1e300)


def test_a_timeout_is_a_failure(solve):
    release = threading.Event()
    how = {"variables": 3, "evaluation_timeout": 0.1, "max_evaluations": 1}
    with ThreadPoolExecutor(4) as executor, pytest.raises(RunError, match="timed out") as raised:
        try:
            solve(lambda x: release.wait(), executor=executor, **how)
        finally:
            release.set()
    assert raised.value.result.failed_evaluations == 1


def test_twenty_failures_at_the_start_end_the_run_with_the_cause(solve, how):
    function = Recorded(lambda x: 1 / 0)
    with pytest.raises(RunError, match="ZeroDivisionError") as raised:
        solve(function, variables=60, parallelism=1, **how)
    assert raised.value.result.best_fitness is None
    assert len(function.calls) == 20
    # They were independent draws, not the neighbours of one unlucky candidate.
    pairs = itertools.combinations(np.array(function.calls), 2)
    assert min((a != b).sum() for a, b in pairs) > 10


def test_a_function_that_mostly_fails_is_still_searched(solve):
    result = solve(lambda x: math.nan if x[:2].any() else x.sum(), variables=30, target=28)
    assert result.best_fitness == 28


def test_a_function_that_breaks_midway_leaves_the_best_so_far(solve):
    function = Recorded(lambda x: rugged(x) if len(function.calls) <= 30 else 1 / 0)
    try:
        result = solve(function, variables=30, max_evaluations=200, parallelism=1)
    except RunError as error:
        result = error.result
    assert result.best_fitness == max(rugged(np.array(x)) for x in function.calls[:30])
    assert "ZeroDivisionError" in result.error


@pytest.mark.parametrize("parallelism", [pytest.param(1, marks=pytest.mark.slow), 8])
def test_no_candidate_is_asked_twice(solve, how, parallelism):
    function = Recorded(rugged)
    result = solve(function, variables=10, max_evaluations=400, parallelism=parallelism, **how)
    assert len(set(function.calls)) == len(function.calls) == result.evaluations


@pytest.mark.parametrize("algorithm", ["pyramid", "ils"])
def test_a_small_space_is_exhausted(solve, algorithm):
    function = Recorded(rugged)
    result = solve(function, variables=[3, 1, 4, 5], max_evaluations=10**6, algorithm=algorithm)
    assert (result.stop_reason, result.evaluations) == ("exhausted", 60)
    assert result.best_fitness == max(rugged(np.array(x)) for x in function.calls)


def test_noisy_reports_a_mean_and_not_the_luckiest_draw(solve):
    random = np.random.default_rng(0)
    function = Recorded(lambda x: 3 * x.sum() + random.normal())
    result = solve(function, variables=4, noisy=True, max_evaluations=600, parallelism=1)
    assert result.evaluations == len(function.calls) == 600
    assert result.best_solution == [1] * 4
    assert result.best_fitness == pytest.approx(12, abs=1)  # the luckiest is above 14


@pytest.mark.parametrize("more", [{}, {"parallelism": 8}, {"noisy": True}], ids=str)
def test_budgets_are_exact_from_one_up(solve, how, more):
    for budget in (1, 2, 3, 21):
        function = Recorded(rugged)
        result = solve(function, variables=30, max_evaluations=budget, **how, **more)
        assert result.evaluations == len(function.calls) == budget
        assert result.stop_reason == "max_evaluations"
        assert result.best_fitness == rugged(np.array(result.best_solution))


@pytest.mark.parametrize("black_box", [False, True])
def test_budgets_are_exact_with_terms(solve, score, how, black_box):
    problem = load_problem("spin-glass", n=400)
    for budget in (1, 2, 5):
        result = solve(problem, max_evaluations=budget, black_box=black_box, **how)
        assert result.evaluations == budget
        assert result.best_fitness == score(problem, result.best_solution)[0]


@pytest.mark.parametrize("sizes", [[2], [1], [1, 1], [5], [1, 3, 1]], ids=str)
def test_tiny_problems_end_at_their_optimum(solve, how, sizes):
    terms = additive_problem(sizes, [([i], range(size)) for i, size in enumerate(sizes)])
    for result in (solve(sum, variables=sizes, **how), solve(terms, max_evaluations=200, **how)):
        assert result.best_solution == [size - 1 for size in sizes]


def test_a_constant_is_its_own_optimum(solve, how):
    result = solve(lambda x: 7, variables=5, **how)
    assert (result.best_fitness, len(result.best_solution)) == (7, 5)
    assert solve(additive_problem(50, [([], [7])]), max_evaluations=200, **how).best_fitness == 7


def test_importance_comes_under_the_user_s_names(solve):
    space = {"small": range(8), 7: range(8), "idle": range(8)}
    result = solve(lambda v: 10 * v[7] + 3 * v["small"], variables=space, max_evaluations=40)
    assert list(result.importance) == [7, "small", "idle"]
    assert sum(result.importance.values()) == pytest.approx(1)
