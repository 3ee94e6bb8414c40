"""Constraints that are known in advance."""

import itertools

import numba
import numpy as np
import pytest

from ltga import engine
from ltga.engine import Integer, Real, RunError, SpecError, Term


def recording(function, seen):
    return lambda candidate: seen.append(candidate) or function(candidate)


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("parallelism", [1, 5])
def test_exactly_the_valid_candidates_are_evaluated(seed, parallelism):
    rng = np.random.default_rng(seed)
    space = {name: Integer(0, 2) for name in "abcd"} | {"e": Integer(0, 2, when={"a": [1, 2]})}
    banned = {pair: rng.random((3, 3)) < 0.3 for pair in ("ab", "bc", "de", "ce")}
    valid = {
        tuple(o.items())
        for values in itertools.product(range(3), repeat=5)
        for o in [dict(zip("abcde" if values[0] else "abcd", values, strict=False))]
        if not any(
            second in o and ban[o[first], o[second]] for (first, second), ban in banned.items()
        )
        if o["b"] + 2 * o["d"] <= 4
    }
    terms = [Term(list(pair), violations=ban) for pair, ban in banned.items()]
    terms.append(Term(["b", "d"], weights=[1, 2], violations=lambda total: total - 4))
    seen = []
    function = recording(lambda o: sum(o.values()), seen)
    result = engine.solve(
        function, variables=space, constraints=terms, seed=1, parallelism=parallelism
    )
    assert sorted(tuple(o.items()) for o in seen) == sorted(valid)
    assert (result.stop_reason, result.evaluations) == ("exhausted", len(valid))


def test_every_algorithm_keeps_to_them(solve, how):
    seen, three = [], Term(range(30), weights=[1] * 30, violations=lambda ones: abs(ones - 3))
    function = recording(lambda x: x @ np.arange(30), seen)
    result = solve(function, variables=30, constraints=[three], max_evaluations=60, **how)
    assert {int(x.sum()) for x in seen} == {3}
    assert (result.evaluations, result.failed_evaluations, result.feasible) == (len(seen), 0, True)


def test_a_few_valid_candidates_among_a_billion_are_exhausted():
    two = Term(range(30), weights=[1] * 30, violations=lambda ones: abs(ones - 2))
    result = engine.solve(lambda x: x @ np.arange(30), variables=30, constraints=[two], seed=1)
    assert (result.stop_reason, result.evaluations, result.best_fitness) == ("exhausted", 435, 57)


def test_a_tiny_region_of_reals_is_found_and_served_alike(client):
    space = {name: Real(-5, 5) for name in "xy"}
    near = Term(
        ["x", "y"], violations=lambda *point: np.abs(np.subtract(point, 1.234)).sum() - 1e-3
    )
    seen, keywords = [], {"constraints": [near], "max_evaluations": 4, "seed": 1}
    here = engine.solve(lambda o: o["x"], variables=space, **keywords)
    there = client.solve(recording(lambda o: o["x"], seen), variables=space, **keywords)
    assert here.best_values == there.best_values
    assert len(seen) == 4
    assert max(near.violations(*o.values()) for o in seen) <= 0


@pytest.mark.parametrize(
    ("domain", "violations", "message"),
    [
        ([1, 2], lambda x: 1, "no candidate meets all"),
        (Real(1, 2), lambda x: x.y, r"constraints\[0\].*AttributeError"),
    ],
)
def test_a_constraint_that_cannot_be_met_is_named(solve, domain, violations, message):
    with pytest.raises(RunError, match=message):
        solve(
            pytest.fail, variables={"x": domain}, constraints=[Term(["x"], violations=violations)]
        )


def test_the_search_for_a_valid_real_gives_up(monkeypatch):
    monkeypatch.setattr("ltga.engine.search.repair.FIRST_DESCENTS", 2)
    with pytest.raises(RunError, match=r"found no candidate.*least violation was 1\."):
        engine.solve(
            pytest.fail, variables={"x": Real(1, 2)}, constraints=Term("x", violations=abs)
        )


@pytest.mark.parametrize("noisy", [False, True])
def test_a_warm_start_that_breaks_one_is_not_used(noisy):
    seen, small = [], Term(["x"], violations=lambda x: x - 3)
    result = engine.solve(
        recording(lambda o: o["x"], seen),
        variables={"x": range(10)},
        constraints=[small],
        warm_start=[{"x": 8}, ({"x": 9}, 9.0)],
        max_evaluations=40,
        noisy=noisy,
        seed=1,
    )
    assert result.best_fitness == max(o["x"] for o in seen) == 3


def test_they_hold_for_a_compiled_function_and_for_terms(solve):
    apart = [Term([i, i + 1], violations=[0, 0, 0, 1]) for i in range(4)]
    ones = engine.additive_problem(5, [Term([i], [0, 1]) for i in range(5)])
    assert solve(ones, constraints=apart).best_solution == [1, 0, 1, 0, 1]
    result = solve(numba.njit(lambda x: x.sum()), variables=5, constraints=apart)
    assert (result.best_solution, result.evaluations) == ([1, 0, 1, 0, 1], 13)


def test_a_file_lists_what_is_forbidden(solve, tmp_path):
    path = tmp_path / "space.toml"
    path.write_text(
        '[variables]\ncodec = ["lz4", "zstd"]\ncache = "bool"\n'
        'level = { min = 0.5, max = 1.5, step = 0.5, when = { codec = ["zstd"] } }\n'
        '[[constraints]]\nvariables = ["cache", "level"]\nforbidden = [[true, 1.5], [true, 1]]\n'
    )
    result = solve(lambda o: o.get("level", 0) + 2 * o["cache"], variables=path)
    assert result.best_values == {"codec": "zstd", "cache": True, "level": 0.5}
    assert result.evaluations == 6


@pytest.mark.parametrize(
    ("constraint", "message"),
    [
        (Term(["y"], violations=abs), "no variable named 'y'"),
        (Term(["x"], abs), "expected Term"),
        (abs, "expected Term"),
        (Term(["x"], violations=[0, 1]), "too many values for a table"),
    ],
)
def test_a_bad_constraint_is_refused(constraint, message):
    with pytest.raises(SpecError, match=message):
        engine.solve(len, variables={"x": Real(0, 1)}, constraints=[constraint])
