"""A real server's pools, with evaluators that are written from the proto alone."""

import json
import math
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from tests.remote import functions
from tests.remote.evaluators import (
    BITS,
    SPEC,
    Stream,
    essentials,
    right_answer,
    rows_of,
    solve_remotely,
)
from tests.support.server import wait_until

from ltga.core.result import RunError
from ltga.engine import solve
from ltga.v1 import evaluator_pb2 as api
from ltga.v1 import evaluator_pb2_grpc as stubs


@pytest.fixture(scope="module")
def expected():
    return essentials(solve(functions.trap, variables=BITS, **SPEC))


@pytest.fixture
def join(server, pool, stack):
    return lambda *respond: stack.enter_context(Stream(server.address, pool, *respond))


def notice_of(client, run_id):
    progress = client.get(run_id).progress
    return progress.notice if progress else ""


@pytest.mark.parametrize("algorithm", ["pyramid", "ltga", "gom", "ils"])
@pytest.mark.parametrize("count", [pytest.param(1, marks=pytest.mark.slow), 8])
def test_every_algorithm_gives_what_it_gives_in_process(client, pool, join, algorithm, count):
    settings = {"algorithm": algorithm, "max_evaluations": 800}
    streams = [join() for _ in range(count)]
    remote = solve_remotely(client, pool, **settings)
    local = solve(functions.trap, variables=BITS, **SPEC | settings)
    assert essentials(remote) == essentials(local)
    ids = {id_ for stream in streams for batch in stream.batches for id_ in batch.ids}
    assert len(ids) == remote.evaluations


def test_a_run_waits_for_an_evaluator_and_says_so(client, pool, join, expected):
    run_id = client.submit("remote", pool=pool, variables=BITS, **SPEC)
    wait_until(lambda: f"evaluator to join the pool '{pool}'" in notice_of(client, run_id))
    join()
    assert essentials(client.result(run_id)) == expected


def test_updates_say_that_evaluators_are_idle(client, pool, join):
    for _ in range(4):
        join()
    run_id = client.submit("remote", pool=pool, variables=999, parallelism=2, max_seconds=3600)
    wait_until(lambda: "idle: parallelism is 2" in notice_of(client, run_id))
    client.cancel(run_id)


@pytest.mark.slow
def test_runs_that_share_a_pool_get_their_own_answers(client, pool, join):
    sizes = [24, 32, 40]
    runs = [client.submit("remote", pool=pool, variables=size, **SPEC) for size in sizes]
    join(), join()
    for size, run_id in zip(sizes, runs, strict=True):
        local = solve(functions.trap, variables=size, **SPEC)
        assert essentials(client.result(run_id)) == essentials(local)


def wrong(batch, **fields):
    right = {"batch_id": batch.batch_id, "fitness": [1e9] * len(batch.ids)}
    return api.EvaluateResponse(**right | fields)


MISDEEDS = {
    "dies": lambda batch: None,
    "freezes": lambda batch: [],
    "answers twice": lambda batch: [right_answer(batch), wrong(batch)],
    "answers too few": lambda batch: [wrong(batch, fitness=[1e9] * (len(batch.ids) - 1))],
    "answers too many": lambda batch: [wrong(batch, fitness=[1e9] * (len(batch.ids) + 1))],
    "reports a fault": lambda batch: [wrong(batch, fault=api.Fault(text="no licence"))],
}


@pytest.mark.parametrize("misdeed", MISDEEDS)
def test_a_faulty_evaluator_loses_and_corrupts_nothing(client, pool, join, expected, misdeed):
    def respond(batch):
        return MISDEEDS[misdeed](batch) if len(faulty.batches) == 2 else [right_answer(batch)]

    faulty = join(respond)
    run_id = client.submit("remote", pool=pool, variables=BITS, **SPEC)
    wait_until(lambda: len(faulty.batches) >= 2)
    join()
    assert essentials(client.result(run_id)) == expected


def test_an_answer_after_the_deadline_is_ignored(client, pool, join, expected):
    def respond(batch):
        timed_out.wait()
        return [wrong(batch) if batch.timeout_seconds else right_answer(batch)]

    timed_out = threading.Event()
    join(respond)
    with pytest.raises(RunError, match="timed out"):
        solve_remotely(client, pool, evaluation_timeout=0.1, max_evaluations=1)
    run_id = client.submit("remote", pool=pool, variables=BITS, **SPEC)
    timed_out.set()
    assert essentials(client.result(run_id)) == expected


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"fitness": []}, "fitness has 0 entries, for a batch of 1"),
        ({"violations": [0, 0]}, "violations has 2 entries"),
        ({"batch_id": 0}, "must carry the batch_id"),
    ],
)
def test_an_evaluator_and_the_user_hear_of_a_broken_rule(client, pool, join, fields, complaint):
    stream = join(lambda batch: [wrong(batch, **fields)])
    run_id = client.submit("remote", pool=pool, variables=BITS, **SPEC)
    assert stream.call.code() == grpc.StatusCode.INVALID_ARGUMENT
    assert complaint in stream.call.details()
    wait_until(lambda: complaint in notice_of(client, run_id))
    assert client.cancel(run_id).result.evaluations == 0


@pytest.mark.parametrize("first", [api.JoinRequest(), api.JoinRequest(hello=api.Hello())])
def test_a_stream_must_name_its_pool(server, first):
    with server.endpoint.channel() as channel:
        call = stubs.PoolServiceStub(channel).Join(iter([first]))
        assert call.code() == grpc.StatusCode.INVALID_ARGUMENT
        assert "pool" in call.details()


def test_a_candidate_that_kills_every_evaluator_is_failed(client, pool, join):
    poison = 20
    streams = [join(lambda b: None if poison in b.ids else [right_answer(b)]) for _ in range(7)]
    result = solve_remotely(client, pool)
    assert (result.evaluations, result.failed_evaluations) == (300, 1)
    assert "died or left without answering (tried 5 times)" in result.error
    assert sum(stream.call.done() for stream in streams) == 5


def test_an_evaluators_error_reaches_the_user_as_harmless_text(client, pool, join):
    join(lambda batch: [wrong(batch, errors=["no\n\x1b[2Jlicence" + "!" * 9999] * len(batch.ids))])
    with pytest.raises(RunError, match=r"no\\n\\x1b\[2Jlicence!!!") as failure:
        solve_remotely(client, pool)
    assert failure.value.result.best_fitness is None


def test_names_values_and_violations_travel(client, pool, join):
    def respond(batch):
        choices = {variable.name: json.loads(variable.values_json) for variable in batch.variables}
        answers = [
            functions.configuration({n: choices[n][b] for n, b in zip(choices, row, strict=True)})
            for row in rows_of(batch)
        ]
        fitness, violations = zip(*(answer.values() for answer in answers), strict=True)
        return [wrong(batch, fitness=fitness, violations=violations)]

    join(respond)
    result = solve_remotely(client, pool, json.dumps(functions.NAMED))
    assert (result.best_values, result.feasible) == (functions.NAMED_BEST, True)


def test_a_lone_evaluator_may_be_busy_far_beyond_the_usual(client, pool, join, expected):
    def respond(batch):
        time.sleep(1.5 if len(stream.batches) == 5 else 0)
        return [right_answer(batch)]

    stream = join(respond)
    assert essentials(solve_remotely(client, pool)) == expected
    assert sum(len(batch.ids) for batch in stream.batches) == 300


class Served(stubs.EvaluatorServiceServicer):
    def __init__(self, address, respond):
        self.respond = respond
        self.server = grpc.server(ThreadPoolExecutor(4))
        stubs.add_EvaluatorServiceServicer_to_server(self, self.server)
        self.server.add_insecure_port(address)
        self.server.start()

    def Evaluate(self, request, context):
        return self.respond(request, context)


def test_an_evaluator_that_serves_may_come_late_restart_and_fail(start_server, stack, expected):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    client = start_server(evaluators={"sim": [address, address]}).client()
    run_id = client.submit("remote", pool="sim", variables=BITS, **SPEC)
    wait_until(lambda: "waiting for an evaluator" in notice_of(client, run_id))

    stuck, released = threading.Event(), threading.Event()
    stack.callback(released.set)

    def sticks(batch, context):
        if 100 in batch.ids:
            stuck.set()
            released.wait()
        return api.EvaluateResponse(fitness=right_answer(batch).fitness)

    first = Served(address, sticks)
    stuck.wait()
    first.server.stop(0).wait(0.2)
    second = Served(address, lambda batch, context: right_answer(batch))
    stack.callback(second.server.stop, 0)
    assert essentials(client.result(run_id)) == expected

    second.respond = lambda batch, context: context.abort(grpc.StatusCode.INTERNAL, "bad mesh")
    with pytest.raises(RunError, match="INTERNAL: bad mesh"):
        solve_remotely(client, "sim")

    second.respond = lambda b, context: wrong(b, fitness=[math.nan if i == 9 else 1 for i in b.ids])
    assert solve_remotely(client, "sim", max_evaluations=30).failed_evaluations == 1
