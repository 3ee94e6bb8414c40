"""Ordered variables are searched as ordered, at ever finer resolution."""

import numpy as np
import pytest

from ltga.engine import Integer, Real, Term, solve
from ltga.engine.tactics.evolution.gaussian import Gaussian

REALS = {i: Real(-5, 5) for i in range(10)}


@pytest.fixture(autouse=True)
def without_the_slow_start(monkeypatch):
    """A Gaussian process would spend seconds on each of these."""
    monkeypatch.setattr("ltga.engine.tactics.bayesian.MOST_VARIABLES", 0)


def point(values):
    return np.fromiter(values.values(), float)


def minimized(function, variables, budget, target, **keywords):
    keywords = {"seed": 1, "max_evaluations": budget, "target": target, **keywords}
    return solve(function, variables=variables, maximize=False, **keywords)


@pytest.mark.parametrize(("seed", "parallelism"), [(1, 1), (2, 1), (3, 16), (4, 96)])
def test_a_shifted_sphere(seed, parallelism):
    centre = np.random.default_rng(seed).uniform(-5, 5, 10)
    result = minimized(
        lambda o: ((point(o) - centre) ** 2).sum(),
        REALS,
        3000,
        1e-8,
        seed=seed,
        parallelism=parallelism,
    )
    assert result.stop_reason == "target"


def test_a_function_that_no_quadratic_fits_with_its_optimum_on_bounds():
    centre = np.random.default_rng(1).uniform(-8, 8, 10)
    least = np.abs(centre - centre.clip(-5, 5)).sum()
    result = minimized(lambda o: np.abs(point(o) - centre).sum(), REALS, 4000, least + 1e-4)
    assert result.stop_reason == "target"


def test_the_distribution_learns_a_rotated_ellipsoid_as_fast_as_cma_es():
    """The reference implementations take about 4,300 evaluations."""
    random = np.random.default_rng(1)
    shape = np.linalg.qr(random.standard_normal((10, 10)))[0] * np.logspace(0, 3, 10)
    gaussian = Gaussian.around(np.full(10, 2.0), 2.0)
    for _ in range(500):
        points = gaussian.sample(random, 10)
        gaussian.update(points[((points @ shape) ** 2).sum(axis=1).argsort()])
    assert ((gaussian.mean @ shape) ** 2).sum() < 1e-8


def test_wide_and_logarithmic_ranges_are_searched_to_the_last_digit():
    space = {
        "n": Integer(-(10**9), 10**9),
        "m": Integer(1, 10**12, log=True),
        "rate": Real(1e-9, 1, log=True),
    }

    def miss(o):
        return abs(o["n"] - 123_456_789) + abs(o["m"] - 4321) + abs(o["rate"] * 1e7 - 1)

    found = minimized(miss, space, 3000, 1e-6).best_values
    assert found == {"n": 123_456_789, "m": 4321, "rate": pytest.approx(1e-7)}


def test_a_sorted_grid_does_better_than_a_shuffled_one():
    random, grid = np.random.default_rng(1), np.linspace(-5, 5, 101)
    centre, turn = random.choice(grid, 6), np.linalg.qr(random.standard_normal((6, 6)))[0]

    def valley(o):
        return ((turn @ (point(o) - centre) * np.logspace(0, 1, 6)) ** 2).sum()

    in_order = minimized(valley, dict.fromkeys(range(6), grid), 2000, 0)
    shuffled = minimized(valley, dict.fromkeys(range(6), random.permutation(grid)), 2000, 0)
    assert in_order.best_fitness == 0 < shuffled.best_fitness


def test_flags_and_reals_are_found_together():
    wanted = np.random.default_rng(1).integers(2, size=30)

    def miss(o):
        wrong = point(o)[:30] != wanted
        return wrong.sum() + np.abs(point(o)[30:] - 1.234 - wrong[:3] / 2).sum()

    space = dict.fromkeys(range(30), bool) | dict.fromkeys("xyz", Real(-5, 5))
    assert minimized(miss, space, 3000, 1e-5, parallelism=4).stop_reason == "target"


def test_a_run_continues_from_a_snapshot_as_if_never_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr("ltga.engine.driver.assembly.EPOCH_EVALUATIONS", 70)
    monkeypatch.setattr("ltga.engine.driver.assembly.EPOCH_SWEEPS", 0)
    monkeypatch.setattr("ltga.engine.driver.checkpoint.COST_FACTOR", 0)
    space = {"x": Real(-5, 5), "y": Real(-5, 5), "n": Integer(1, 999, log=True)}
    near = Term(["x", "y"], violations=lambda x, y: abs(x - y) - 1)

    def trials(budget, **keywords):
        result = minimized(
            lambda o: np.abs(point(o) - 2).sum(),
            space,
            budget,
            None,
            constraints=[near],
            parallelism=3,
            **keywords,
        )
        return [trial.values for trial in result.trials]

    trials(400, checkpoint=tmp_path / "run")
    assert trials(900, checkpoint=tmp_path / "run") == trials(900)


def test_an_optimum_on_a_known_constraint():
    at_least_one = Term(range(4), violations=lambda *x: 1 - sum(x))
    space = dict.fromkeys(range(4), Real(0, 1))
    result = minimized(
        lambda o: point(o) @ point(o), space, 2000, 0.25001, constraints=[at_least_one]
    )
    assert result.stop_reason == "target"


@pytest.mark.parametrize(
    "answer", [lambda x: 1.0, lambda x: 1e308 * x, lambda x: x if x < 0 else np.nan]
)
@pytest.mark.filterwarnings("error")
def test_flat_huge_and_failing_functions_upset_nothing(answer):
    space = {"x": Real(-1, 1), "y": Real(-1, 1)}
    assert (
        solve(lambda o: answer(o["x"]), variables=space, max_evaluations=800, seed=1).evaluations
        == 800
    )
