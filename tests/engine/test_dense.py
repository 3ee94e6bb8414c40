"""Dense problems over bits, which the search holds as a matrix."""

import itertools

import numpy as np
import pytest
from tests.support.engine import cohort_of, search_of

from ltga.core.matrix_terms import MatrixTerms
from ltga.core.quadratic import matrix_terms
from ltga.core.tables_json import read_tables, write_tables
from ltga.engine import LimitError, Problem, Term, additive_problem, solve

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


@pytest.mark.parametrize("scale", [1, 1e-3 / 7, 2**20 + 1])
def test_a_planted_optimum_is_found_in_few_passes_at_any_scale(scale):
    """Each square is 0 at the planted bits, and no flip of one bit leads straight there."""
    rng = np.random.default_rng(3)
    planted, rows = rng.integers(2, size=150), rng.integers(-5, 6, (200, 150))
    sums = rows @ planted
    matrix = (rows.T @ rows - 2 * np.diag(sums @ rows)) * scale
    result = solve(qubo(matrix), seed=1, max_evaluations=300)
    assert list(result.best_solution) == planted.tolist()


@pytest.mark.parametrize("unit", [1, 0.1])
def test_dense_terms_of_any_form_are_condensed_and_keep_their_values(unit):
    rng = np.random.default_rng(4)
    pairs = [rng.permutation(pair).tolist() for pair in itertools.combinations(range(COUNT), 2)]
    terms = [(pair, rng.integers(-9, 10, (2, 2)) * unit) for pair in pairs + pairs[:9]]
    terms += [([3, 1, 2], rng.integers(-9, 10, (2, 2, 2)))]
    limit = Term(range(COUNT), weights=[-1] * COUNT, violations=lambda minus: -minus - 9)
    problem = additive_problem(COUNT, [limit, *terms])
    search = search_of(problem)
    assert search.objective.has_matrix
    for _ in range(5):
        bits, fitness = search.fresh(search.lanes[0])
        value = sum(table[tuple(bits[members])] for members, table in terms)
        assert fitness == (9 - int(bits.sum()), value)
        scale, penalty, *_ = search.objective.scoring
        score = search.lanes[0].draft.state.score - int(fitness.feasibility) * penalty
        assert score / scale == pytest.approx(value, abs=1e-6)


def test_a_search_never_spells_a_matrix_out(tmp_path):
    problem = qubo(random_matrix(5))
    solve(problem, seed=1, max_generations=20, report_tree=True, checkpoint=tmp_path / "run")
    assert solve(problem, seed=1, max_generations=20, mixing_only=True).recombinations > 100
    assert "listed" not in vars(problem.terms)
