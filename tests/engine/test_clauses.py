"""The tactics for clauses and hard constraints, against plain sums over the same terms."""

import itertools

import numpy as np
import pytest
from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

from ltga.core.spec import ProblemSpec
from ltga.engine import Term, additive_problem, build_problem, kernel, load_problem, solve
from ltga.engine.algorithms import portfolio
from ltga.engine.fitness.terms.objective import Objective
from ltga.engine.tactics.clauses.formula import CLAUSE, formula_of
from ltga.engine.tactics.clauses.metropolis import Metropolis
from ltga.engine.tactics.clauses.propagation import Propagation
from ltga.engine.tactics.clauses.walker import Walk, flip, take_up, walker_for
from ltga.engine.tactics.clauses.weighting import Weighting
from ltga.engine.tactics.mixing import Mixing


@kernel
def flip_once(walker, variable):
    flip(walker, variable)


def objective_of(problem):
    return Objective(problem.terms, problem.variables.sizes, 1.0 if problem.maximize else -1.0)


def mixed_problem(random, n=9):
    """Clauses as full tables and as sums, other tables, counts and a knapsack."""

    def some(count):
        return random.choice(n, count, replace=False).tolist()

    terms = [Term([], [3]), Term(some(2), [1, 1, 1, 1])]
    for _ in range(4):
        terms += [
            Term(some(3), violations=np.eye(8)[random.integers(8)]),
            Term(some(3), 7 * np.eye(8)[random.integers(8)]),
            Term(some(3), [5, 0, 0, 0], weights=random.choice([-1, 1], 3)),
            Term(some(2), random.integers(-9, 9, 4)),
        ]
    terms += [
        Term(some(4), [0, 0, 4, 0, 0], violations=lambda total: total - 3, weights=[1] * 4),
        Term(some(3), violations=lambda total: total - 8, weights=[5, -3, 6]),
    ]
    return additive_problem(n, terms, maximize=False)


def maxsat(hard, soft):
    lines = [["h", *clause, 0] for clause in hard] + [[w, *clause, 0] for w, clause in soft]
    text = "\n".join(" ".join(map(str, line)) for line in lines)
    return build_problem(ProblemSpec("maxsat", {}, text.encode()))


def random_clauses(random, n, count, length):
    picks = [random.choice(n, length, replace=False) + 1 for _ in range(count)]
    return (picks * random.choice([-1, 1], (count, length))).tolist()


@pytest.fixture
def only(monkeypatch):
    """One tactic, beside a pyramid that gets next to no effort."""

    def use(tactic):
        monkeypatch.setattr(portfolio, "TACTICS", (tactic, Mixing))
        monkeypatch.setattr(Mixing, "weight", lambda self, search: 1e-12)

    return use


@pytest.mark.parametrize("seed", range(5))
def test_kept_gains_and_costs_match_the_terms(seed):
    random = np.random.default_rng(seed)
    objective = objective_of(mixed_problem(random))
    formula = formula_of(objective)
    assert 12 <= (formula.bases == CLAUSE).sum() < len(formula.bases)
    walk = Walk.start(formula, np.zeros(9, np.uint8))
    walker, progress = walker_for(formula, walk), walk.progress
    take_up(walker)
    top = objective.fitness(walk.solution).value * objective.scoring.scale + progress.cost
    best = progress.best_broken, progress.best_cost, walk.solution.tolist()
    for variable in random.integers(9, size=200):
        promised = progress.cost - walker.gains[variable, 1]
        flip_once(walker, variable)
        fitness, broken = objective.fitness(walk.solution), walker.broken_ends[0]
        assert progress.cost == promised == top - fitness.value * objective.scoring.scale
        assert (broken == 0) == (fitness.feasibility == 0)
        fresh = walker_for(formula, Walk.start(formula, walk.solution))
        take_up(fresh)
        assert (fresh.gains == walker.gains).all()
        best = min(best, (broken, progress.cost, walk.solution.tolist()), key=lambda b: b[:2])
        assert walk.best.tolist() == best[2]


def test_problems_that_are_left_to_other_tactics():
    wide = additive_problem([3, 2], [Term([0, 1], violations=np.eye(6)[0])])
    for problem in (load_problem("nk", n=12), load_problem("spin-glass", n=16), wide):
        assert formula_of(objective_of(problem)) is None


@pytest.mark.parametrize("tactic", [Weighting, Propagation, Metropolis])
def test_each_tactic_alone_reaches_an_exact_solvers_optimum(only, tactic):
    random, formula = np.random.default_rng(3), WCNF()
    hard = [] if tactic is Metropolis else random_clauses(random, 40, 130, 3)
    clauses = random_clauses(random, 40, 25, 1) + random_clauses(random, 40, 60, 3)
    soft = list(zip(random.integers(1, 20, len(clauses)).tolist(), clauses, strict=True))
    formula.extend(hard)
    formula.extend(clauses, [weight for weight, _ in soft])
    with RC2(formula) as exact:
        exact.compute()
        optimum = exact.cost
    only(tactic)
    result = solve(maxsat(hard, soft), seed=1, target=optimum, max_evaluations=100_000)
    assert (result.feasible, result.best_fitness, result.recombinations) == (True, optimum, 0)


@pytest.mark.parametrize("tactic", [Weighting, Propagation])
def test_counts_and_small_tables_as_hard_constraints(only, tactic):
    """A Latin square with prices on its cells, whose first two rows must agree in parity."""
    k = 7
    cells = np.arange(k**3).reshape(k, k, k)
    lines = itertools.chain(*(np.moveaxis(cells, axis, 2).reshape(-1, k) for axis in range(3)))
    terms = [Term(line, violations=lambda s: abs(s - 1), weights=[1] * k) for line in lines]
    terms += [Term([cells[0, c, 0], cells[1, c, 2]], violations=[0, 1, 1, 0]) for c in range(k)]
    terms += [Term([cells[c, c, c]], [0, 1]) for c in range(k)]
    only(tactic)
    result = solve(additive_problem(k**3, terms), seed=1, target=k, max_evaluations=50_000)
    square = np.reshape(result.best_solution, (k, k, k))
    assert all((square.sum(axis) == 1).all() for axis in range(3))
    assert (square[0, :, 0] == square[1, :, 2]).all()
    assert result.best_fitness == k


def test_hard_clauses_that_cannot_all_hold():
    random = np.random.default_rng(1)
    hard = [[1], [-1], *random_clauses(random, 200, 500, 3)]
    result = solve(maxsat(hard, [(2, [5])]), seed=1, max_evaluations=5_000)
    assert (result.feasible, result.best_violation) == (False, 1)


def test_threads_and_a_resumed_run_end_alike(tmp_path):
    random = np.random.default_rng(2)
    soft = [(1 + k % 9, clause) for k, clause in enumerate(random_clauses(random, 300, 600, 2))]
    problem = maxsat(random_clauses(random, 300, 900, 3), soft)
    settings = {"seed": 1, "parallelism": 2, "max_evaluations": 9_000}
    whole = solve(problem, **settings)
    path = tmp_path / "run.ltga"
    solve(problem, **{**settings, "max_evaluations": 5_000}, checkpoint=path)
    for other in (
        solve(problem, **settings, threads=2),
        solve(problem, **settings, checkpoint=path),
    ):
        assert (other.best_solution, other.generations) == (whole.best_solution, whole.generations)
