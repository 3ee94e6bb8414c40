from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.engine import Tables, cohort_of, quick, search_of

from ltga.engine import (
    LimitError,
    Problem,
    SpecError,
    Term,
    Variables,
    additive_problem,
    load_problem,
    solve,
    uniform_terms,
)
from ltga.engine.tactics.annealing_schedule import AnnealingSchedule

seeds = st.integers(0, 2**32)
alphabets = st.lists(st.just(2), min_size=1, max_size=9) | st.lists(
    st.integers(1, 4), min_size=1, max_size=6
)


def neighbours(solution, sizes):
    for variable, size in enumerate(sizes):
        for value in range(size):
            yield [*solution[:variable], value, *solution[variable + 1 :]]


@quick
@given(seeds, alphabets, st.integers(2, 4), st.booleans())
def test_partial_evaluation_agrees_with_whole_after_every_move(seed, sizes, order, constrained):
    tables = Tables(seed, sizes * 3, 25, order, constrained)
    search = search_of(tables.problem(), seed=seed)
    lane = search.lanes[0]
    donors = np.array([search.random_solution() for _ in range(6)])
    masks = search.linkage.learn(donors, search.random).smallest_first(search.random)
    moves = [
        lambda: lane.donate(masks, donors),
        lambda: lane.absorb(masks, donors),
        lambda: lane.partition_crossover(donors),
        lambda: AnnealingSchedule().anneal(lane, 5),
        lambda: lane.exchange(cohort_of(lane.take(), search.fresh(lane)), masks),
        lane.climb,
        lambda: lane.climb_steepest(cohort_of(lane.take())),
    ]
    scale, penalty = lane.objective.scoring.scale, lane.objective.scoring.penalty
    unit = np.gcd.reduce(tables.problem().terms.violations.astype(int)).item() or 1
    for move in moves:
        before = search.fresh(lane)
        move()
        after = lane.take()
        value, violation = tables(after.solution)
        assert after.fitness == (-violation, value)
        assert lane.draft.state.score == int(value * scale) - int(violation) // unit * penalty
        assert after.fitness >= before.fitness or move in moves[3:5]


@quick
@given(seeds, alphabets, st.booleans(), st.booleans())
def test_climbs_end_at_a_local_optimum(seed, sizes, black_box, steepest):
    tables = Tables(seed, sizes * 2, 15, constrained=True)
    search = search_of(tables.problem(), seed=seed, black_box=black_box)
    lane = search.lanes[0]
    start = search.fresh(lane)
    lane.climb_steepest(cohort_of(start)) if steepest else lane.climb()
    top = lane.take()
    assert top.fitness == max(map(tables.rank, neighbours(top.solution, tables.sizes)))


@quick
@given(seeds, alphabets, st.integers(0, 12), st.booleans())
def test_a_run_that_claims_the_optimum_has_it(seed, sizes, terms, constrained):
    tables = Tables(seed, sizes, terms, 4, constrained)
    result = solve(tables.problem(), seed=seed)
    assert result.stop_reason == "exhausted"
    assert tables.rank(result.best_solution) == tables.optimum()
    assert (-result.best_violation, result.best_fitness) == tables.optimum()


def test_a_shuffled_ring_is_solved_outright_and_mixing_finds_no_better():
    problem = load_problem("nk", n=60, k=4, shuffle=True)
    proved = solve(problem, seed=1)
    mixed = solve(problem, seed=1, mixing_only=True, max_generations=400)
    assert proved.stop_reason == "exhausted"
    assert mixed.best_fitness == pytest.approx(proved.best_fitness, rel=1e-12)


@quick
@given(seeds)
def test_an_ising_model_has_the_landscapes_own_differences(seed):
    search = search_of(Tables(seed, [2] * 8, 14, order=2).problem())
    lane = search.lanes[0]
    starts, others, weights, fields = lane.objective.couplings
    owners = np.arange(8).repeat(np.diff(starts))
    offsets = set()
    for _ in range(10):
        spins = 1 - 2 * search.fresh(lane).solution.astype(int)
        energy = fields @ spins + (weights * spins[owners] * spins[others]).sum() / 2
        offsets.add(int(lane.draft.state.score) - int(energy))
    assert len(offsets) == 1


@pytest.mark.parametrize(
    ("field", "damage"),
    [("members", 99), ("members", -1), ("bases", 10**6), ("strides", -50), ("values", np.nan)],
)
@pytest.mark.parametrize("black_box", [False, True])
def test_malformed_terms_from_a_plugin_are_refused(field, damage, black_box):
    problem = load_problem("trap", n=10)
    damaged = getattr(problem.terms, field).copy()
    damaged[0] = damage
    with pytest.raises(SpecError, match="terms: "):
        solve(
            replace(problem, terms=replace(problem.terms, **{field: damaged})), black_box=black_box
        )


def test_weights_that_constraints_leave_no_room_for_are_refused():
    terms = [Term([0], [0, 2**52]), Term([1], [0, 1])]
    terms += [Term([0, 2], None, [0, 0, 0, 1 + i]) for i in range(100)]
    with pytest.raises(LimitError, match="too large to add exactly"):
        solve(additive_problem(3, terms))
    result = solve(additive_problem(3, terms), black_box=True, max_evaluations=100)
    assert result.best_fitness == 2**52 + 1


def test_a_climb_under_one_wide_term_takes_a_few_trials_a_variable():
    count = 5000
    terms = [Term(range(count), weights=[1] * count, violations=[1] + [0] * count)]
    terms += [Term([bit], [0, 1]) for bit in range(count)]
    result = solve(additive_problem(count, terms, maximize=False), seed=1, target=1)
    assert result.best_fitness == 1
    assert result.partial_evaluations < 5 * count


def test_negative_violations_and_oversized_alphabets_are_refused():
    problem = load_problem("trap", n=10)
    terms = replace(problem.terms, violations=-np.ones_like(problem.terms.values))
    with pytest.raises(SpecError, match="cannot be negative"):
        solve(replace(problem, terms=terms))
    with pytest.raises(SpecError, match="1 to 256 values"):
        Variables(np.full(5, 1000, np.int32))


def test_a_star_is_solved_outright():
    leaves = np.arange(1, 200_001)
    members = np.stack([np.zeros_like(leaves), leaves], axis=1)
    terms = uniform_terms(members, [1, 1], np.tile([0.0, 1.0, 0.0], (len(leaves), 1)))
    result = solve(Problem(Variables.parse(200_001), terms=terms), max_evaluations=20)
    assert (result.stop_reason, result.best_fitness) == ("exhausted", 200_000)
