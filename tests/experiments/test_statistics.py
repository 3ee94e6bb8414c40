import math

import numpy as np
import pytest

from ltga.experiments.bisection import smallest_population
from ltga.experiments.rows import Row
from ltga.experiments.statistics import fit, geometric_mean, growths, ratios, samples_of
from ltga.experiments.tables import summary


def row(size, instance, evaluations, success=True):
    return Row("p", size, instance, "m", 0, 10, success, 1.0, 1.0, evaluations, 0, 1, 0.1)


def test_bisection_is_within_five_percent():
    for needed in range(2, 3_000):
        found = smallest_population(lambda size, needed=needed: size >= needed, 3_000)
        assert needed <= found <= needed * 1.05


def test_bisection_gives_up_at_the_largest_population():
    tried = []
    assert smallest_population(tried.append, 100) is None
    assert tried == [16, 32, 64, 100]


@pytest.mark.parametrize(
    ("growth", "curve"),
    [("polynomial", lambda n: 3 * n**1.5), ("exponential", lambda n: 3 * 1.5**n)],
)
def test_intervals_hold_the_truth_nineteen_times_in_twenty(growth, curve):
    random, hits = np.random.default_rng(0), np.zeros(2)
    for _ in range(400):
        samples = {n: dict(enumerate(curve(n) * random.lognormal(size=3))) for n in (5, 10, 20)}
        a, b = fit(samples, growth)
        hits += a.low < 3 < a.high, b.low < 1.5 < b.high
    assert hits / 400 == pytest.approx([0.95, 0.95], abs=0.03)


def test_intervals_allow_for_a_size_that_scatters_more_than_the_others():
    random, spreads, hits = np.random.default_rng(0), {5: 2, 20: 0.2, 30: 0.2, 40: 0.2}, 0
    for _ in range(400):
        samples = {n: dict(enumerate(n * random.lognormal(0, s, 20))) for n, s in spreads.items()}
        b = fit(samples, "polynomial").b
        hits += b.low < 1 < b.high
    assert hits / 400 == pytest.approx(0.95, abs=0.03)


def test_the_best_cutoff_spares_long_failures():
    runs = [
        row(1, 0, 10),
        row(1, 1, 20),
        row(1, 2, 5, False),
        row(1, 3, 900),
        row(1, 4, 999, False),
    ]
    (record,) = summary(runs)
    assert record["at_best_cutoff"] == (10 + 20 + 5 + 20 + 20) / 2


def test_too_few_values_give_no_interval():
    assert fit({10: {0: 1.0, 1: 2.0}}, "polynomial") is None
    assert math.isnan(fit({10: {0: 1.0}, 20: {0: 4.0}}, "polynomial").b.low)
    assert math.isnan(geometric_mean([3.0]).low)


def test_a_size_with_a_failure_is_left_out_of_fits():
    rows = [row(10, 0, 4), row(10, 0, 8), row(20, 0, 9), row(20, 1, 5, success=False)]
    assert samples_of(rows, "p", "m", "evaluations") == {10: {0: 6}}
    assert samples_of(rows, "p", "m", "local_search_steps") == {}
    assert [record["evaluations_per_success"] for record in summary(rows)] == [6, 14]


def test_ratios_pair_instances():
    assert ratios({1: {0: 6, 1: 8}, 2: {0: 1}, 3: {0: 1}}, {1: {1: 2}, 3: {1: 1}}) == {1: {1: 4}}


def test_growth_is_also_fitted_on_each_side_of_the_middle_size():
    bent = {n: {0: min(n**3, 16 * n)} for n in (1, 2, 4, 8, 16)}
    found = growths(bent, "polynomial")
    assert [found[name].value for name in found] == pytest.approx([2, 3, 1])
    assert math.isnan(growths({4: {0: 1}}, "polynomial")["b"].value)


def test_equal_values_do_not_grow():
    assert fit({n: {0: 1.0, 1: 1.0} for n in (10, 20)}, "polynomial").b == (0, 0, 0)
