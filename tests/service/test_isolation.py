"""A plugin's faults end its own run and nothing else, and no process outlives the server."""

import signal

import psutil
import pytest
from tests.support.runs import ENDLESS, SMALL, wait_for_evaluations
from tests.support.server import is_gone, wait_until

from ltga.client import RunState
from ltga.core.errors import LimitError
from ltga.core.result import RunError

FAULTS = {
    "segfault": "Segmentation fault",
    "exit": "exit status 3",
    "memory": "out of memory",
    "kill": "keeps being killed",
}


@pytest.fixture
def strict(fault, server, start_server):
    """A client of a server that will not put up with the fault for long."""
    server.client().solve(**SMALL)  # so that no kernel is compiled within the limit
    return (start_server(memory_mb=400) if fault == "memory" else server).client()


def slow_if(*faults):
    return [pytest.param(f, marks=[pytest.mark.slow] * (f in faults)) for f in FAULTS]


@pytest.mark.parametrize("fault", slow_if("memory"))
def test_a_fault_while_building_is_the_callers_error(strict, fault):
    with pytest.raises((RunError, LimitError), match=FAULTS[fault]):
        strict.submit("faulty", fault=fault)
    assert strict.solve(**SMALL).best_fitness == 20


@pytest.mark.parametrize("fault", slow_if("kill"))
def test_a_fault_while_searching_fails_that_run_alone(strict, fault):
    after = 0 if fault == "kill" else 60
    doomed = strict.submit("faulty", fault=fault, after=after, seed=1, max_evaluations=1000)
    assert strict.solve(**SMALL).best_fitness == 20
    with pytest.raises(RunError, match=FAULTS[fault]) as caught:
        strict.result(doomed)
    assert strict.get(doomed).state is RunState.FAILED
    if fault != "kill":
        best = caught.value.result
        assert best.best_fitness == sum(best.best_values.values())
        assert best.best_fitness == 2000 + 10 * sum(best.best_solution)


@pytest.mark.slow
@pytest.mark.parametrize("when", [{}, {"after": 60}], ids=["building", "searching"])
def test_a_plugin_that_hangs_is_killed(start_server, when):
    server = start_server(hang_seconds=3)
    with pytest.raises(RunError, match="hung"):
        server.client().solve("faulty", fault="hang", seed=1, max_evaluations=1000, **when)
    assert list(server.client().runs(unfinished=True)) == []


def test_a_run_that_its_plugin_interrupts_ends_as_cancelled(client):
    run_id = client.submit("faulty", fault="interrupt", after=3)
    assert wait_until(lambda: client.get(run_id).result).best_solution
    assert client.get(run_id).state is RunState.CANCELLED


def test_a_hung_run_can_be_cancelled_and_its_children_go_with_it(start_server):
    server = start_server(stop_seconds=0.2)
    run_id = server.client().submit("faulty", fault="hang", after=0)
    worker = server.worker_of(run_id)
    processes = [worker, *wait_until(worker.children)]
    assert server.client().cancel(run_id).state is RunState.CANCELLED
    wait_until(lambda: all(map(is_gone, processes)))


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM], ids=lambda how: how.name)
def test_no_process_outlives_the_server(start_server, how):
    server = start_server(cores=2, stop_seconds=0.5)
    client = server.client()
    busy = client.submit(**ENDLESS)
    wait_until(server.worker_of(client.submit("faulty", fault="hang", after=0)).children)
    wait_for_evaluations(client, busy)
    processes = server.descendants()
    assert len(processes) >= 4
    server.stop(how)
    wait_until(lambda: all(map(is_gone, processes)))


def test_the_server_itself_loads_no_kernels(server, client):
    client.solve(**SMALL)
    client.plugins()
    mapped = [region.path for region in psutil.Process(server.process.pid).memory_maps()]
    assert any("grpc" in path for path in mapped)
    assert not any("llvmlite" in path for path in mapped)
