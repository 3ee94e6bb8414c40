"""`ltga` and `gom` against the papers' words, written out again in plain Python."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.engine import Tables, cohort_of, essence, hidden_traps, quick, search_of

from ltga.engine import load_problem, solve
from ltga.engine.algorithms.ltga import balanced_solutions

seeds = st.integers(0, 2**32)


def masks_for(search):
    sample = np.array([search.random_solution() for _ in range(8)])
    masks = search.linkage.learn(sample, search.random).smallest_first(search.random)
    return masks, [masks.order[a:b] for a, b in zip(masks.starts, masks.ends, strict=True)]


@pytest.mark.parametrize("count", [2, 9, 30])
def test_the_first_population_is_balanced(count):
    sizes = [2, 2, 3, 5, 1, 256]
    solutions = balanced_solutions(search_of(Tables(0, sizes, 1, 1).problem()), count)
    for column, size in zip(solutions.T, sizes, strict=True):
        assert np.ptp(np.bincount(column, minlength=size)) <= 1


@quick
@given(seeds, st.booleans())
def test_each_step_of_local_search_is_the_best_flip(seed, black_box):
    tables = Tables(seed, [2] * 14, 25)
    search = search_of(tables.problem(), seed=seed, algorithm="ltga", black_box=black_box)
    lane = search.lanes[0]
    cohort = cohort_of(*(search.fresh(lane) for _ in range(4)))
    flips, tops, steps = np.eye(14, dtype=np.uint8), [], 0
    for solution in cohort.solutions:
        while tables.rank(best := max(solution ^ flips, key=tables.rank)) > tables.rank(solution):
            solution, steps = best, steps + 1
        tops.append(solution.tolist())
    lane.climb_steepest(cohort)
    assert cohort.solutions.tolist() == tops
    assert cohort.fitness.tolist() == [list(tables.rank(top)) for top in tops]
    assert search.ledger.tally.local_search_steps == steps
    assert search.ledger.best_fitness == max(map(tables.rank, tops))


@quick
@given(seeds, st.booleans())
def test_crossover_keeps_a_swap_only_if_a_child_beats_both_parents(seed, black_box):
    tables = Tables(seed, [2, 3] * 7, 25)
    search = search_of(tables.problem(), seed=seed, algorithm="ltga", black_box=black_box)
    lane = search.lanes[0]
    masks, groups = masks_for(search)
    pairs, crossed = cohort_of(*(search.fresh(lane) for _ in range(6))), []
    for x, y in pairs.solutions.reshape(3, 2, -1):
        for group in groups:
            new_x, new_y = x.copy(), y.copy()
            new_x[group], new_y[group] = y[group], x[group]
            if max(tables.rank(new_x), tables.rank(new_y)) > max(tables.rank(x), tables.rank(y)):
                x, y = new_x, new_y
        crossed += x.tolist(), y.tolist()
    lane.exchange(pairs, masks)
    assert pairs.solutions.tolist() == crossed
    assert pairs.fitness.tolist() == [list(tables.rank(child)) for child in crossed]
    assert search.ledger.best_fitness == max(map(tables.rank, crossed))


@quick
@given(seeds, st.booleans())
def test_greedy_recombination_accepts_only_what_is_better(seed, black_box):
    tables = Tables(seed, [2, 3] * 7, 8)
    search = search_of(tables.problem(), seed=seed, algorithm="gom", black_box=black_box)
    lane = search.lanes[0]
    masks, groups = masks_for(search)
    donor, solution = search.random_solution(), search.fresh(lane).solution
    for group in groups:
        mixed = solution.copy()
        mixed[group] = donor[group]
        solution = mixed if tables.rank(mixed) > tables.rank(solution) else solution
    lane.donate(masks, donor[np.newaxis])
    assert lane.take().solution.tolist() == solution.tolist()


@pytest.mark.parametrize("algorithm", ["ltga", "gom"])
def test_terms_change_the_cost_and_not_the_search(algorithm):
    problem = Tables(3, [2] * 40, 70).problem()
    with_terms, without = (
        solve(
            problem, algorithm=algorithm, population=21, seed=2, black_box=hidden, max_generations=6
        )
        for hidden in (False, True)
    )
    assert with_terms.best_fitness == without.best_fitness
    assert with_terms.recombinations == without.recombinations > 0
    assert with_terms.history[-1].mean_fitness == without.history[-1].mean_fitness
    assert with_terms.evaluations < without.evaluations


@pytest.mark.parametrize("algorithm", ["ltga", "gom"])
def test_every_generation_is_reported_until_convergence(algorithm):
    updates = []
    result = solve(
        load_problem("nk", n=30, k=3),
        algorithm=algorithm,
        population=40,
        seed=1,
        on_update=updates.append,
    )
    assert result.stop_reason == "converged"
    assert {update.generation for update in updates} >= set(range(1, result.generations + 1))
    assert updates[-1].diversity == 0
    assert updates[-1].mean_fitness == pytest.approx(result.best_fitness)


@pytest.mark.parametrize("black_box", [False, True])
@pytest.mark.parametrize("limit", [{"max_generations": 3}, {"max_evaluations": 700}])
def test_the_size_of_cohorts_changes_nothing(monkeypatch, black_box, limit):
    problem = Tables(5, [2, 3] * 20, 70, constrained=True).problem()
    how = {"algorithm": "ltga", "population": 61, "seed": 2, "black_box": black_box, **limit}
    together = solve(problem, **how)
    monkeypatch.setattr("ltga.engine.search.lanes.lane.COHORT_VARIABLES", 1)
    apart = solve(problem, **how)
    assert (essence(together), together.recombinations) == (essence(apart), apart.recombinations)


def test_ltga_gives_up_after_n_generations():
    # Swaps never gain on a constant, and 100 members cannot drift together in so few.
    result = solve(lambda x: 0, variables=24, algorithm="ltga", population=100, seed=1)
    assert (result.stop_reason, result.generations) == ("max_generations", 24)


def test_gom_gives_up_on_a_plateau():
    result = solve(lambda x: x[0], variables=30, algorithm="gom", population=8, target=2, seed=1)
    assert result.stop_reason == "stalled"
    assert 20 <= result.generations < 40


def test_local_search_can_be_turned_off():
    result = solve(load_problem("trap", n=20), algorithm="ltga", local_search=False, seed=1)
    assert result.local_search_steps == 0 < result.generations


@pytest.mark.parametrize("metric", ["pairwise", "exact", "mutual-information"])
@pytest.mark.parametrize("how", [{"algorithm": "ltga", "population": 80}, {"mixing_only": True}])
def test_mixing_solves_hidden_traps(metric, how):
    limits = {"variables": 40, "seed": 1, "target": 40, "max_evaluations": 100_000}
    assert solve(hidden_traps(10), metric=metric, **how, **limits).stop_reason == "target"
