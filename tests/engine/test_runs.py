import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest
from tests.support.engine import essence, hidden_traps

from ltga.core.as_problem import as_problem
from ltga.core.evaluator import Answers
from ltga.core.spec import ProblemSpec
from ltga.engine import (
    LimitError,
    Problem,
    RunError,
    Settings,
    SpecError,
    Variables,
    build_problem,
    load_problem,
    run,
    solve,
)

ALGORITHMS = ["pyramid", "ltga", "gom", "ils"]


@pytest.fixture(scope="module")
def glass():
    return load_problem("spin-glass", n=900)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("black_box", [False, True])
def test_threads_change_nothing_and_keep_the_budget_exact(glass, algorithm, black_box):
    how = {"algorithm": algorithm, "black_box": black_box, "parallelism": 5, "seed": 3}
    if algorithm in ("ltga", "gom"):
        how["population"] = 12
    results = [solve(glass, threads=threads, max_evaluations=601, **how) for threads in (1, 2, 4)]
    assert essence(results[0]) == essence(results[1]) == essence(results[2])
    assert results[0].evaluations == 601 or results[0].stop_reason == "converged"


@pytest.mark.parametrize("black_box", [False, True])
def test_threads_reach_a_target_alike(black_box):
    problem = load_problem("spin-glass", n=144)
    target = solve(problem, seed=0, max_generations=10).best_fitness
    how = {"seed": 1, "parallelism": 4, "black_box": black_box, "target": target}
    one, two = (solve(problem, threads=threads, **how) for threads in (1, 2))
    assert one.stop_reason == "target"
    assert essence(one) == essence(two)


@pytest.mark.parametrize("parallelism", [1, 7, 4096])
def test_a_batch_function_is_searched_as_a_plain_one(parallelism):
    how = {"variables": 40, "seed": 1, "parallelism": parallelism, "max_evaluations": 6000}
    assert essence(solve(hidden_traps(10), **how)) == essence(
        solve(hidden_traps(10), batch=True, **how)
    )


@pytest.mark.parametrize(
    "how",
    [{}, {"threads": 2}, {"black_box": True}, *({"algorithm": name} for name in ALGORITHMS[1:])],
)
def test_ctrl_c_gives_the_best_so_far(how, request):
    # A shell starts a background job with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))
    problem = load_problem("spin-glass", n=2500)

    def interrupt(update):
        if update.best_fitness is not None and not sent:
            sent.append(threading.Timer(0.02, os.kill, (os.getpid(), signal.SIGINT)))
            sent[0].start()

    sent = []
    result = solve(problem, max_seconds=100, on_update=interrupt, **how)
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
    assert 0 < result.evaluations < 100


def test_with_no_limit_a_run_stalls():
    result = solve(lambda x: x.sum(), variables=30, seed=1)
    assert (result.stop_reason, result.best_fitness) == ("stalled", 30)
    assert 7000 <= result.evaluations < 8000


def test_updates_say_when_kernels_compile():
    updates = []
    result = solve(
        numba.njit(lambda x: x.sum()), variables=9, max_evaluations=50, on_update=updates.append
    )
    assert any("compiling" in update.notice for update in updates)
    assert result.evaluations == 50


def test_a_rounded_sum_reaches_its_target_and_a_whole_number_short_does_not():
    tenths = solve(lambda x: sum([0.1] * x.sum()), variables=10, target=1.0, seed=1)
    assert tenths.stop_reason == "target"
    huge = solve(lambda x: 2**52 + x.sum(), variables=6, target=2**52 + 7)
    assert huge.stop_reason == "exhausted"


def test_updates_carry_each_new_best_and_the_tree(glass):
    updates = []
    result = solve(
        glass, seed=1, max_evaluations=20_000, report_tree=True, on_update=updates.append
    )
    assert [update.sequence for update in updates] == list(range(1, len(updates) + 1))
    known = [update for update in updates if update.best_fitness is not None]
    for before, update in zip([None, *known], known, strict=False):
        improved = before is None or update.best_fitness < before.best_fitness
        assert (update.best_solution is not None) == improved
    assert [u.best_solution for u in known if u.best_solution][-1] == result.best_solution
    assert len([u.tree for u in updates if u.tree][-1]) == len(result.tree) == 899


def test_a_compiled_function_that_raises_fails_that_evaluation():
    @numba.njit
    def fussy(x):
        if x[0] == 1:
            raise ValueError("first bit set")
        return x.sum()

    result = solve(fussy, variables=12, seed=1, max_evaluations=500)
    assert (result.best_fitness, result.error) == (11, "ValueError: first bit set")
    assert result.failed_evaluations > 0


def test_a_listener_that_raises_fails_the_run_with_its_best(glass):
    def listener(update):
        if update.best_fitness is not None:
            raise OSError("disk full")

    with pytest.raises(RunError, match="OSError: disk full") as failure:
        solve(glass, on_update=listener, threads=2, max_seconds=100)
    assert len(failure.value.result.best_solution) == 900


@pytest.mark.parametrize(
    ("how", "error", "message"),
    [
        ({"population": 50}, SpecError, "population goes with the algorithm ltga or gom"),
        ({"metric": "nope"}, SpecError, "metric must be one of .*pairwise"),
        ({"metric_parameters": {"k": 1}}, SpecError, "pairwise has no parameter 'k'"),
        ({"variables": 40_000}, LimitError, "past the limit of 30,000"),
        ({"variables": 30_000, "algorithm": "gom", "population": 10**6}, LimitError, "GiB"),
    ],
)
def test_settings_that_cannot_work_are_refused(how, error, message):
    with pytest.raises(error, match=message):
        solve(sum, **{"variables": 10, **how})


def test_a_cfunc_is_refused():
    with pytest.raises(SpecError, match="cfunc"):
        solve(numba.cfunc("float64(float64)")(lambda x: x), variables=3)


@pytest.mark.slow
def test_a_damaged_kernel_cache_is_compiled_again(tmp_path):
    code = "from ltga.engine import *; print(solve(load_problem('trap', n=20)).best_fitness)"
    command = [sys.executable, "-c", code]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path)}
    assert subprocess.check_output(command, env=environment) == b"20.0\n"
    files = list(tmp_path.rglob("*.nb?"))
    assert files
    for number, file in enumerate(files):
        file.write_bytes(file.read_bytes()[: 50 * (number % 3)])
    assert subprocess.check_output(command, env=environment) == b"20.0\n"


@pytest.mark.parametrize("black_box", [False, True])
def test_a_run_that_never_mixed_still_gives_a_tree(black_box):
    problem = load_problem("trap", n=50)
    result = solve(problem, seed=1, target=50, black_box=black_box, report_tree=True)
    nodes = [{leaf} for leaf in range(50)]
    for merge in result.tree:
        nodes.append(nodes[merge.left] | nodes[merge.right])
    assert all(set(range(start, start + 5)) in nodes for start in range(0, 50, 5))


@pytest.mark.parametrize("noisy", [False, True])
def test_the_largest_float_may_stand_for_forbidden(noisy):
    def cost(x):
        return sys.float_info.max if x[0] and x[1] else -x.sum()

    result = solve(cost, variables=30, maximize=False, noisy=noisy, seed=1, max_evaluations=3000)
    assert result.best_fitness == -29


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


def test_a_noisy_winner_is_measured_when_time_runs_out_with_candidates_still_out():
    rng, calls = np.random.default_rng(0), []

    def noisy(x):
        time.sleep(0.002)
        calls.append(x.tolist())
        return x.sum() + rng.normal()

    with ThreadPoolExecutor(4) as executor:
        result = solve(
            noisy, variables=300, noisy=True, executor=executor, parallelism=128, max_seconds=3
        )
    assert calls[-5:] == [result.best_solution] * 5


def test_a_warm_starts_word_does_not_excuse_a_function_that_never_works():
    with pytest.raises(RunError, match=r"all failed.*ZeroDivisionError") as failure:
        solve(lambda x: 1 // 0, variables=30, warm_start=[([0] * 30, 5.0)])
    assert failure.value.result.best_fitness == 5


def test_a_misspelt_violation_fails_and_an_empty_error_does_not():
    with pytest.raises(RunError, match="not 'violations'"):
        solve(lambda x: {"fitness": 1, "violations": 5}, variables=30)
    assert solve(lambda x: {"fitness": 1, "error": None}, variables=2).best_fitness == 1


@pytest.mark.parametrize("groups", [np.array([[0, 1], [1, 2]]), [{0, 1}], None])
def test_interactions_in_any_container(groups):
    assert solve(sum, variables=3, interactions=groups).best_fitness == 3


@pytest.mark.parametrize("black_box", [False, True])
def test_the_history_has_the_best_at_the_count_that_found_it(black_box):
    problem = load_problem("spin-glass", n=400)
    whole = solve(problem, seed=1, black_box=black_box, max_evaluations=40_000)
    stopped = solve(problem, seed=1, black_box=black_box, target=whole.best_fitness)
    first = next(entry for entry in whole.history if entry.best_fitness == whole.best_fitness)
    assert stopped.evaluations <= first.evaluations <= stopped.evaluations + 700 < 40_000


def test_a_satisfied_formula_ends_the_run():
    rng = np.random.default_rng(0)
    literals = [
        (rng.choice(300, 3, replace=False) + 1) * rng.choice([-1, 1], 3) for _ in range(900)
    ]
    text = "p cnf 300 900\n" + "".join(f"{a} {b} {c} 0\n" for a, b, c in literals)
    result = solve(build_problem(ProblemSpec("maxsat", {}, text.encode())), max_seconds=60)
    assert (result.best_fitness, result.stop_reason) == (0, "exhausted")


@pytest.mark.parametrize("values", [(0.0, 1.0), (1, 10), float])
def test_bounds_are_not_taken_for_two_values(values):
    with pytest.raises(SpecError, match="not bounds"):
        solve(sum, variables={"x": values})


def test_a_timeout_that_nothing_could_keep_is_refused():
    with pytest.raises(SpecError, match="needs an executor"):
        solve(sum, variables=3, evaluation_timeout=1)
