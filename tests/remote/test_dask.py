"""A real Dask cluster under `solve`, `Client.solve`, `ltga evaluate` and `ltga experiment`."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import distributed
import numpy as np
import pytest
from tests.remote import functions
from tests.remote.evaluators import BITS, SPEC, essentials, solve_remotely
from tests.support.clock import Clock
from tests.support.fronts import GOALS, SPACE, points, trade_off, true_front
from tests.support.server import HANG_SECONDS, wait_until

from ltga import engine
from ltga.core import dask_calls
from ltga.core.errors import LtgaError
from ltga.core.result import RunError
from ltga.experiments.workers import dask_workers

pytestmark = pytest.mark.slow
LOCAL = {"host": "127.0.0.1", "dashboard_address": None}


@pytest.fixture(params=["embedded", "served"])
def solve(request):
    return engine.solve if request.param == "embedded" else request.getfixturevalue("client").solve


@pytest.fixture
def cluster(stack, tmp_path):
    options = {"processes": False, "protocol": "tcp://", "local_directory": str(tmp_path)}
    started = distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options, **LOCAL)
    return stack.enter_context(started)


@pytest.fixture
def executor(cluster, stack):
    return stack.enter_context(distributed.Client(cluster)).get_executor(pure=False)


@pytest.fixture
def scheduler(stack, tmp_path):
    """A process that a test can kill, with no workers."""
    file = tmp_path / "scheduler.json"
    command = [sys.executable, "-m", "distributed.cli.dask_scheduler", "--scheduler-file", file]
    command += ["--host", "127.0.0.1", "--port", "0", "--no-dashboard"]
    command += ["--dashboard-address", "127.0.0.1:0"]
    process = stack.enter_context(subprocess.Popen(command))
    stack.callback(process.kill)
    wait_until(lambda: file.exists() and file.read_text().endswith("}"))
    process.address = json.loads(file.read_text())["address"]
    return process


@pytest.fixture
def hook(monkeypatch):
    """Gives workers a function that need not be picklable."""

    def install(function):
        monkeypatch.setattr(functions, "hook", function)
        return functions.hooked

    return install


def test_it_changes_nothing(solve, executor):
    keywords = {"variables": BITS} | SPEC
    expected = essentials(engine.solve(np.sum, **keywords))
    assert essentials(solve(np.sum, executor=executor, **keywords)) == expected


def test_workers_that_join_later_are_used(solve, cluster, executor, hook):
    begun, together = threading.Event(), threading.Barrier(4, timeout=HANG_SECONDS)
    function = hook(lambda x: begun.set() or together.wait())
    with ThreadPoolExecutor() as threads:
        run = threads.submit(solve, function, variables=BITS, executor=executor, max_evaluations=4)
        begun.wait()
        cluster.scale(4)
    assert (run.result().evaluations, run.result().failed_evaluations) == (4, 0)


def test_time_in_the_queue_is_not_held_against_the_deadline(
    solve, cluster, executor, hook, monkeypatch
):
    monkeypatch.setattr(dask_calls, "time", clock := Clock())
    busy, release = threading.Event(), threading.Event()
    function = hook(lambda x: x.sum() if x is not None else busy.set() or release.wait())
    someone_elses = executor.submit(function, None)
    busy.wait()
    how = {"variables": BITS, "max_evaluations": 4, "evaluation_timeout": 1e-3}
    with ThreadPoolExecutor() as threads:
        run = threads.submit(solve, function, executor=executor, **how)
        wait_until(lambda: len(cluster.scheduler.tasks) > 2)
        clock.now += 100
        release.set()
    assert someone_elses.result()
    assert (run.result().evaluations, run.result().failed_evaluations) == (4, 0)


def test_a_call_that_overruns_fails_alone(solve, cluster, executor, hook, monkeypatch, stack):
    def hangs_on_ones(x):
        if x.all():
            wait_until(lambda: any(call.deadline < np.inf for call in dask_calls._timed.values()))
            clock.now += 100
            cluster.loop.add_callback(cluster.scale, 2)
            release.wait()
        return x.sum()

    monkeypatch.setattr(dask_calls, "time", clock := Clock())
    stack.callback((release := threading.Event()).set)
    how = {"max_evaluations": 30, "evaluation_timeout": 1, "warm_start": [[1] * BITS]}
    result = solve(hook(hangs_on_ones), variables=BITS, executor=executor, **how)
    assert (result.evaluations, result.failed_evaluations) == (30, 1)
    assert "timed out" in result.error


def test_a_killed_scheduler_fails_the_run(solve, scheduler, stack):
    dask = stack.enter_context(distributed.Client(scheduler.address))
    with ThreadPoolExecutor() as threads:
        run = threads.submit(solve, np.sum, variables=BITS, executor=dask.get_executor())
        wait_until(lambda: dask.futures)
        scheduler.kill()
    with pytest.raises(LtgaError, match="the Dask scheduler was lost"):
        run.result()


def test_a_closed_cluster_leaves_the_best_so_far(solve, cluster, executor):
    def close(update):
        if update.best_solution:
            cluster.close()

    with pytest.raises(RunError, match="the Dask scheduler was lost") as raised:
        solve(np.sum, variables=3000, executor=executor, on_update=close)
    assert raised.value.result.best_fitness == sum(raised.value.result.best_solution)


def test_an_experiment_gives_a_lost_scheduler_no_task(scheduler):
    def noticed():
        try:
            workers.check()
        except LtgaError:
            return True

    with pytest.raises(LtgaError, match="goes on"), dask_workers(scheduler.address) as workers:
        scheduler.kill()
        wait_until(noticed)
        workers.submit(int)


def test_a_killed_scheduler_ends_an_idle_evaluator(scheduler, evaluate):
    evaluator = evaluate("--dask", scheduler.address, "--workers", 2, "--python", "numpy:sum")
    evaluator.joined()
    scheduler.kill()
    assert evaluator.failure() == "error: the Dask scheduler was lost"


def test_a_cluster_of_processes_serves_a_pool(client, pool, evaluate, tmp_path):
    options = {"n_workers": 1, "threads_per_worker": 2, "local_directory": str(tmp_path)}
    with distributed.LocalCluster(**options, **LOCAL) as cluster:
        dask = "--dask", cluster.scheduler_address, "--python"
        assert "has no attribute 'tarp'" in evaluate(*dask, "functions:tarp").failure()
        evaluator = evaluate(*dask, "functions:trap").joined()
        cluster.scale(2)
        expected = essentials(engine.solve(functions.trap, variables=BITS, **SPEC))
        assert essentials(solve_remotely(client, pool, evaluation_timeout=3600)) == expected
    assert evaluator.failure() == "error: the Dask scheduler was lost"


def test_several_objectives_are_evaluated_on_a_cluster(solve, executor):
    result = solve(trade_off, variables=SPACE, objectives=GOALS, executor=executor)
    assert points(result.front) == true_front()
