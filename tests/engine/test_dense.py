"""Dense problems over bits, which the search holds as a matrix."""

import numpy as np
import pytest
from tests.support.engine import cohort_of, search_of

from ltga.core.matrix_terms import MatrixTerms
from ltga.core.quadratic import matrix_terms
from ltga.core.tables_json import read_tables, write_tables
from ltga.engine import LimitError, Problem, solve

COUNT = 48


def random_matrix(seed, count=COUNT):
    return np.random.default_rng(seed).integers(-100, 101, (count, count))


def qubo(matrix):
    return Problem(len(matrix), False, matrix_terms(matrix))


def test_every_move_on_a_matrix_keeps_the_score_true():
    matrix = random_matrix(0, 80)
    search = search_of(qubo(matrix))
    lane = search.lanes[0]
    donors = np.array([search.random_solution() for _ in range(6)])
    masks = search.linkage.learn(donors, search.random).smallest_first(search.random)
    for move in (
        lambda: lane.donate(masks, donors),
        lambda: lane.absorb(masks, donors),
        lambda: lane.partition_crossover(donors),
        lambda: lane.climb_steepest(cohort_of(lane.take())),
        lane.climb,
    ):
        search.fresh(lane)
        move()
        bits, fitness = lane.take()
        assert -fitness.value == bits @ matrix @ bits
        assert lane.draft.state.score == fitness.value * lane.objective.scoring.scale
    flipped = bits ^ np.eye(80, dtype=int)
    assert ((flipped @ matrix) * flipped).sum(axis=1).min() >= -fitness.value


def test_a_matrix_is_the_same_problem_as_its_terms():
    matrix = random_matrix(1)
    problem = qubo(matrix)
    assert isinstance(problem.terms, MatrixTerms)
    for same, black_box in (problem, True), (read_tables(write_tables(problem)), False):
        result = solve(same, seed=1, black_box=black_box, max_evaluations=50)
        assert result.best_fitness == result.best_solution @ matrix @ result.best_solution


def test_a_matrix_too_large_to_add_exactly_is_refused():
    with pytest.raises(LimitError, match="too large to add exactly"):
        qubo(random_matrix(2) * 2**45)
