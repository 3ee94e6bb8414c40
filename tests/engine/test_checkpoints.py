import sqlite3
import struct
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import numba
import numpy as np
import pytest
from tests.support.engine import essence, hidden_traps

from ltga.core.log import log
from ltga.core.log.file import CheckpointFile
from ltga.engine import Integer, Problem, Real, RunError, SpecError, Term, load_problem, solve
from ltga.engine.driver import assembly, checkpoint, identity
from ltga.engine.driver.snapshot import decode
from ltga.engine.fitness.external import ordered
from ltga.engine.search.lanes import black_box

TRAPS = hidden_traps(10)


class Counted:
    """Notes what it is asked, and may interrupt the run at one of its calls."""

    def __init__(self, function=TRAPS, interrupt_at=None):
        self.asked, self.function, self.interrupt_at = [], function, interrupt_at

    def __call__(self, solution):
        if len(self.asked) + 1 == self.interrupt_at:
            raise KeyboardInterrupt
        self.asked.append(dict(solution) if isinstance(solution, dict) else solution.tolist())
        return self.function(solution)

    @property
    def repeats(self):
        return len(self.asked) - len(set(map(repr, self.asked)))


@pytest.fixture
def file(tmp_path):
    return tmp_path / "run.checkpoint"


@pytest.fixture
def short_epochs(monkeypatch):
    monkeypatch.setattr(checkpoint, "COST_FACTOR", 0)
    monkeypatch.setattr(log, "BLOCK_ENTRIES", 128)
    for name in "EPOCH_TICKS", "EPOCH_TICKS_OF_MANY_LANES":
        monkeypatch.setattr(assembly, name, 20_000)
    monkeypatch.setattr(assembly, "EPOCH_EVALUATIONS", 200)
    monkeypatch.setattr(assembly, "EPOCH_SWEEPS", 1)
    monkeypatch.setattr(assembly, "EPOCH_PASSES", 1)


def saved_epoch(file):
    with CheckpointFile(file, writes=False) as saved:
        return decode(saved.read("snapshot"), checkpoint.Snapshot).epoch


def outcomes(result):
    return [(trial.id, trial.solution, trial.fitness) for trial in result.trials]


@pytest.mark.parametrize("algorithm", ["pyramid", "ltga", "gom", "ils"])
@pytest.mark.parametrize("parallelism", [1, 6])
def test_a_resumed_run_pays_for_nothing_twice_and_ends_the_same(
    file, short_epochs, algorithm, parallelism
):
    how = {"variables": 40, "algorithm": algorithm, "max_evaluations": 2500}
    how |= {"ltga": {"population": 20, "local_search": False}, "gom": {"population": 20}}.get(
        algorithm, {}
    )
    whole = solve(TRAPS, seed=1, parallelism=parallelism, **how)
    function = Counted(interrupt_at=whole.evaluations - 20)
    cut = solve(function, checkpoint=file, parallelism=parallelism, seed=1, **how)
    assert cut.stop_reason == "cancelled" and saved_epoch(file) > 0
    function.interrupt_at = None
    resumed = solve(function, checkpoint=file, **how)
    assert 1 <= function.repeats == len(function.asked) - whole.evaluations <= 3
    assert (essence(resumed), outcomes(resumed)) == (essence(whole), outcomes(whole))
    assert resumed.history[: len(cut.history)] == cut.history


def test_a_crash_loses_no_answer(file, monkeypatch):
    monkeypatch.setattr(ordered, "FLUSH_SECONDS", -1)
    how = {"variables": 40, "seed": 1, "max_evaluations": 99, "objective_version": "1"}
    crashing = Counted(lambda x: TRAPS(x) if len(crashing.asked) < 60 else sys.exit())
    with pytest.raises(SystemExit):
        solve(crashing, checkpoint=file, **how)
    resumed = solve(function := Counted(), checkpoint=file, **how)
    assert (len(function.asked), outcomes(resumed)) == (40, outcomes(solve(TRAPS, **how)))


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
def test_a_compiled_run_continues_from_a_snapshot_as_if_never_stopped(file, short_epochs, how):
    problem = load_problem("spin-glass", n=400)
    short, long = (2, 4) if how.get("algorithm") in ("ltga", "gom") else (30, 60)
    solve(problem, seed=5, max_generations=short, checkpoint=file, **how)
    assert saved_epoch(file) > 0
    continued = solve(problem, seed=5, max_generations=long, checkpoint=file, **how)
    assert essence(continued) == essence(solve(problem, seed=5, max_generations=long, **how))


def test_a_slow_compiled_function_is_not_called_again_on_the_way_from_a_snapshot(file, monkeypatch):
    @numba.njit
    def counting(x, calls, reals):
        calls[0] += 1
        return x.sum() - 3.0 * x[0] * x[1], 0.0

    def continue_to(evaluations, **how):
        problem = Problem(60, function=counting, integers=np.zeros(1, np.int64))
        return solve(problem, seed=1, max_evaluations=evaluations, **how), problem.integers[0]

    monkeypatch.setattr(black_box, "SLOW_SECONDS", 0)
    continue_to(900, checkpoint=file)
    continued, calls = continue_to(910, checkpoint=file)
    assert calls <= 13 and essence(continued) == essence(continue_to(910)[0])


def score(options):
    """Its added variables default to what it used before they were variables."""
    bits = [options[f"bit{i}"] for i in range(12)]
    turbo = {"off": 0, "low": -1, "high": 5}[options.get("turbo", "low")]
    return sum(bits) - 3 * bits[0] * bits[1] + options["size"] * options.get("gain", 1) + turbo


SPACE = {f"bit{i}": [0, 1] for i in range(12)} | {"size": [2, 3, 4]}


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({}, "upgrade"),
        ({}, {"parallelism": 5}),
        ({}, {"variables": SPACE | {"size": [1, 2, 3, 4, 5]}}),
        ({}, {"variables": SPACE | {"size": Integer(0, 1000)}}),
        ({"variables": SPACE | {"size": Real(2, 4)}}, {"variables": SPACE | {"size": Real(0, 9)}}),
        ({}, {"variables": {"turbo": ["off", "low", "high"]} | SPACE}),
        ({}, {"variables": SPACE | {"gain": Real(0, 2)}}),
    ],
)
def test_a_changed_run_goes_on_from_its_log(file, monkeypatch, caplog, before, after):
    function, how = Counted(score), {"variables": SPACE, "checkpoint": file, "seed": 1} | before
    earlier = solve(function, max_evaluations=60, **how)
    if after == "upgrade":
        monkeypatch.setattr(identity, "code_of", lambda settings: "a later version")
    else:
        how |= after
    later = solve(function, max_evaluations=120, **how)
    assert later.evaluations == len(later.trials) == 120 and len(function.asked) <= 124
    assert all(trial.fitness == score(trial.values) for trial in later.trials)
    assert len({repr(trial.values) for trial in later.trials}) == 120
    for old, carried in zip(earlier.trials, later.trials, strict=False):
        assert old.values.items() <= carried.values.items()
    assert later.best_fitness == later.top(1)[0].fitness >= earlier.best_fitness
    assert later.history[: len(earlier.history)] == earlier.history
    assert outcomes(solve(score, max_evaluations=130, **how))[:120] == outcomes(later)
    assert not caplog.text


def test_more_bits_carry_the_log_on_too(file):
    function = Counted(lambda x: x[:20].sum() + 5 * (x[20:] == 0).sum() - 5 * len(x[20:]))
    solve(function, variables=20, max_evaluations=50, checkpoint=file)
    later = solve(function, variables=22, max_evaluations=80, checkpoint=file)
    assert [trial.solution for trial in later.trials[:50]] == [
        [*solution, 0, 0] for solution in function.asked[:50]
    ]


@pytest.mark.parametrize(
    "change",
    [
        {"variables": SPACE | {"size": [2, 3]}},
        {"constraints": [Term(["size"], violations=lambda size: size - 3)]},
    ],
)
def test_what_is_no_longer_allowed_is_not_reported(file, change):
    how = {"variables": SPACE, "checkpoint": file, "seed": 1}
    assert solve(score, max_evaluations=60, **how).best_values["size"] == 4
    later = solve(score, max_evaluations=70, **how | change)
    assert {trial.values["size"] for trial in later.trials} == {2, 3}
    assert later.best_values["size"] < 4 and later.best_fitness == score(later.best_values)


@pytest.mark.parametrize(
    ("change", "name"),
    [({"seed": 2}, "seed"), ({"variables": 9}, "problem"), ({"maximize": False}, "maximize")],
)
def test_another_runs_checkpoint_is_refused_and_left_alone(file, change, name):
    how = {"variables": 10, "seed": 1, "max_evaluations": 50, "checkpoint": file}
    first = solve(sum, **how)
    with pytest.raises(SpecError, match=f"another {name}"):
        solve(sum, **{**how, **change})
    assert essence(solve(sum, **how)) == essence(first)


def test_the_checkpoint_of_other_terms_is_refused(file):
    solve(load_problem("nk", n=40, k=3), max_evaluations=50, checkpoint=file)
    with pytest.raises(SpecError, match="another problem"):
        solve(load_problem("nk", n=40, k=4), max_evaluations=50, checkpoint=file)


@pytest.mark.parametrize("how", [{}, {"maximize": False}, {"batch": True}, {"executor": True}])
def test_the_answers_of_a_changed_objective_are_only_hints(file, how, caplog):
    weights, updates = np.arange(8.0), []
    with ThreadPoolExecutor(1) as threads:
        how = {**how, "executor": how.get("executor") and threads}
        how |= {"variables": 8, "seed": 1, "max_evaluations": 50, "checkpoint": file}
        first = solve(lambda x: x @ weights, **how)
        assert essence(solve(lambda x: (x * weights).sum(-1), **how)) == essence(first)
        assert not caplog.text
        second = solve(lambda x: 0.5 - x @ weights, on_update=updates.append, **how)
    assert all(trial.fitness == 0.5 - trial.solution @ weights for trial in second.trials)
    assert second.best_fitness == 0.5 - second.best_solution @ weights
    assert second.trials[0].solution == first.best_solution and second.evaluations == 50
    assert all(u.best_fitness is None or u.best_fitness <= 0.5 for u in updates + second.history)
    assert "objective has changed" in caplog.text and "has changed" in updates[-1].notice


def test_a_changed_compiled_function_is_noticed_too(file):
    weighted = numba.njit(lambda x, integers, reals: x.sum() * reals[0])
    for sign in 1.0, -1.0:
        problem = Problem(30, function=weighted, reals=np.array([sign]))
        result = solve(problem, max_evaluations=500, checkpoint=file)
        assert result.best_fitness == max(30 * sign, 0)


@pytest.mark.parametrize("large", [10**10, 10**15])
def test_a_change_in_the_last_digit_is_seen(file, large):
    how = {"variables": 30, "max_evaluations": 50, "checkpoint": file}
    solve(lambda x: large + x.sum(), **how)
    result = solve(lambda x: large + x.sum() - 1, **how)
    assert result.best_fitness == large + sum(result.best_solution) - 1


def test_a_named_version_is_trusted_and_another_is_not(file):
    how = {"variables": 40, "max_evaluations": 50, "checkpoint": file}
    for version, calls in ("a", 50), ("a", 0), ("b", 50):
        solve(function := Counted(), objective_version=version, **how)
        assert len(function.asked) == calls


@pytest.mark.parametrize("noisy", [False, True])
def test_noise_is_no_change_but_a_change_shows_through_it(file, noisy, caplog):
    rng = np.random.default_rng(0)
    how = {"variables": 30, "seed": 1, "noisy": noisy, "checkpoint": file}
    for evaluations in range(100, 200, 20):
        solve(lambda x: x.sum() + rng.normal(0, 0.3), max_evaluations=evaluations, **how)
    assert not caplog.text
    assert solve(lambda x: rng.normal(0, 0.3) - x.sum(), max_evaluations=99, **how).best_fitness < 2


def test_a_change_is_not_judged_by_a_fitness_that_the_user_stated(file, caplog):
    how = {"variables": 20, "max_evaluations": 50, "warm_start": [([1] * 20, 6.67)]}
    first = solve(lambda x: x.sum() / 3, checkpoint=file, **how)
    assert essence(solve(lambda x: sum(x) / 3, checkpoint=file, **how)) == essence(first)
    assert not caplog.text


class Backend:
    def __init__(self, down_from):
        self.calls, self.down_from = 0, down_from

    def __call__(self, solution):
        self.calls += 1
        if self.calls >= self.down_from:
            raise ConnectionError("database down")
        return TRAPS(solution)


@pytest.mark.parametrize("parallelism", [1, 8])
def test_an_outage_stops_the_run_and_costs_nothing(file, parallelism):
    how = {"variables": 40, "seed": 1, "max_evaluations": 300, "parallelism": parallelism}
    with pytest.raises(RunError, match=r"seems to be down.*database down") as outage:
        solve(backend := Backend(down_from=31), checkpoint=file, **how)
    assert backend.calls <= 50 + 2 * parallelism
    assert outage.value.result.trials[-1].error.endswith("database down")
    with pytest.raises(RunError, match=r"had worked.*database down"):
        solve(backend, checkpoint=file, **how)
    resumed, whole = solve(TRAPS, checkpoint=file, **how), solve(TRAPS, **how)
    assert (outcomes(resumed), resumed.failed_evaluations) == (outcomes(whole), 0)


def test_an_outage_that_outlasts_the_budget_costs_nothing_either(file):
    how = {"variables": 40, "seed": 1, "max_evaluations": 40}
    assert solve(Backend(down_from=31), checkpoint=file, **how).failed_evaluations == 10
    resumed = solve(TRAPS, checkpoint=file, **how)
    assert (outcomes(resumed), resumed.failed_evaluations) == (outcomes(solve(TRAPS, **how)), 0)


def test_a_streak_of_errors_is_no_outage_while_old_candidates_work():
    def fragile(x):
        if 200 < len(function.asked) < 260 and x.tolist() not in function.asked[:200]:
            raise ValueError("too heavy")
        return TRAPS(x)

    result = solve(function := Counted(fragile), variables=40, seed=1, max_evaluations=400)
    assert result.stop_reason == "max_evaluations" and result.failed_evaluations >= 55
    assert 1 <= function.repeats <= 2


@pytest.mark.parametrize("evaluations", [100, 300])
def test_a_flipped_bit_is_noticed(file, short_epochs, evaluations):
    weights = np.sin(np.arange(30))
    how = {"variables": 30, "seed": 1, "max_evaluations": evaluations, "checkpoint": file}
    victim = struct.pack(">d", solve(lambda x: x @ weights, **how).trials[50].fitness)
    file.write_bytes(file.read_bytes().replace(victim, bytes([victim[0] ^ 16]) + victim[1:]))
    with pytest.raises(SpecError, match="damaged"):
        solve(lambda x: x @ weights, **how)


@pytest.mark.parametrize("name", [b"editions", b"snapshot", b"CREATE TABLE blocks"])
def test_damage_beside_the_checksums_is_noticed(file, name):
    solve(sum, variables=3, checkpoint=file)
    before, _, after = file.read_bytes().rpartition(name)
    file.write_bytes(before + b"\xff" + name[1:] + after)
    with pytest.raises(SpecError, match="cannot be used"):
        solve(sum, variables=3, checkpoint=file)


def test_a_checkpoint_has_one_writer_and_any_readers(file):
    with CheckpointFile(file) as writer:
        writer.write({"note": b"kept"})
        with pytest.raises(SpecError, match="another run is using it"):
            CheckpointFile(file, patience=0)
        with CheckpointFile(file, writes=False) as reader:
            assert reader.read("note") == b"kept"
    assert solve(sum, variables=3, checkpoint=file).best_fitness == 3


def test_a_checkpoint_of_a_later_format_is_refused(file):
    solve(sum, variables=3, checkpoint=file)
    with closing(sqlite3.connect(file)) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(SpecError, match="a newer ltga"):
        solve(sum, variables=3, checkpoint=file)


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
@pytest.mark.slow
def test_a_noisy_run_that_is_cut_short_while_resuming_loses_nothing(file, again):
    rng, calls = np.random.default_rng(0), []

    def noisy(x):
        calls.append(x)
        return x.sum() + rng.normal() if len(calls) > 1 else np.nan

    how = {"variables": 30, "noisy": True, "seed": 1, "checkpoint": file, "objective_version": "1"}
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


def test_lanes_that_ran_short_of_budget_continue_as_if_they_had_not(file, short_epochs):
    problem = load_problem("nk", n=60, k=4)
    how = {"seed": 1, "black_box": True, "mixing_only": True, "parallelism": 8}
    whole = solve(problem, max_evaluations=40_000, **how)
    for budget in range(6000, 24_001, 3000):
        solve(problem, max_evaluations=budget, checkpoint=file, **how)
    continued = solve(problem, max_evaluations=40_000, checkpoint=file, **how)
    assert (essence(continued), continued.recombinations) == (essence(whole), whole.recombinations)
