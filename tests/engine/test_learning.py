import itertools

import numpy as np
import pytest
from tests.support.engine import Tables, hidden_traps, search_of

from ltga.core.as_problem import as_problem
from ltga.core.spec import ProblemSpec
from ltga.engine import build_problem, solve
from ltga.engine.accounts.ledger import Stop
from ltga.engine.algorithms.portfolio import Portfolio
from ltga.engine.tactics.learning import Learning


def value_under(model, solution):
    return solve(model, warm_start=[solution], max_evaluations=1).best_fitness


@pytest.mark.parametrize("sizes", [[2] * 50, [2, 3, 1, 4, 2] * 10])
@pytest.mark.parametrize("parallelism", [1, pytest.param(16, marks=pytest.mark.slow)])
@pytest.mark.parametrize("maximize", [pytest.param(True, marks=pytest.mark.slow), False])
def test_a_sum_of_small_terms_is_recovered_exactly(sizes, parallelism, maximize):
    tables = Tables(1, sizes, 30)
    how = {"parallelism": parallelism, "maximize": maximize, "seed": 1, "max_evaluations": 12_000}
    result = solve(lambda x: tables(x)[0], variables=sizes, report_model=True, **how)
    model = build_problem(ProblemSpec("tables", {}, result.model.encode()))
    assert model.maximize == maximize
    for solution in np.random.default_rng(0).integers(sizes, size=(20, len(sizes))).tolist():
        assert value_under(model, solution) == tables(solution)[0]
    assert result.best_fitness == solve(tables.problem(), maximize=maximize).best_fitness


def test_constraints_are_learned_beside_the_value():
    tables = Tables(2, [2, 3] * 25, 40, constrained=True)
    proved = solve(tables.problem())
    result = solve(tables, variables=tables.sizes, seed=1, max_evaluations=6000)
    assert proved.stop_reason == "exhausted"
    assert tables.rank(result.best_solution) == tables.rank(proved.best_solution)


def test_interactions_come_back_by_name():
    names = [f"option {number}" for number in range(30)]
    pairs = list(zip(names[:10], names[20:], strict=True))

    def score(options):
        return sum(3 * (options[a] and options[b]) - options[a] - options[b] for a, b in pairs)

    result = solve(score, variables=dict.fromkeys(names, bool), seed=1, report_model=True)
    assert result.interactions == [list(pair) for pair in pairs]


@pytest.mark.parametrize("size", [5, 7])
def test_learning_reaches_traps_in_a_third_of_the_evaluations_of_mixing(size):
    how = {"variables": 20 * size, "target": 20 * size, "max_evaluations": 10**6, "black_box": True}
    learned, mixed = (
        np.median(
            [
                solve(hidden_traps(20, size), seed=s, mixing_only=only, **how).evaluations
                for s in range(1 if only else 3)
            ]
        )
        for only in (False, True)
    )
    assert 3 * learned < mixed


def labs(x):
    spins = 1 - 2 * x
    return -(np.correlate(spins, spins, "full")[len(x) :] ** 2).sum()


def noisy_ones(x, noise=np.random.default_rng(0)):  # noqa: B008
    return x.sum() + noise.normal()


@pytest.mark.parametrize("function", [labs, noisy_ones])
@pytest.mark.parametrize(("variables", "budget"), list(itertools.product([30, 100], [300, 2000])))
@pytest.mark.slow
def test_with_nothing_to_learn_trying_costs_under_a_tenth(function, variables, budget):
    search = search_of(as_problem(function, variables=variables))
    search.ledger.extend(budget)
    portfolio = Portfolio.begin(search, [])
    with pytest.raises(Stop):
        portfolio.advance(search)
    [learning] = (tactic for tactic in portfolio.tactics if isinstance(tactic, Learning))
    assert learning.share.spent <= 0.1 * search.ledger.tally.ticks


ROUNDINGS = [np.float32, lambda value: float(f"{value:.6g}"), lambda value: round(value, 4)]


@pytest.mark.parametrize("rounded", ROUNDINGS)
def test_rounded_answers_cost_no_more_evaluations(rounded):
    traps = hidden_traps(20, 5)
    how = {"variables": 100, "target": 99.5 * np.pi, "seed": 1}
    exact = solve(lambda x: np.pi * traps(x), **how)
    result = solve(lambda x: rounded(np.pi * traps(x)), **how)
    assert result.stop_reason == "target"
    assert result.evaluations <= 1.2 * exact.evaluations


@pytest.mark.parametrize("rounded", ROUNDINGS)
def test_rounding_invents_no_interactions(rounded):
    weights = np.random.default_rng(0).uniform(-1, 1, 40)

    def score(x):
        return rounded(100 + weights @ x + x[3] * x[7])

    result = solve(score, variables=40, seed=1, max_evaluations=1000, report_model=True)
    assert result.interactions == [[3, 7]]


def test_the_smallest_term_of_whole_answers_is_not_taken_for_rounding():
    weights = np.random.default_rng(0).integers(10_000, size=40)
    how = {"variables": 40, "seed": 1, "max_evaluations": 1000, "report_model": True}
    assert solve(lambda x: weights @ x + x[3] * x[7], **how).interactions == [[3, 7]]
