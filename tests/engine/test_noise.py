import numpy as np
import pytest

from ltga.core.as_problem import as_problem
from ltga.engine import Settings, run, solve

WEIGHTS = np.random.default_rng(0).random(52)


def linear(deviation, seed, calls=None):
    rng = np.random.default_rng(seed)

    def function(x):
        if calls is not None:
            calls.append(x.tobytes())
        return WEIGHTS @ x + rng.normal(0, deviation)

    return function


def test_declaring_noise_costs_nothing_while_the_search_gains():
    plain, declared = [], []
    for calls, noisy in ((plain, False), (declared, True)):
        solve(linear(0.01, 0, calls), variables=52, seed=1, max_evaluations=100, noisy=noisy)
    assert plain[:30] == declared[:30]
    assert len(set(declared)) >= 90


def test_declaring_noise_gives_a_better_solution_and_an_honest_mean():
    gaps, errors = {False: [], True: []}, {False: [], True: []}
    for noisy in (False, True):
        for seed in range(4):
            how = {"variables": 52, "seed": seed, "max_evaluations": 1500, "noisy": noisy}
            result = solve(linear(0.5, seed), **how)
            gaps[noisy].append(WEIGHTS.sum() - WEIGHTS @ result.best_solution)
            errors[noisy].append(result.best_fitness - WEIGHTS @ result.best_solution)
    assert np.mean(gaps[True]) <= np.mean(gaps[False])
    assert abs(np.mean(errors[True])) < 0.15 < 1 < np.mean(errors[False])


@pytest.mark.parametrize("parallelism", [1, 8])
def test_a_lucky_draw_does_not_reach_the_target(parallelism):
    how = {"target": WEIGHTS.sum() + 0.5, "max_evaluations": 2000, "parallelism": parallelism}
    reasons = [
        solve(linear(0.5, 0), variables=52, seed=1, noisy=noisy, **how).stop_reason
        for noisy in (False, True)
    ]
    assert reasons == ["target", "max_evaluations"]


def test_a_leader_that_has_stood_is_measured_before_the_run_ends():
    calls = []

    def lucky_at_first(x):
        calls.append(x)
        return 100.0 if len(calls) == 1 else -1.0 * (x != calls[0]).sum()

    def stop_later(x):
        if len(calls) == 200:
            raise KeyboardInterrupt
        return lucky_at_first(x)

    result = run(as_problem(stop_later, variables=52), Settings(seed=1, noisy=True))
    assert (result.stop_reason, result.best_fitness) == ("cancelled", 0.0)
