import grpc
import pytest
from tests.support.runs import ENDLESS, SMALL, wait_for_evaluations
from tests.support.server import ServerProcess, wait_until

from ltga.client import RunState
from ltga.client.endpoint import MAX_MESSAGE_BYTES
from ltga.core.errors import LimitError
from ltga.server.scheduler import Scheduler
from ltga.server.workers.protocol import Needs
from ltga.v1 import optimizer_pb2 as api
from ltga.v1 import optimizer_pb2_grpc


@pytest.fixture(scope="module")
def cramped_server(tmp_path_factory):
    limits = {"cores": 1, "max_queued": 2, "max_watchers": 2, "memory_mb": 2000}
    with ServerProcess(tmp_path_factory.mktemp("cramped"), **limits) as running:
        yield running


@pytest.fixture
def cramped(cramped_server):
    client = cramped_server.client()
    yield client
    for run in client.runs(unfinished=True):
        client.cancel(run.id)


def test_runs_beyond_the_cores_queue_up_to_a_limit(cramped):
    hog = cramped.submit(**ENDLESS)
    first, second = cramped.submit(**SMALL), cramped.submit(**SMALL)
    with pytest.raises(LimitError, match=r"queue is full.* 2 runs"):
        cramped.submit(**SMALL)
    wait_for_evaluations(cramped, hog)
    assert cramped.get(first).state is RunState.QUEUED
    assert "queued" in next(cramped.watch(first)).notice

    assert cramped.cancel(second).result.best_fitness is None
    cramped.cancel(hog)
    assert cramped.result(first).best_fitness == 20
    cramped.continue_run(second)
    assert cramped.result(second).best_fitness == 20


def test_a_run_that_waits_on_evaluators_holds_no_core(cramped):
    waiting = cramped.submit("remote", pool="nobody", variables=10)
    assert cramped.solve(**SMALL).best_fitness == 20
    assert cramped.get(waiting).state is RunState.RUNNING


def test_watchers_are_limited_and_give_their_seats_back(cramped):
    run_id = cramped.submit(**ENDLESS)
    watchers = [cramped.watch(run_id) for _ in range(3)]
    next(watchers[0]), next(watchers[1])
    with pytest.raises(LimitError, match="2 watchers"):
        next(watchers[2])
    watchers[0].close()

    def seated():
        try:
            return next(cramped.watch(run_id))
        except LimitError:
            return None

    assert wait_until(seated, 10).sequence == 1


def test_what_cannot_fit_in_memory_is_refused_at_once(cramped):
    before = len(list(cramped.runs()))
    with pytest.raises(LimitError, match="memory"):
        cramped.submit("trap", n=5000, algorithm="ltga", population=600_000)
    with pytest.raises(LimitError, match="limit"):
        cramped.submit("remote", variables=10**9)
    assert len(list(cramped.runs())) == before


def test_an_instance_may_be_larger_than_grpcs_default_message(client, tmp_path):
    file = tmp_path / "padded.cnf"
    file.write_text(f"c {'x' * 6_000_000}\np cnf 2 2\n1 0\n-2 0\n")
    assert client.solve("maxsat", file, target=0).best_solution == [1, 0]


@pytest.mark.slow
def test_a_message_is_limited_after_decompression(server):
    request = api.CreateRunRequest(spec={"problem": {"instance": bytes(MAX_MESSAGE_BYTES)}})
    with server.endpoint.channel() as channel, pytest.raises(grpc.RpcError) as caught:
        stub = optimizer_pb2_grpc.OptimizerServiceStub(channel)
        stub.CreateRun(request, compression=grpc.Compression.Gzip)
    assert caught.value.code() == grpc.StatusCode.RESOURCE_EXHAUSTED


def admitted(tickets):
    return [ticket.admitted.is_set() for ticket in tickets]


def test_a_wide_run_is_not_overtaken_and_never_needs_more_than_all_cores():
    scheduler = Scheduler(cores=2, remote_runs=1, memory=100)
    tickets = [scheduler.enter(Needs(threads, 0, False)) for threads in (1, 8, 1)]
    assert admitted(tickets) == [True, False, False]
    scheduler.leave(tickets[0])
    assert admitted(tickets[1:]) == [True, False]


def test_runs_wait_for_memory_but_not_for_runs_on_evaluators():
    scheduler = Scheduler(cores=4, remote_runs=4, memory=100)
    tickets = [scheduler.enter(Needs(1, 60, remote)) for remote in (True, False, False)]
    assert admitted(tickets) == [True, True, False]
    scheduler.leave(tickets[1])
    assert tickets[2].admitted.is_set()
