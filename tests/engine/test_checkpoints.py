import functools
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numpy as np
import pytest
from tests.support.engine import essence, hidden_traps

from ltga.engine import RunError, SpecError, load_problem, solve
from ltga.engine.driver import assembly, checkpoint
from ltga.engine.fitness.external import window

TRAPS = hidden_traps(10)


class Counted:
    """Interrupts the run at one of its calls."""

    def __init__(self, interrupt_at=None):
        self.calls, self.interrupt_at = 0, interrupt_at

    def __call__(self, solution):
        self.calls += 1
        if self.calls == self.interrupt_at:
            raise KeyboardInterrupt
        return TRAPS(solution)


@pytest.fixture
def file(tmp_path):
    return tmp_path / "run.checkpoint"


@pytest.mark.parametrize("algorithm", ["pyramid", "ltga", "gom", "ils"])
@pytest.mark.parametrize("parallelism", [1, 6])
def test_a_resumed_run_pays_for_nothing_twice_and_ends_the_same(file, algorithm, parallelism):
    how = {"variables": 40, "algorithm": algorithm, "max_evaluations": 1500}
    first, second = Counted(interrupt_at=400), Counted()
    cut = solve(first, checkpoint=file, parallelism=parallelism, **how)
    resumed = solve(second, checkpoint=file, **how)
    assert cut.stop_reason == "cancelled"
    assert first.calls - 1 + second.calls == 1500
    assert essence(resumed) == essence(solve(TRAPS, seed=cut.seed, parallelism=parallelism, **how))
    assert resumed.history[: len(cut.history)] == cut.history


@pytest.mark.parametrize(
    "how",
    [
        {},
        {"black_box": True},
        {"parallelism": 3},
        {"algorithm": "ils"},
        {"algorithm": "gom"},
        {"algorithm": "ltga"},
    ],
)
def test_a_compiled_run_continues_from_a_snapshot_as_if_never_stopped(file, monkeypatch, how):
    monkeypatch.setattr(checkpoint._Pacer, "is_due", True)
    monkeypatch.setattr(assembly, "FIRST_EPOCH_TICKS", 20_000)
    monkeypatch.setattr(assembly, "FIRST_EPOCH_EVALUATIONS", 500)
    problem = load_problem("spin-glass", n=400)
    short, long = (2, 4) if how.get("algorithm") in ("ltga", "gom") else (30, 60)
    solve(problem, seed=5, max_generations=short, checkpoint=file, **how)
    with closing(sqlite3.connect(file)) as saved:
        assert ("snapshot",) in saved.execute("SELECT name FROM records").fetchall()
    continued = solve(problem, seed=5, max_generations=long, checkpoint=file, **how)
    assert essence(continued) == essence(solve(problem, seed=5, max_generations=long, **how))


def test_a_checkpoint_of_other_code_gives_its_history_and_goes_on_from_its_best(file, monkeypatch):
    earlier = solve(Counted(), variables=40, max_evaluations=300, checkpoint=file)
    monkeypatch.setattr(checkpoint, "code_of", lambda settings: b"a later version")
    function = Counted()
    later = solve(function, variables=40, max_evaluations=310, checkpoint=file)
    assert (function.calls, later.evaluations) == (10, 310)
    assert later.best_fitness >= earlier.best_fitness
    assert later.history[: len(earlier.history)] == earlier.history
    again = solve(function, variables=40, max_evaluations=320, checkpoint=file)
    assert (function.calls, again.evaluations) == (20, 320)


@pytest.mark.parametrize(
    ("change", "name"),
    [({"seed": 2}, "seed"), ({"variables": 11}, "problem"), ({"maximize": False}, "maximize")],
)
def test_another_runs_checkpoint_is_refused_and_left_alone(file, change, name):
    how = {"variables": 10, "seed": 1, "max_evaluations": 50, "checkpoint": file}
    first = solve(sum, **how)
    with pytest.raises(SpecError, match=f"another {name}"):
        solve(sum, **{**how, **change})
    assert essence(solve(sum, **how)) == essence(first)


@pytest.mark.parametrize("how", [{}, {"maximize": False}, {"batch": True}, {"executor": True}])
def test_an_edited_function_goes_on_only_if_the_saved_best_still_holds(file, how, caplog):
    calls = []
    with ThreadPoolExecutor(1) as threads:
        how = {**how, "executor": how.get("executor") and threads}
        how |= {"variables": 30, "seed": 1, "max_evaluations": 50, "checkpoint": file}
        first = solve(lambda x: x.sum(-1), **how)
        with pytest.raises(SpecError, match=f"has changed.* fitness {first.best_fitness:g}, and"):
            solve(lambda x: x.sum(-1) + 0.5, **how)
        for _ in range(2):
            assert essence(solve(lambda x: calls.append(x) or x.sum(-1), **how)) == essence(first)
    assert len(calls) == caplog.text.count("the function was edited") == 1


@pytest.mark.parametrize("large", [10**10, 10**15])
def test_an_edit_is_seen_under_a_decorator_and_in_the_last_digit(file, large):
    def logged(function):
        return functools.wraps(function)(lambda x: function(x))

    how = {"variables": 30, "max_evaluations": 50, "checkpoint": file}
    solve(logged(lambda x: large + x.sum()), **how)
    with pytest.raises(SpecError, match="has changed"):
        solve(logged(lambda x: large + x.sum() - 1), **how)


def test_answers_from_just_before_a_crash_do_not_outlive_an_edit(file, monkeypatch):
    monkeypatch.setattr(checkpoint._Pacer, "is_due", False)
    monkeypatch.setattr(window, "JOURNAL_SECONDS", 0)
    calls, how = iter(range(60)), {"variables": 30, "max_evaluations": 99, "checkpoint": file}
    with pytest.raises(SystemExit):
        solve(lambda x: 100 * x.sum() if next(calls) < 59 else sys.exit(), seed=1, **how)
    mended = solve(lambda x: x.sum(), seed=1, **how)
    assert mended.best_fitness == sum(mended.best_solution)


def test_an_edit_is_not_judged_by_a_fitness_that_the_user_stated(file):
    how = {"variables": 20, "max_evaluations": 50, "warm_start": [([1] * 20, 6.67)]}
    first = solve(lambda x: x.sum() / 3, checkpoint=file, **how)
    assert essence(solve(lambda x: sum(x) / 3, checkpoint=file, **how)) == essence(first)


def test_a_file_that_is_no_checkpoint_is_left_alone(file):
    file.write_text("my notes\n" * 100)
    with pytest.raises(SpecError, match="not a database"):
        solve(sum, variables=3, checkpoint=file)
    assert file.read_text() == "my notes\n" * 100


def test_failures_of_a_function_that_never_worked_are_not_replayed(file):
    def simulator(x):
        return x.sum() / divisor

    divisor = None
    with pytest.raises(RunError, match="TypeError"):
        solve(simulator, variables=8, checkpoint=file)
    divisor = 1
    assert solve(simulator, variables=8, checkpoint=file).failed_evaluations == 0


@pytest.mark.parametrize(
    "again", [{"max_evaluations": 1}, {"max_seconds": 0}, {"max_evaluations": 900}]
)
def test_a_noisy_run_that_is_cut_short_while_resuming_loses_nothing(file, again):
    rng, calls = np.random.default_rng(0), []

    def noisy(x):
        calls.append(x)
        return x.sum() + rng.normal() if len(calls) > 1 else np.nan

    how = {"variables": 30, "noisy": True, "seed": 1, "checkpoint": file}
    first = solve(noisy, max_evaluations=900, **how)
    for limits in (again, {"max_evaluations": 900}):
        repeated = solve(noisy, **limits, **how)
        assert (repeated.best_fitness, repeated.evaluations) == (first.best_fitness, 900)
    assert len(calls) == 900


def test_a_corrected_warm_start_is_another_run(file):
    how = {"variables": 3, "max_evaluations": 2, "checkpoint": file}
    solve(sum, warm_start=[([0, 0, 0], 100)], **how)
    with pytest.raises(SpecError, match="another warm_start"):
        solve(sum, warm_start=[([0, 0, 0], 0)], **how)


def test_lanes_that_ran_short_of_budget_continue_as_if_they_had_not(file, monkeypatch):
    monkeypatch.setattr(checkpoint._Pacer, "is_due", True)
    monkeypatch.setattr(assembly, "FIRST_EPOCH_EVALUATIONS", 500)
    problem = load_problem("nk", n=60, k=4)
    how = {"seed": 1, "black_box": True, "mixing_only": True, "parallelism": 8}
    whole = solve(problem, max_evaluations=40_000, **how)
    for budget in range(6000, 24_001, 3000):
        solve(problem, max_evaluations=budget, checkpoint=file, **how)
    continued = solve(problem, max_evaluations=40_000, checkpoint=file, **how)
    assert (essence(continued), continued.recombinations) == (essence(whole), whole.recombinations)
