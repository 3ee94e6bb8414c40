import gzip
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import dimod
import numba
import numpy as np
import pytest
from tests.support.objective import trap
from tests.support.runs import ENDLESS, SMALL, assert_sound_history, outcome, wait_for_evaluations

from ltga import engine
from ltga.client import Client, RunState
from ltga.client.errors import NotFoundError, StateError, UnavailableError
from ltga.core.errors import LtgaError, SpecError
from ltga.core.problem import Problem
from ltga.core.result import RunError, StopReason
from ltga.core.variables import Variables
from ltga.server.watching import CROWD

OPTIONS = {"fast": bool, "level": range(0, 9, 2), "codec": ["a", "b"], "rate": [1.0, 2.5]}


def score(options):
    return options["fast"] + options["level"] * options["rate"] + (options["codec"] == "b")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"black_box": True, "report_model": True},
        {"algorithm": "ltga", "population": 30, "report_tree": True},
        {"algorithm": "gom", "population": 30, "minimize": True},
        {"algorithm": "ils"},
    ],
    ids=str,
)
def test_served_and_embedded_runs_of_one_seed_agree(client, settings):
    settings = settings | {"seed": 7, "max_evaluations": 5000}
    problem = engine.load_problem("spin-glass", n=100, instance=3)
    embedded = outcome(engine.solve(problem, **settings))
    assert outcome(client.solve("spin-glass", n=100, instance=3, **settings)) == embedded
    assert outcome(client.solve(problem, **settings)) == embedded


def test_a_compressed_file_travels_as_bytes(client, tmp_path):
    file = tmp_path / "triangle.txt.gz"
    file.write_bytes(gzip.compress(b"3 3\n1 2 1\n2 3 2\n1 3 4\n"))
    assert client.solve("maxcut", file, target=6).best_solution in ([0, 0, 1], [1, 1, 0])


def test_a_dimod_model_is_solved_as_it_is(client):
    model = dimod.generators.ran_r(3, 8, seed=1)
    lowest = dimod.ExactSolver().sample(model).first.energy
    assert client.solve(model, seed=1, max_evaluations=3000).best_fitness == lowest


def test_a_function_is_evaluated_on_the_callers_side(client):
    updates = []
    result = client.solve(score, variables=OPTIONS, seed=1, on_update=updates.append)
    assert repr(result.best_values) == "{'fast': True, 'level': 8, 'codec': 'b', 'rate': 2.5}"
    assert [u for u in updates if u.best_solution][-1].best_values == result.best_values


@pytest.mark.parametrize("batch", [False, True])
def test_a_function_gives_the_same_result_embedded_and_served(client, batch):
    function = (lambda rows: [trap(x) for x in rows]) if batch else trap
    keywords = {"variables": 40, "batch": batch, "seed": 3, "max_evaluations": 300}
    assert outcome(client.solve(function, **keywords)) == outcome(
        engine.solve(function, **keywords)
    )


def test_a_compiled_function_gets_positions_and_its_data(client):
    weighted = numba.njit(lambda x, integers, reals: x[1] * reals[0] - x[3] * integers[0])
    data = {"integers": np.array([7]), "reals": np.array([0.5])}
    result = client.solve(Problem(Variables.parse(OPTIONS), function=weighted, **data), seed=1)
    assert (result.best_fitness, result.best_values["level"]) == (2, 8)


def test_a_problem_keeps_its_direction(client):
    problem = Problem(Variables.parse(OPTIONS), maximize=False, function=score)
    assert client.solve(problem, seed=1).best_fitness == 0


def test_a_function_that_always_fails_gives_its_error(client):
    with pytest.raises(RunError, match="ZeroDivisionError") as caught:
        client.solve(lambda x: 1 / 0, variables=30)
    assert caught.value.result.failed_evaluations >= 20


def test_an_executor_that_is_shut_down_ends_the_wait(client):
    executor = ThreadPoolExecutor(2)
    executor.shutdown()
    with pytest.raises(LtgaError, match="shutdown"):
        client.solve(sum, variables=30, executor=executor)
    assert next(client.runs()).state is RunState.CANCELLED


def test_an_executor_that_gives_up_midway_leaves_the_best_so_far(client):
    def shut_down(update):
        if update.best_solution:
            executor.shutdown(wait=False)

    with ThreadPoolExecutor(2) as executor, pytest.raises(RunError, match="shutdown") as caught:
        client.solve(sum, variables=300, executor=executor, on_update=shut_down, max_seconds=3600)
    best = caught.value.result
    assert (best.stop_reason, best.best_fitness) == (StopReason.FAILED, sum(best.best_solution))


def test_a_watcher_does_not_wait_on_for_an_executor_that_is_shut_down(client):
    executor = ThreadPoolExecutor(2)
    executor.shutdown()
    run_id = client.submit(sum, variables=30, max_seconds=3600)
    evaluating = client.evaluating(run_id, sum, variables=30, executor=executor)
    with evaluating, pytest.raises(LtgaError, match="shutdown"):
        list(client.watch(run_id))
    client.cancel(run_id)


def test_a_pool_that_nobody_could_join_is_refused_at_once(client):
    with pytest.raises(SpecError, match="1 to 200 characters"):
        client.submit("remote", pool="p" * 201, variables=3)


def test_a_functions_run_can_be_taken_up_later(client):
    keywords = {"variables": 30, "seed": 1, "max_evaluations": 50, "request_id": "taken up later"}
    run_id = client.submit(sum, **keywords)
    assert client.submit(sum, **keywords) == run_id
    with client.evaluating(run_id, sum, variables=30):
        assert client.result(run_id).evaluations == 50
        client.continue_run(run_id, max_evaluations=None, target=30)
        assert client.result(run_id).best_fitness == 30


def test_ltga_reports_every_generation_and_its_tree_on_request(client):
    updates = []
    settings = {"algorithm": "ltga", "population": 40, "report_tree": True, "seed": 1}
    result = client.solve("spin-glass", n=100, on_update=[updates.append], **settings)
    assert result.generations > 2
    assert {update.generation for update in updates} >= set(range(1, result.generations + 1))
    assert {len(update.tree) for update in updates if update.tree} == {99}
    assert_sound_history(updates, result)


def test_watchers_start_from_any_sequence_number(client):
    run_id = client.submit("spin-glass", n=100, algorithm="gom", max_generations=6, seed=1)
    live = list(client.watch(run_id))
    assert len(live) > 3
    for skipped in range(len(live)):
        assert list(client.watch(run_id, after=live[skipped].sequence)) == live[skipped + 1 :]


def test_each_of_a_crowd_of_watchers_gets_every_improvement(client):
    run_id = client.submit("spin-glass", n=900, algorithm="gom", population=200, max_generations=4)
    with ThreadPoolExecutor(3 * CROWD) as threads:
        seen = list(threads.map(lambda _: list(client.watch(run_id)), range(3 * CROWD)))
    stored = list(client.watch(run_id))
    for updates in seen:
        assert [u for u in updates if u.best_solution] == [u for u in stored if u.best_solution]
        assert updates[-1] == stored[-1]


def test_cancel_gives_the_best_so_far_and_delete_removes_all(client, server):
    run_id = client.submit(**ENDLESS)
    progress = wait_for_evaluations(client, run_id)
    assert [run.state for run in client.runs(unfinished=True) if run.id == run_id] == ["running"]
    for too_early in client.delete, lambda run: client.result(run, wait=False):
        with pytest.raises(StateError):
            too_early(run_id)
    with pytest.raises(StateError):
        client.continue_run(run_id, max_seconds=5)

    run = client.cancel(run_id)
    assert run.state is RunState.CANCELLED and run.result.best_fitness <= progress.best_fitness
    assert client.cancel(run_id).result == client.result(run_id) == run.result

    assert list(server.data.rglob(f"{run_id}*"))
    client.delete(run_id)
    assert not list(server.data.rglob(f"{run_id}*"))
    with pytest.raises(NotFoundError):
        client.get(run_id)


def test_a_continued_run_equals_one_with_the_larger_budget(client):
    spec = {"problem": "spin-glass", "n": 400, "black_box": True, "seed": 2}
    run_id = client.submit(**spec, max_evaluations=3000)
    assert client.result(run_id).evaluations == 3000
    for _ in range(2):  # a repeat changes nothing
        client.continue_run(run_id, max_evaluations=9000)
    continued = client.result(run_id)
    assert outcome(continued) == outcome(client.solve(**spec, max_evaluations=9000))
    assert_sound_history(list(client.watch(run_id)), continued)
    with pytest.raises(SpecError, match=r"'seed'.*max_evaluations"):
        client.continue_run(run_id, seed=3)


def test_a_run_starts_warm_from_an_earlier_runs_id(client):
    earlier = client.submit(**SMALL)
    client.result(earlier)
    warm = client.solve("trap", n=20, k=4, black_box=True, warm_start=earlier, max_evaluations=1)
    assert warm.best_fitness == 20


def test_plugins_are_listed_as_the_engine_lists_them(client):
    served = client.plugins()
    assert [plugin for plugin in served if plugin.name != "faulty"] == engine.list_plugins()
    assert "faulty" in [plugin.name for plugin in served]


def test_an_error_in_on_update_leaves_no_run_behind(client):
    with pytest.raises(ZeroDivisionError):
        client.solve(**ENDLESS, on_update=lambda update: 1 / 0)
    assert next(client.runs()).state is RunState.CANCELLED


def test_ctrl_c_gives_the_best_so_far_without_numba(server):
    script = f"""
import sys
from ltga.client import Client
result = Client({server.address!r}).solve(
    **{ENDLESS}, on_update=lambda update: update.evaluations and print(flush=True)
)
print(result.stop_reason, len(result.best_solution), "numba" in sys.modules)
"""
    with subprocess.Popen(
        [sys.executable, "-c", script], stdout=subprocess.PIPE, text=True
    ) as user:
        user.stdout.readline()
        user.send_signal(signal.SIGINT)
        assert user.stdout.read().split() == [StopReason.CANCELLED, "900", "False"]


def test_a_server_that_was_never_there_is_reported_at_once():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        with Client(address) as client, pytest.raises(UnavailableError, match=address):
            client.result("any")
