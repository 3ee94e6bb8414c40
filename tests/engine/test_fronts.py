"""The search with several objectives, held against brute force and against known fronts."""

import itertools
import math

import moocore
import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tests.support.engine import Tables, quick

from ltga.core.evaluator import Answer
from ltga.core.objectives import Objectives
from ltga.core.trials.entry import Entry
from ltga.engine import Integer, Problem, Real, SpecError, Study, Term, additive_problem, solve
from ltga.engine.accounts import front as front_module
from ltga.engine.accounts.front import Front
from ltga.engine.driver import assembly, checkpoint
from ltga.engine.model.regression.design import design_of
from ltga.engine.model.regression.limits import fit_limits, tables_of
from ltga.engine.model.regression.quadratic import fit_all_pairs
from ltga.engine.tactics import bayesian

BOTH = {"a": "maximize", "b": "maximize"}


@pytest.fixture(autouse=True)
def short_bayesian_phase(monkeypatch):
    monkeypatch.setattr(bayesian, "MOST_EVALUATIONS", 30)


def pareto(points):
    """The distinct points that none dominates, where greater is better."""
    points = np.unique(np.array(list(points), float), axis=0)
    return {tuple(one) for one in points.tolist() if (points >= one).all(axis=1).sum() == 1}


def found(result):
    return {trial.fitness for trial in result.front}


def traps(bits):
    ones = bits.reshape(-1, 4).sum(axis=1)
    return np.where(ones == 4, 4, 3 - ones).sum(), np.where(ones == 0, 4, ones - 1).sum()


def traps_front(blocks):
    return {(3.0 * blocks + ones, 4.0 * blocks - ones) for ones in range(blocks + 1)}


def essence(result):
    trials = [(trial.id, trial.solution, trial.fitness) for trial in result.trials]
    return trials, [trial.id for trial in result.front], result.hypervolume, result.evaluations


@settings(quick, max_examples=20)
@given(
    seed=st.integers(0, 2**16),
    sizes=st.lists(st.integers(1, 3), min_size=1, max_size=6),
    directions=st.lists(st.sampled_from(["minimize", "maximize"]), min_size=2, max_size=5),
    constrained=st.booleans(),
    as_terms=st.booleans(),
    parallelism=st.sampled_from([1, 3]),
)
def test_a_small_front_is_that_of_brute_force(
    seed, sizes, directions, constrained, as_terms, parallelism
):
    objectives = {f"f{number}": direction for number, direction in enumerate(directions)}
    sums = [Tables(seed + at, sizes, 5, constrained=constrained) for at in range(len(objectives))]

    def answer(solution):
        values, violations = zip(*(each(solution) for each in sums), strict=True)
        return dict(zip(objectives, values, strict=True), violation=sum(violations))

    options = {"seed": seed, "parallelism": parallelism}
    if as_terms:
        pairs = zip(objectives, sums, strict=True)
        terms = [Term(*term, objective=name) for name, each in pairs for term in each.terms]
        result = solve(additive_problem(sizes, terms, objectives=objectives), **options)
    else:
        result = solve(answer, variables=sizes, objectives=objectives, **options)
    signs = Objectives(objectives).signs
    answers = [list(answer(each).values()) for each in itertools.product(*map(range, sizes))]
    expected = pareto(signs * each[:-1] for each in answers if not each[-1])
    assert {tuple(signs * fitness) for fitness in found(result)} == expected
    assert result.stop_reason == "exhausted" and result.feasible == bool(expected)
    for trial in result.front:
        assert (*trial.fitness, 0) == tuple(answer(trial.solution).values())


@pytest.mark.parametrize("as_terms", [False, True])
def test_nearly_all_of_a_front_is_found_among_far_more_candidates_than_are_evaluated(as_terms):
    sums = [Tables(seed, [2] * 16, 20) for seed in range(3)]
    objectives = {"a": "maximize", "b": "minimize", "c": "maximize"}
    rows = np.array(list(itertools.product([0, 1], repeat=16))).T
    values = [sum(table[tuple(rows[group])] for group, table, _ in each.terms) for each in sums]
    pairs = zip(objectives, sums, strict=True)
    terms = [Term(*term[:2], objective=name) for name, each in pairs for term in each.terms]
    problem = additive_problem(16, terms, objectives=objectives)
    result = solve(problem, black_box=not as_terms, max_evaluations=2000, seed=1)
    points = np.transpose(values)
    true = set(map(tuple, moocore.filter_dominated(points, maximise=[True, False, True]).tolist()))
    assert len(true) > 100 and len(found(result) & true) >= 0.98 * len(true)


@pytest.mark.parametrize("parallelism", [1, 16])
def test_the_whole_front_of_trap_against_inverse_trap_is_found(parallelism):
    options = {"reference": (23, 23), "target": 45, "parallelism": parallelism}
    result = solve(traps, variables=32, objectives=BOTH, max_evaluations=3000, seed=1, **options)
    assert found(result) == traps_front(8)
    assert (result.stop_reason, result.hypervolume) == ("target", 45)


@pytest.mark.parametrize(
    "form",
    ["violation", *(pytest.param(form, marks=pytest.mark.slow) for form in ("penalty", "zero"))],
)
def test_a_knapsack_is_learned_however_it_tells_of_excess_weight(form):
    profits, other, weights = np.random.default_rng(0).integers(5, 30, (3, 24))
    capacity, best = weights.sum() // 2, {(0, 0): 0}
    for item in zip(profits, other, weights, strict=True):  # the least weight for each pair
        for (a, b), weight in list(best.items()):
            pair = a + item[0], b + item[1]
            if weight + item[2] <= min(capacity, best.get(pair, math.inf)):
                best[pair] = weight + item[2]
    most = dict(sorted(best))

    def packed(bits):
        a, b, excess = profits @ bits, other @ bits, max(weights @ bits - capacity, 0)
        if form == "violation":
            return {"a": a, "b": b, "violation": excess}
        return (0, 0) if excess and form == "zero" else (a - 100 * excess, b - 100 * excess)

    budget = 2000 if form == "zero" else 900
    result = solve(packed, variables=24, objectives=BOTH, max_evaluations=budget, seed=1)
    true = pareto(most.items())
    assert len(found(result) & true) >= 0.8 * len(true)


@pytest.mark.slow
def test_a_concave_front_of_reals_is_covered():
    def zdt2(point):
        first, *rest = point.values()
        distance = 1 + 9 * sum(rest) / len(rest)
        return 1e6 * first, 1e-6 * (distance - first**2 / distance)

    space = {f"x{number}": Real(0, 1) for number in range(6)}
    objectives, reference = {"a": "minimize", "b": "minimize"}, (1e6, 1e-6)
    result = solve(
        zdt2,
        variables=space,
        objectives=objectives,
        reference=reference,
        max_evaluations=2000,
        seed=1,
    )
    assert 0.97 / 3 < result.hypervolume < 1 / 3


def test_the_first_evaluations_are_spent_near_the_front(monkeypatch):
    monkeypatch.setattr(bayesian, "MOST_EVALUATIONS", 350)

    def distances(point):
        x = np.array(list(point.values()))
        return -np.abs(x - 2).sum(), -np.abs(x - [6, 6, 2, 2, 2, 2]).sum()

    space = {f"x{number}": Integer(0, 9) for number in range(6)}
    result = solve(distances, variables=space, objectives=BOTH, max_evaluations=100, seed=1)
    assert sum(a + b == -8 for a, b in found(result)) >= 6  # of 9, among a million


def test_known_constraints_conditions_and_failures_are_respected():
    space = {
        "kind": ["x", "y"],
        "size": Integer(1, 30),
        "depth": Integer(1, 4, when={"kind": ["y"]}),
    }

    def answer(point):
        assert point["size"] % 7
        if point["size"] > 25:
            raise MemoryError
        return point["size"] * point.get("depth", 1), -point["size"] - 9 * point.get("depth", 0)

    constraints = [Term(["size"], violations=lambda size: size % 7 == 0)]
    result = solve(answer, variables=space, constraints=constraints, objectives=BOTH, seed=1)
    sizes = [size for size in range(1, 26) if size % 7]
    points = [(size * (depth or 1), -size - 9 * depth) for size in sizes for depth in range(5)]
    assert found(result) == pareto(points)
    assert result.failed_evaluations == 4 * 5


@pytest.mark.slow
def test_a_compiled_function_and_a_batch_function_have_fronts():
    compiled = numba.njit(lambda bits: (bits.sum(), -(bits * np.arange(len(bits))).sum()))
    expected = {(ones, -ones * (ones - 1) / 2) for ones in range(1, 13)}
    options = {"objectives": BOTH, "max_evaluations": 900, "seed": 1}
    assert found(solve(Problem(12, function=compiled), **options)) == expected

    def batch(rows):
        return np.column_stack([rows.sum(axis=1), -rows @ np.arange(12)])

    assert found(solve(batch, variables=12, batch=True, **options)) == expected


def test_a_noisy_front_holds_means_of_several_draws():
    random = np.random.default_rng(0)

    def exact(bits):
        return np.array([bits[:4].sum() + bits[4:].sum(), bits[4:].sum() - bits[:4].sum()])

    def noisy(bits):
        return exact(bits) + random.normal(0, 0.4, 2)

    result = solve(noisy, variables=14, objectives=BOTH, noisy=True, max_evaluations=1500, seed=1)
    assert result.evaluations == 1500
    assert {tuple(exact(np.array(trial.solution))) for trial in result.front} == {
        (10 + ones, 10 - ones) for ones in range(5)
    }
    for member in result.front:
        draws = [trial.fitness for trial in result.trials if trial.solution == member.solution]
        assert len(draws) > 1 and np.mean(draws, axis=0) == pytest.approx(member.fitness)


@pytest.mark.slow
def test_a_run_without_limits_stalls_though_its_front_is_endless():
    result = solve(
        lambda point: (point["x"], -(point["x"] ** 2)),
        variables={"x": Real(0, 1)},
        objectives=BOTH,
        seed=1,
    )
    assert result.stop_reason == "stalled" and len(result.front) == 1000
    assert np.diff([-trial.fitness[0] for trial in result.front]).max() < 0.01
    assert (result.front[0].fitness, result.front[-1].fitness) == ((1, -1), (0, 0))


@pytest.mark.slow
@pytest.mark.parametrize("noisy", [False, True])
def test_neither_thinning_nor_luck_keeps_a_run_from_stalling(monkeypatch, noisy):
    monkeypatch.setattr(front_module, "MAX_FRONT", 20)
    monkeypatch.setattr(front_module, "MOST_MEMBERS", 2000 if noisy else 50)
    random = np.random.default_rng(0)

    def plane(point):
        x, y = point.values()
        return np.array([x, y, -x - y]) + noisy * random.normal(0, 0.1, 3)

    space, objectives = {"x": Real(0, 1), "y": Real(0, 1)}, dict.fromkeys("abc", "maximize")
    assert (
        solve(plane, variables=space, objectives=objectives, noisy=noisy, seed=1).evaluations
        < 50_000
    )


def test_updates_add_up_to_the_front():
    updates, front = [], {}
    options = {"max_evaluations": 1200, "seed": 1, "on_update": updates.append}
    result = solve(traps, variables=24, objectives=BOTH, **options)
    for update in updates:
        if update.front:
            update.front.apply(front)
        assert len(front) == update.front_size
    assert front == {trial.id: trial.fitness for trial in result.front}
    assert all(result.trials[trial.id] == trial for trial in result.front)
    volumes = [update.hypervolume for update in updates]
    assert volumes == sorted(volumes) and len(set(volumes)) > 3
    assert volumes[-1] == result.hypervolume
    assert [one.best_solution for one in updates if one.best_solution][-1] == result.best_solution


@pytest.mark.parametrize(
    "options", [{"parallelism": 4}, pytest.param({"noisy": True}, marks=pytest.mark.slow)], ids=str
)
def test_a_resumed_run_ends_as_an_uninterrupted_one(tmp_path, monkeypatch, options):
    monkeypatch.setattr(checkpoint, "COST_FACTOR", 0)
    monkeypatch.setattr(assembly, "EPOCH_EVALUATIONS", 20)
    monkeypatch.setattr(assembly, "EPOCH_SWEEPS", 1)
    options = {"variables": 16, "objectives": BOTH, "seed": 1, "max_evaluations": 900, **options}
    calls = itertools.count()

    def interrupted(bits):
        if next(calls) in (25, 580, 800):
            raise KeyboardInterrupt
        return traps(bits)

    file, reasons = tmp_path / "run.ltga", []
    for _ in range(5):
        result = solve(interrupted, checkpoint=file, objective_version="1", **options)
        reasons.append(result.stop_reason)
    assert reasons == ["cancelled"] * 3 + ["max_evaluations"] * 2
    assert essence(result) == essence(solve(traps, **options))


def test_a_checkpoint_notices_a_change_to_any_objective(tmp_path):
    options = {"variables": 12, "checkpoint": tmp_path / "run.ltga", "max_evaluations": 60}
    solve(traps, objectives=BOTH, **options)
    changed = solve(lambda bits: (traps(bits)[0], 100), objectives=BOTH, **options)
    assert [trial.fitness[1] for trial in changed.front] == [100]
    for other in {"a": "maximize", "b": "minimize"}, dict(reversed(BOTH.items())), None:
        with pytest.raises(SpecError, match="another set of objectives"):
            solve(traps, objectives=other, **options)


def test_a_checkpoint_of_terms_is_continued_unless_any_of_its_trials_has_changed(tmp_path):
    def run(evaluations, bonus=None, **options):
        terms = [Term([at], [0, at + 1], objective="a") for at in range(12)]
        terms += [Term([at], [1, 0], objective="b") for at in range(12)]
        terms += [Term(range(12), lambda *bits: list(bits) == bonus, objective="b")]
        problem = additive_problem(12, terms, objectives=BOTH)
        file = tmp_path / "run.ltga"
        return solve(problem, checkpoint=file, max_evaluations=evaluations, seed=1, **options)

    run(10)
    result = run(60, parallelism=2)
    assert (len(result.trials), len(result.front)) == (60, 13)
    with pytest.raises(SpecError, match="another problem"):
        run(80, bonus=result.trials[5].solution)


def test_a_noisy_study_asks_for_members_of_its_front_again():
    with Study(variables=8, objectives=BOTH, noisy=True, max_evaluations=150, seed=1) as study:
        while plate := study.ask(5):
            study.tell({trial.id: traps(np.array(trial.solution)) for trial in plate})
        result = study.result()
    asked = [trial.solution for trial in result.trials]
    assert len(asked) <= 150 and min(asked.count(one.solution) for one in result.front) > 1


def test_warm_starts_join_the_front():
    starts = [[1] * 40, ([0] * 40, (30, 40))]
    result = solve(
        traps, variables=40, objectives=BOTH, warm_start=starts, max_evaluations=5, seed=1
    )
    assert found(result) == {(40, 30), (30, 40)}
    assert [0] * 40 not in [trial.solution for trial in result.trials]


def test_a_study_finds_the_front_from_plates_told_in_any_order():
    with Study(variables=16, objectives=BOTH, seed=1) as study:
        for _ in range(75):
            for trial in reversed(study.ask(12)):
                study.tell(trial.id, traps(np.array(trial.solution)))
        assert found(study.result()) == traps_front(4)


@pytest.mark.parametrize("setting", [{"algorithm": "gom"}, {"report_model": True}], ids=str)
def test_what_needs_one_objective_is_refused(setting):
    with pytest.raises(SpecError, match="objective"):
        solve(traps, variables=8, objectives=BOTH, **setting)


def test_a_thinned_front_reports_nothing_that_a_dropped_point_dominates(monkeypatch):
    monkeypatch.setattr(front_module, "MAX_FRONT", 20)
    monkeypatch.setattr(front_module, "MOST_MEMBERS", 50)
    random = np.random.default_rng(0)
    points = random.dirichlet([1] * 3, 2000) * np.linspace(1, 0.9, 2000)[:, None]
    entries = [Entry(id_, b"x", Answer.of(point)) for id_, point in enumerate(points.tolist())]
    front = Front(Objectives.fromkeys("abc", "maximize"), 1)
    for entry in entries:
        front.add(entry)
        assert len(front) < 50
    true = pareto(points)
    assert not {entry.answer.values for entry in front.report()} <= true
    front.sift(lambda: [entries[:700], entries[700:]])
    reported = [entry.answer.values for entry in front.report()]
    assert len(reported) == 20 and set(reported) <= true
    assert (np.max(reported, axis=0) == points.max(axis=0)).all()


def predicted(tables, rows):
    return sum(
        table[np.ravel_multi_index(rows[:, group].T, [2] * len(group), order="F")]
        for group, table in tables.items()
    )


def test_all_pairs_are_fitted_from_a_quarter_more_samples():
    random = np.random.default_rng(0)
    rows, matrix = random.integers(2, size=(1100, 40), dtype=np.uint8), random.normal(size=(40, 40))
    answers = ((rows @ matrix) * rows).sum(axis=1)
    tables, unexplained = fit_all_pairs(
        design_of(rows[:1025], np.full(40, 2, np.int32)), answers[:1025]
    )
    assert unexplained < 1e-6 and np.ptp(predicted(tables, rows) - answers) < 0.01


def test_limits_are_fitted_from_the_sum_of_their_excesses():
    random, sizes = np.random.default_rng(0), np.array([2, 3, 4] * 5, np.int32)
    rows, weights = random.integers(sizes, size=(1500, 15)).astype(np.uint8), random.random((15, 2))
    violations = np.maximum(rows @ weights - (rows @ weights).mean(axis=0), 0).sum(axis=1)
    design = design_of(rows[:1000], sizes)
    limits, unexplained = fit_limits(design, violations[:1000], None, random)
    sums = [
        sum(table[rows[:, group[0]] if group else 0] for group, table in tables.items())
        for tables in (tables_of(design, limit) for limit in limits.T)
    ]
    assert unexplained < 1e-6 and np.maximum(sums, 0).sum(axis=0) == pytest.approx(
        violations, abs=1e-3
    )
