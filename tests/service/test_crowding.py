"""More runs than there is memory or room for."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from tests.support.runs import SMALL, assert_sound_history, wait_for_evaluations
from tests.support.server import wait_until

from ltga import engine
from ltga.client import RunState

pytestmark = pytest.mark.slow
HOARD = {"problem": "faulty", "fault": "exit", "after": 10**9, "holds_mb": 300}
FUNCTION = {"variables": 20, "seed": 1, "max_evaluations": 50}


@pytest.fixture(autouse=True)
def compiled(client):
    """So that no kernel is compiled within these servers' memory."""
    client.solve(**SMALL)
    client.solve(sum, **FUNCTION)


def test_small_runs_on_evaluators_set_little_memory_aside(start_server):
    client = start_server(memory_mb=1000).client()
    for _ in range(12):
        client.submit(sum, variables=20)
    assert [run.state for run in client.runs()] == [RunState.RUNNING] * 12


def test_a_run_without_evaluators_makes_way_and_later_ends_as_it_would_have(start_server):
    server = start_server(max_remote_runs=1)
    client = server.client()
    abandoned, cancelled = (client.submit(sum, **FUNCTION) for _ in range(2))
    expected = engine.solve(sum, **FUNCTION)
    assert client.solve(sum, **FUNCTION).best_solution == expected.best_solution
    wait_until(lambda: server.log().count("run set aside") == 2)
    assert "queued: waiting for an evaluator" in client.get(abandoned).progress.notice
    assert client.cancel(cancelled).state is RunState.CANCELLED

    with client.evaluating(abandoned, sum, variables=20):
        result = client.result(abandoned)
    assert (result.best_solution, result.evaluations) == (expected.best_solution, 50)
    assert_sound_history(list(client.watch(abandoned)), result)


def test_a_burst_of_runs_that_each_fit_is_queued(start_server, tmp_path):
    client = start_server(cores=2, memory_mb=500).client()
    spec = HOARD | {"built_once": tmp_path / "seen", "max_evaluations": 2}
    with ThreadPoolExecutor(6) as threads:
        results = threads.map(lambda _: client.solve(**spec), range(6))
        wait_until(lambda: list(client.runs()))  # Only one that is crowded out can be stored yet.
        spec["built_once"].touch()
        assert [result.stop_reason for result in results] == ["max_evaluations"] * 6


def test_a_run_that_cannot_be_built_beside_another_waits_and_gets_its_seed(start_server, tmp_path):
    client = start_server(cores=2, memory_mb=500).client()
    first = client.submit(**HOARD, algorithm="ils", max_evaluations=100_000)
    wait_for_evaluations(client, first)
    second = client.submit(**HOARD, built_once=tmp_path / "seen", max_evaluations=2)
    (tmp_path / "seen").touch()
    assert client.get(second).state is RunState.QUEUED
    client.cancel(first)
    assert client.result(second).seed == client.get(second).settings.seed
