import os
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numba
import numpy as np
import pytest
from tests.support.engine import ALGORITHMS

from ltga.core.as_problem import as_problem
from ltga.core.evaluator import Answers
from ltga.core.spec import ProblemSpec
from ltga.engine import (
    Problem,
    Settings,
    SpecError,
    Variables,
    build_problem,
    load_problem,
    run,
    solve,
)


@pytest.mark.parametrize(
    "how",
    [{}, {"threads": 2}, {"black_box": True}, *({"algorithm": name} for name in ALGORITHMS[1:])],
)
def test_ctrl_c_gives_the_best_so_far(how):
    problem = load_problem("spin-glass", n=2500)

    def interrupt(update):
        if update.best_fitness is not None and not sent:
            sent.append(threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)))
            sent[0].start()

    sent = []
    result = solve(problem, max_seconds=3600, on_update=interrupt, **how)
    assert result.stop_reason == "cancelled"
    again = solve(problem, warm_start=[result.best_solution], max_evaluations=1)
    assert again.best_fitness == result.best_fitness


def test_cancel_reaches_a_slow_compiled_function_between_calls():
    @numba.njit
    def slow(x):
        total = 0.0
        for i in range(1_000_000):
            total += np.sin(i + total)
        return x.sum() + 0 * total

    updates = []
    problem = as_problem(slow, variables=5000)
    result = run(
        problem,
        Settings(),
        on_update=updates.append,
        cancelled=lambda: bool(updates and updates[-1].evaluations),
    )
    assert result.stop_reason == "cancelled"
    assert 0 < result.evaluations < 2500  # half of its first climb


def test_with_no_limit_a_run_stalls():
    result = solve(lambda x: x.sum(), variables=30, seed=1)
    assert (result.stop_reason, result.best_fitness) == ("stalled", 30)
    assert 7000 <= result.evaluations < 8000


def test_a_rounded_sum_reaches_its_target_and_a_whole_number_short_does_not():
    tenths = solve(lambda x: sum([0.1] * x.sum()), variables=10, target=1.0, seed=1)
    assert tenths.stop_reason == "target"
    huge = solve(lambda x: 2**52 + x.sum(), variables=6, target=2**52 + 7)
    assert huge.stop_reason == "exhausted"


def test_gom_ends_on_one_variable():
    assert (
        solve(sum, variables=[256], algorithm="gom", max_evaluations=1000).stop_reason
        == "converged"
    )


def test_a_space_is_not_exhausted_while_an_answer_is_missing():
    class Withholding:
        def __init__(self):
            self.ready, self.asked = [], 0

        def submit(self, ids, candidates):
            self.asked += len(ids)
            kept = ids != 255
            self.ready.append(Answers(ids[kept], candidates[kept].sum(1) * 1.0, ids[kept] * 0.0))

        def collect(self, timeout):
            ready, self.ready = self.ready, []
            return ready

        def notice(self):
            return ""

    evaluator, problem = Withholding(), Problem(Variables.parse(8), pool="any")
    result = run(
        problem, Settings(seed=1), evaluator=evaluator, cancelled=lambda: evaluator.asked == 256
    )
    assert (result.stop_reason, result.evaluations) == ("cancelled", 255)


def test_a_noisy_winner_is_measured_when_time_runs_out_with_candidates_still_out(monkeypatch):
    rng, calls = np.random.default_rng(0), []

    def noisy(x):
        time.sleep(0.002)
        calls.append(x.tolist())
        return x.sum() + rng.normal()

    # The search's share of the time ends at the 300th call, and the rest never does.
    seconds = SimpleNamespace(perf_counter=lambda: 2.9 * (len(calls) >= 300))
    monkeypatch.setattr("ltga.engine.accounts.clock.time", seconds)
    with ThreadPoolExecutor(4) as executor:
        result = solve(
            noisy, variables=300, noisy=True, executor=executor, parallelism=128, max_seconds=3
        )
    assert calls[-5:] == [result.best_solution] * 5


def test_a_satisfied_formula_ends_the_run():
    rng = np.random.default_rng(0)
    literals = [
        (rng.choice(300, 3, replace=False) + 1) * rng.choice([-1, 1], 3) for _ in range(900)
    ]
    text = "p cnf 300 900\n" + "".join(f"{a} {b} {c} 0\n" for a, b, c in literals)
    result = solve(build_problem(ProblemSpec("maxsat", {}, text.encode())), max_seconds=3600)
    assert (result.best_fitness, result.stop_reason) == (0, "exhausted")


@pytest.mark.parametrize(
    ("keyword", "advice"),
    [("n_trials", "use max_evaluations"), ("directions", "use objectives"), ("low", "minimize, ")],
)
def test_an_unknown_setting_is_answered_with_the_right_ones(keyword, advice):
    with pytest.raises(SpecError, match=advice):
        Settings.from_keywords(**{keyword: 5})
