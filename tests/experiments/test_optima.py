import csv
import itertools
from dataclasses import replace

import numpy as np
import pytest

from ltga.engine import LimitError, Term, additive_problem, load_problem
from ltga.experiments.optima import exact_optimum
from ltga.experiments.optima.ground_state import ground_state
from ltga.experiments.optima.tables import tables_of


def brute_force(problem):
    terms = problem.terms
    solutions = np.array(list(itertools.product(*map(range, problem.variables.sizes))))
    total = np.zeros(len(solutions))
    for term, base in enumerate(terms.bases):
        span = slice(terms.starts[term], terms.starts[term + 1])
        total += terms.values[base + solutions[:, terms.members[span]] @ terms.strides[span]]
    return total.max() if problem.maximize else total.min()


@pytest.mark.parametrize("maximize", [True, False])
@pytest.mark.parametrize("form", ["wrapped", "shuffled"])
def test_nk_matches_brute_force(form, maximize):
    for instance in range(3):
        problem = load_problem("nk", n=13, form=form, instance=instance, shift=True)
        problem = replace(problem, maximize=maximize)
        assert exact_optimum(problem) == pytest.approx(brute_force(problem), rel=1e-13)


def test_mixed_alphabets_and_constants():
    random, sizes = np.random.default_rng(0), [3, 2, 4, 2, 3]
    groups = [[2, 0], [1, 4, 2], [], [4, 0]]
    terms = [(group, random.random([sizes[v] for v in group]).ravel()) for group in groups]
    problem = additive_problem(sizes, terms)
    assert exact_optimum(problem) == pytest.approx(brute_force(problem))


@pytest.mark.parametrize("n", [4, 9, 16])
def test_ground_states_of_tori_match_brute_force(n):
    for instance in range(4):
        problem = load_problem("spin-glass", n=n, instance=instance)
        assert -ground_state(tables_of(problem, -1)) == brute_force(problem)


def test_a_graph_whose_linear_program_ends_in_fractions():
    """All the cycle inequalities of five spins that repel each other let 6 2/3 edges be cut."""
    edges = [(list(pair), [0, 1, 1, 0]) for pair in itertools.combinations(range(5), 2)]
    assert ground_state(tables_of(additive_problem(5, edges), 1)) == 6


def test_a_wide_problem_is_refused():
    terms = [([i, (7 * i + 3) % 200], [0, 1, 2, 7]) for i in range(200) if i != (7 * i + 3) % 200]
    with pytest.raises(LimitError, match="give its optimum"):
        exact_optimum(additive_problem(200, terms))


@pytest.mark.slow
@pytest.mark.parametrize("size", [64, 100, 160, 196, 324, 640])
def test_public_optima(instances, size):
    with (instances / "index.csv").open() as stream:
        listed = [
            row
            for row in csv.DictReader(stream)
            if row["file"].startswith(("nk/", "spin-glass/")) and int(row["variables"]) == size
        ]
    assert listed
    for row in listed:
        problem = load_problem(row["problem"], instances / row["file"])
        assert exact_optimum(problem) == pytest.approx(float(row["optimum"]), abs=1e-7), row


def test_several_objectives_have_no_one_optimum():
    terms = [Term([0], [0, 1], objective="a"), Term([0], [1, 0], objective="b")]
    with pytest.raises(LimitError, match="no exact solver"):
        exact_optimum(additive_problem(1, terms, objectives=dict.fromkeys("ab", "maximize")))
