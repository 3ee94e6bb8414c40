import pytest
from tests.support.engine import ALGORITHMS, essence, hidden_traps

from ltga.engine import (
    load_problem,
    solve,
)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("black_box", [False, True])
def test_threads_change_nothing_and_keep_the_budget_exact(glass, algorithm, black_box):
    how = {"algorithm": algorithm, "black_box": black_box, "parallelism": 5, "seed": 3}
    if algorithm in ("ltga", "gom"):
        how["population"] = 12
    results = [solve(glass, threads=threads, max_evaluations=601, **how) for threads in (1, 2, 4)]
    assert essence(results[0]) == essence(results[1]) == essence(results[2])
    assert results[0].evaluations == 601 or results[0].stop_reason in ("converged", "stalled")


@pytest.mark.parametrize("black_box", [False, True])
def test_threads_reach_a_target_alike(black_box):
    problem = load_problem("spin-glass", n=144)
    target = solve(problem, seed=0, max_generations=10).best_fitness
    how = {"seed": 1, "parallelism": 4, "black_box": black_box, "target": target}
    one, two = (solve(problem, threads=threads, **how) for threads in (1, 2))
    assert one.stop_reason == "target"
    assert essence(one) == essence(two)


@pytest.mark.parametrize("parallelism", [1, 7, pytest.param(4096, marks=pytest.mark.slow)])
def test_a_batch_function_is_searched_as_a_plain_one(parallelism):
    how = {"variables": 40, "seed": 1, "parallelism": parallelism, "max_evaluations": 6000}
    assert essence(solve(hidden_traps(10), **how)) == essence(
        solve(hidden_traps(10), batch=True, **how)
    )
