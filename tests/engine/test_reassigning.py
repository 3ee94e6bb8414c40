"""One-hot groups, permutations, knapsacks and variables of many values."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from tests.support.engine import Tables, quick, search_of

from ltga.engine import Term, additive_problem, load_problem, solve
from ltga.engine.search.moves.anneal import NOISE
from ltga.engine.tactics.reassigning.anneal import Schedule, State, adopt, anneal
from ltga.engine.tactics.reassigning.model import Model
from ltga.engine.tactics.reassigning.one_hot import one_hot_groups


def groups_of(problem):
    terms = search_of(problem).objective.terms
    found = one_hot_groups(terms, problem.variables.sizes, 1 if problem.maximize else -1)
    return [group.tolist() for group in found]


def permutation_qubo(costs, cells):
    """A penalty of 1,000 (sum - 1)^2 on each row and column of `cells`."""
    matrix = np.zeros((cells.size, cells.size))
    for line in (*cells, *cells.T):
        matrix[np.ix_(line, line)] += 1000 * (1 - 2 * np.eye(len(line)))
    matrix[cells, cells] += costs
    return load_problem("qubo", matrix)


def permutation_constraints(costs, cells):
    terms = [Term([cell], [0, cost]) for cell, cost in zip(cells.flat, costs.flat, strict=True)]
    for line in (*cells, *cells.T):
        terms.append(Term(line, weights=[1] * len(line), violations=lambda ones: abs(ones - 1)))
    return additive_problem(cells.size, terms, maximize=False)


@pytest.mark.parametrize("side", [8, 24])  # The larger QUBO is held as a matrix.
@pytest.mark.parametrize("encode", [permutation_qubo, permutation_constraints])
def test_a_shuffled_permutation_matrix_is_recognised_and_solved(encode, side):
    rng = np.random.default_rng(side)
    costs, cells = rng.integers(100, size=(side, side)), rng.permutation(side**2).reshape(side, -1)
    problem = encode(costs, cells)
    found = np.array(groups_of(problem))
    lines = {frozenset(line) for line in (*cells.tolist(), *cells.T.tolist())}
    assert {frozenset(line) for line in (*found.tolist(), *found.T.tolist())} == lines
    optimum = costs[linear_sum_assignment(costs)].sum() - 2000 * side * (encode is permutation_qubo)
    result = solve(problem, seed=1, target=optimum, max_evaluations=50_000)
    assert (result.best_fitness, result.best_violation) == (optimum, 0)


def test_no_groups_are_seen_in_random_weights():
    matrix = np.random.default_rng(0).integers(-100, 101, (200, 200))
    assert groups_of(load_problem("qubo", matrix)) == []
    assert groups_of(load_problem("spin-glass", n=100)) == []


@quick
@given(st.integers(0, 2**32), st.lists(st.integers(1, 5), min_size=2, max_size=8), st.booleans())
def test_kept_worths_agree_with_a_whole_evaluation(seed, sizes, in_regions):
    tables = Tables(seed, [2] * 7 + sizes, 30)
    problem = tables.problem()
    search = search_of(problem, seed=seed)
    groups = [np.array([4, 0, 2]), np.array([1, 5, 6, 3])]
    model = Model(problem.terms, problem.variables.sizes, 1.0, groups)
    rows, perform = model.rows(1.0), search.lanes[0].perform
    state = State.empty(rows, model.sides)
    start = search.random.integers(np.diff(rows.firsts) + 1)
    perform(adopt, rows, model.sides, state, start)
    schedule = Schedule(30.0, 1.0, 10, 3, 1.1, 1.0, regions=3 * in_regions)
    perform(anneal, rows, model.sides, state, schedule, NOISE)
    solution = model.decode(state.values)
    assert (model.encode(solution) == state.values).all()
    assert state.totals.value == tables(solution)[0] - tables([0] * len(solution))[0]
    assert tables(solution) >= tables(model.decode(start))


def test_a_knapsack_reaches_the_optimum_of_dynamic_programming():
    rng = np.random.default_rng(0)
    weights, capacity = rng.integers(20, 100, 150), 2000
    profits = weights + rng.integers(30, size=150)
    best = np.zeros(capacity + 1)
    for weight, profit in zip(weights, profits, strict=True):
        best[weight:] = np.maximum(best[weight:], best[:-weight] + profit)
    terms = [Term([item], [0, profit]) for item, profit in enumerate(profits)]
    terms.append(Term(range(150), weights=weights, violations=lambda load: load - capacity))
    result = solve(additive_problem(150, terms), seed=1, target=best[-1], max_evaluations=50_000)
    assert (result.best_fitness, result.best_violation) == (best[-1], 0)


def test_a_planted_colouring_under_constraints_on_pairs_is_found():
    rng = np.random.default_rng(0)
    planted = rng.integers(6, size=90)
    pairs = [(a, b) for a, b in itertools.combinations(range(90), 2) if planted[a] != planted[b]]
    terms = [Term(pair, violations=np.eye(6)) for pair in pairs if rng.random() < 0.3]
    assert solve(additive_problem([6] * 90, terms), seed=1, max_evaluations=20_000).feasible
