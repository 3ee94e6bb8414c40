"""Every claim of an optimum is held against brute force in exact fractions."""

import itertools
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from ltga.engine import LimitError, Term, additive_problem, solve

SCALES = {
    "whole": lambda rng, shape: rng.integers(-9, 10, shape) * 1.0,
    "huge": lambda rng, shape: rng.integers(-9, 10, shape) * 2.0**43 + rng.integers(3, size=shape),
    "tiny": lambda rng, shape: rng.normal(size=shape) * 1e-305,
    "offset": lambda rng, shape: 1e12 + rng.integers(9, size=shape) * 1e-4,
    "tenths": lambda rng, shape: rng.integers(-3, 4, shape) / 10,
    "spread": lambda rng, shape: rng.normal(size=shape) * 10.0 ** rng.integers(-30, 13, shape),
}


def random_terms(rng, sizes, value_kinds, violation_kinds):
    terms = []
    for _ in range(rng.integers(1, 9)):
        members = rng.permutation(len(sizes))[: rng.integers(4)].tolist()
        shape = [sizes[member] for member in members]
        values = np.array(SCALES[rng.choice(value_kinds)](rng, shape))
        violations = np.zeros(shape)
        if violation_kinds:
            violations = np.abs(SCALES[rng.choice(violation_kinds)](rng, shape))
            violations = np.array(violations * (rng.random(shape) < rng.choice([0, 0.3, 0.9])))
        terms.append((members, values, violations))
    return terms


def exact_rank(terms, sign, solution):
    value = violation = Fraction()
    for members, values, violations in terms:
        pick = tuple(solution[member] for member in members)
        value, violation = value + Fraction(values[pick]), violation + Fraction(violations[pick])
    return -violation, sign * value


@pytest.mark.parametrize("violation_kind", [None, *SCALES])
@pytest.mark.parametrize("value_kind", SCALES)
def test_a_claimed_optimum_is_the_exact_one(value_kind, violation_kind):
    solved = 0
    for seed in range(12):
        rng = np.random.default_rng(seed)
        sizes, sign = rng.integers(2, 4, 4).tolist(), rng.choice([-1, 1]).item()
        other = rng.choice(list(SCALES)) if seed % 2 else None
        kinds = [[kind, other or kind] if kind else [] for kind in (value_kind, violation_kind)]
        terms = random_terms(rng, sizes, *kinds)
        listed = [Term(members, *map(np.ravel, tables)) for members, *tables in terms]
        try:
            result = solve(additive_problem(sizes, listed, maximize=sign > 0), seed=seed)
        except LimitError:
            continue
        everything = itertools.product(*map(range, sizes))
        optimum = max(exact_rank(terms, sign, solution) for solution in everything)
        assert result.stop_reason == "exhausted"
        assert exact_rank(terms, sign, result.best_solution) == optimum
        solved += 1
    assert solved >= 9


@pytest.mark.parametrize("seed", range(4))
def test_a_bound_that_rounding_reaches_is_not_claimed(seed):
    """Too wide to eliminate, and the price is far below one unit of score."""
    terms = [Term(range(100), weights=[1] * 100, table=[1e15] * 101)]
    terms += [Term([bit], [0, 1e-9]) for bit in range(100)]
    result = solve(additive_problem(100, terms), seed=seed, max_evaluations=200)
    assert result.stop_reason == "max_evaluations"


def test_a_bound_is_claimed_in_real_numbers_too():
    terms = [Term(range(100), weights=[1] * 100, violations=lambda count: (10 - count) / 3)]
    terms += [Term([bit], [0, 0.1 * bit + 1e-3]) for bit in range(100)]
    result = solve(additive_problem(100, terms), seed=1)
    assert (result.stop_reason, sum(result.best_solution)) == ("exhausted", 100)


def test_gains_far_below_the_penalties_are_found_exactly():
    terms = [Term([i], [0, 1e-6 * (1 + i % 2)]) for i in range(30)]
    terms += [Term([i, i + 1], [0, 0, 0, -1e12]) for i in range(29)]
    result = solve(additive_problem(30, terms))
    assert (result.stop_reason, list(result.best_solution)) == ("exhausted", [0, 1] * 15)


def test_an_optimum_by_a_clear_margin_is_not_eliminated_twice(monkeypatch):
    monkeypatch.setattr("ltga.engine.tactics.elimination.tactic.MOST_WORDS", 0)
    rng = np.random.default_rng(0)
    terms = [Term([i, i + 1], rng.normal(size=4)) for i in range(200)]
    assert solve(additive_problem(201, terms), max_evaluations=500).stop_reason == "exhausted"


def test_a_plugins_integers_past_2_to_the_53_are_refused():
    problem = additive_problem(1, [Term([0], [0, 1])])
    huge = replace(problem.terms, values=np.array([2**60, 2**60 + 1]))
    with pytest.raises(LimitError, match="would be rounded"):
        solve(replace(problem, terms=huge))
    with pytest.raises(LimitError, match="too large to add exactly"):
        additive_problem(1, [Term([0], [2**53, 2**53 + 1])])


@pytest.mark.parametrize(
    ("function", "settings"),
    [
        (lambda x: 2**60 + int(x.sum()), {}),
        (lambda x: (0, 2**60 + int(x.sum())), {}),
        (lambda rows: 2**60 + rows.sum(axis=1), {"batch": True}),
    ],
)
def test_a_functions_rounded_integers_are_not_called_optimal(function, settings):
    assert solve(function, variables=4, seed=1, **settings).stop_reason == "stalled"


def test_a_functions_largest_exact_integers_and_huge_losses_still_are():
    result = solve(lambda x: 2**53 - 5 + int(x.sum()) if x[0] else -(2**63), variables=4, seed=1)
    assert (result.stop_reason, result.best_fitness) == ("exhausted", 2**53 - 1)


@pytest.mark.parametrize("big", [4e3, 4e7, 1e15, 1e9 + 0.5, 1e-305])
@pytest.mark.parametrize("unit", [1, 1e-9 / 3])
def test_a_constraint_of_any_scale_is_met_beside_another(big, unit):
    terms = [Term([i], [0, 1 + i % 7]) for i in range(100)]
    terms.append(Term(range(100), weights=[1] * 100, violations=lambda count: unit * (count - 10)))
    terms.append(Term([0, 1], violations=[0, 0, 0, big]))
    result = solve(additive_problem(100, terms), seed=1, target=70, max_evaluations=20_000)
    assert (result.best_fitness, result.best_violation) == (70, 0)
