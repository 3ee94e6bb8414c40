import gc
import json
import math
import random
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from tests.support.engine import hidden_traps

from ltga.engine import Integer, Real, SpecError, Study, Term, solve
from ltga.engine.driver import study_search

SPACE = {
    "kernel": ["rbf", "poly"],
    "C": Real(1e-3, 1e3, log=True),
    "degree": Integer(2, 5, when={"kernel": ["poly"]}),
    "depth": [2, 4, None],
}
traps = hidden_traps(10)


def score(values):
    return values.get("degree", 3.5) - math.log10(values["C"] / 7) ** 2 + (values["depth"] is None)


def evaluate(trial):
    return score(trial.values) if trial.values else traps(np.array(trial.solution))


def tell_each(study, trials):
    for trial in trials:
        study.tell(trial.id, evaluate(trial))


def candidates(trials):
    return [repr(trial.values or trial.solution) for trial in trials]


@pytest.mark.parametrize(
    ("function", "how"),
    [
        (score, {"variables": SPACE, "max_evaluations": 60}),
        (traps, {"variables": 40, "target": 40}),
        (traps, {"variables": 40, "max_evaluations": 300, "noisy": True}),
    ],
)
def test_one_trial_at_a_time_is_the_search_of_solve(function, how):
    study, solved = Study(seed=1, **how), solve(function, seed=1, **how)
    while trial := study.ask():
        tell_each(study, [trial])
    result = study.result()
    assert candidates(result.trials) == candidates(solved.trials)
    assert (result.best_fitness, result.stop_reason) == (solved.best_fitness, solved.stop_reason)


@pytest.mark.parametrize("variables", [SPACE, 40])
def test_plates_are_full_and_new_and_may_be_told_in_any_order(variables):
    study, asked = Study(variables=variables, seed=1), []
    for _ in range(4):
        plate = study.ask(96)
        assert len(plate) == 96
        random.Random(0).shuffle(plate)
        tell_each(study, plate)
        asked += plate
    result = study.result()
    assert len(set(candidates(asked))) == result.evaluations == len(result.trials) == 384
    assert (result.best_fitness, result.stop_reason) == (max(map(evaluate, asked)), "open")


@pytest.mark.parametrize("plate", [1, 8, 96])
def test_trials_that_are_never_told_stall_nothing(plate):
    study, lost = Study(variables=40, seed=1, target=40, max_evaluations=15_000), []
    while trials := study.ask(plate):
        dropped = [trial for trial in trials if trial.id % 50 == 0 and evaluate(trial) < 40]
        tell_each(study, (trial for trial in trials if trial not in dropped))
        lost += dropped
    assert (study.stop_reason, study.pending) == ("target", lost)
    study.tell(lost[0].id, 99)
    assert study.result().best_solution == lost[0].solution


def test_a_small_space_gives_what_is_left_and_is_exhausted_only_once_all_are_told():
    study = Study(variables=7, seed=1)
    first, second = study.ask(96), study.ask(96)
    assert (len(set(candidates(first + second))), len(second)) == (128, 32)
    study.tell({trial.id: sum(trial.solution) for trial in first[1:] + second})
    assert (study.ask(), study.stop_reason) == (None, None)
    study.tell(first[0].id, sum(first[0].solution))
    assert (study.ask(), study.stop_reason, study.result().best_fitness) == (None, "exhausted", 7)


def test_added_results_lead_and_are_not_asked_for():
    study = Study(variables=5, seed=1)
    study.ask()
    added = study.add([1, 1, 0, 1, 1], {"fitness": 9, "extras": {"lab": "B"}})
    assert study.add([1, 1, 0, 1, 1], {"fitness": 9, "extras": {"lab": "B"}}) == added
    assert added.solution not in [trial.solution for trial in study.ask(40)]
    assert study.result().top(1) == [added]


def test_failures_never_end_a_study():
    study = Study(variables=30, seed=1)
    for number in range(50):
        study.tell(study.ask().id, {"error": "spilt"} if number < 40 else math.nan)
    study.tell(study.ask().id, 2.0)
    result = study.result()
    assert (result.best_fitness, result.failed_evaluations) == (2, 50)
    assert result.trials[0].error == "spilt"


def test_constraints_hold_for_asks_and_adds():
    rule = Term(
        ["kernel", "depth"], violations=lambda kernel, depth: kernel == "rbf" and depth == 2
    )
    study = Study(variables=SPACE, constraints=[rule], seed=1)
    pairs = {(trial.values["kernel"], trial.values["depth"]) for trial in study.ask(60)}
    assert len(pairs) == 5 and ("rbf", 2) not in pairs
    with pytest.raises(SpecError, match="breaks a constraint"):
        study.add({"kernel": "rbf", "depth": 2, "C": 1.0}, 1.0)


def test_a_bad_tell_changes_nothing_and_a_repeated_one_is_harmless():
    study = Study(variables=9, seed=1)
    first, second = study.ask(2)
    study.tell(first.id, math.nan)
    study.tell(first.id, math.nan)
    for answers, message in [
        ({second.id: 1, first.id: 2}, "already told"),
        ({second.id: 1, 7: 2}, "no trial has the id 7"),
        ({second.id: None}, "expected a fitness"),
    ]:
        with pytest.raises(SpecError, match=message):
            study.tell(answers)
    assert study.pending == [second]


@pytest.mark.parametrize(
    ("how", "message"),
    [
        ({}, "needs variables"),
        ({"variables": 3, "max_seconds": 1}, "no max_seconds"),
        ({"variables": 3, "algorithm": "gom"}, "whole generations"),
    ],
)
def test_what_a_study_cannot_do_is_refused(how, message):
    with pytest.raises(SpecError, match=message):
        Study(**how).ask()


def test_a_study_that_is_opened_anew_for_each_call_asks_the_same(tmp_path):
    how = {"variables": SPACE, "seed": 1, "warm_start": [{"kernel": "rbf", "C": 0.1, "depth": 4}]}
    held, file = Study(**how), tmp_path / "study.ltga"
    Study(checkpoint=file, **how)
    for count in (3, 1, 12, 5):
        plate = Study(checkpoint=file).ask(count)
        assert plate == held.ask(count)
        for study in (held, Study(checkpoint=file)):
            tell_each(study, plate[:0:-1])
    assert Study(checkpoint=file).result().trials == held.result().trials


def test_it_survives_a_kill_between_ask_and_tell(tmp_path):
    file = tmp_path / "study.ltga"
    code = f"""
import json, os, signal
from ltga.engine import Study
study = Study(variables=40, seed=1, checkpoint={str(file)!r})
print(json.dumps([trial.solution for trial in study.ask(5)]), flush=True)
os.kill(os.getpid(), signal.SIGKILL)
"""
    killed = subprocess.run([sys.executable, "-c", code], capture_output=True)
    assert killed.returncode == -signal.SIGKILL
    study, undisturbed = Study(checkpoint=file), Study(variables=40, seed=1)
    assert [trial.solution for trial in study.pending] == json.loads(killed.stdout)
    tell_each(study, study.pending)
    tell_each(undisturbed, undisturbed.ask(5))
    assert study.ask(5) == undisturbed.ask(5)


def test_open_studies_and_threads_share_one_checkpoint(tmp_path):
    studies = [Study(variables=40, seed=1, checkpoint=tmp_path / "s") for _ in range(2)]

    def work(number):
        trial = studies[number % 2].ask()
        tell_each(studies[number % 3 % 2], [trial])

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(24)))
    assert len(set(candidates(studies[0].result().trials))) == 24


def test_after_an_upgrade_and_with_a_wider_range_no_trial_is_lost_or_repeated(
    tmp_path, monkeypatch
):
    file = tmp_path / "study.ltga"
    old = Study(variables={"a": range(4), "b": range(4)}, checkpoint=file, minimize=True)
    plate = old.ask(10)
    old.tell({trial.id: sum(trial.values.values()) for trial in plate[:6]})
    monkeypatch.setattr(study_search, "fingerprint_of", lambda setup: b"upgraded")
    plate += Study(checkpoint=file).ask(3)
    wider = Study(variables={"a": range(-2, 4), "b": range(4)}, checkpoint=file)
    assert candidates(wider.pending) == candidates(plate[6:])
    plate += wider.ask(96)
    assert len(plate) == len(set(candidates(plate))) == 24
    wider.tell({trial.id: sum(trial.values.values()) for trial in plate})
    assert wider.result().best_values == {"a": -2, "b": 0}
    with pytest.raises(SpecError, match="open it again"):
        old.ask()
    with pytest.raises(SpecError, match="other variables"):
        Study(variables={"a": range(4)}, checkpoint=file)
    with pytest.raises(SpecError, match="another direction"):
        Study(checkpoint=file, maximize=True)


def test_a_run_and_a_study_take_over_each_other_s_checkpoint(tmp_path):
    how = {"variables": 40, "seed": 1, "checkpoint": tmp_path / "run.ltga"}
    solve(traps, max_evaluations=20, **how)
    study = Study(**how)
    plate = study.ask(10)
    with pytest.raises(SpecError, match="pending"):
        solve(traps, **how)
    tell_each(study, plate)
    result = solve(traps, max_evaluations=50, **how)
    assert len(set(candidates(result.trials))) == len(result.trials) == result.evaluations == 50
    assert candidates(result.trials[20:30]) == candidates(plate)
    assert Study(**how).result().trials == result.trials


@pytest.mark.parametrize("other", [{"variables": 39}, {"maximize": False}, {"population": 8}])
def test_a_run_that_is_refused_leaves_the_study_as_it_was(tmp_path, other):
    how = {"variables": 40, "seed": 1, "checkpoint": tmp_path / "run.ltga"}
    study = Study(**how)
    tell_each(study, study.ask(3))
    with pytest.raises(SpecError):
        solve(traps, **how | other)
    assert Study(checkpoint=how["checkpoint"]).ask().id == 3


def test_updates_come_as_trials_are_told():
    updates = []
    study = Study(variables=9, seed=1, on_update=updates.append)
    study.tell(study.ask().id, 4)
    assert (updates[-1].evaluations, updates[-1].best_fitness) == (1, 4)


def test_a_study_that_is_dropped_ends_its_thread():
    before = set(threading.enumerate())
    study = Study(variables=9)
    study.ask(4)
    started = set(threading.enumerate()) - before
    del study
    gc.collect()
    for thread in started:
        thread.join(100)
    assert started and not any(thread.is_alive() for thread in started)
