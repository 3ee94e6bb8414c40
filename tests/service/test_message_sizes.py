"""Clients in other languages accept 4 MiB by default, as a channel without options does here."""

import json
import queue

import grpc
import numpy as np
import pytest

from ltga.client.evaluation.wire import read_batch, write_batch
from ltga.core.dispatch.batch import Batch
from ltga.core.dispatch.capacity import capacity_of
from ltga.core.limits import MAX_PARALLELISM
from ltga.core.variables import Variables
from ltga.v1 import evaluator_pb2, evaluator_pb2_grpc, optimizer_pb2_grpc
from ltga.v1 import optimizer_pb2 as api

HUGE = "x" * 5_000_000
EDGE = {"plugin": "maxcut", "instance": b"2 1\n1 2 1\n"}


def reals(count):
    values = np.random.default_rng(1).random(256)
    return {f"x{i}": (values + i).tolist() for i in range(count)}


@pytest.fixture
def channel(server):
    with grpc.insecure_channel(server.address) as plain:
        yield plain


@pytest.mark.parametrize(
    "spec",
    [
        {"problem": EDGE | {"instance_name": HUGE}},
        {"problem": {"plugin": "remote", "parameters": {"variables": json.dumps({"a": [HUGE]})}}},
    ],
    ids=["name", "parameter"],
)
def test_a_run_with_a_huge_text_can_be_created_and_listed(channel, client, spec):
    stub = optimizer_pb2_grpc.OptimizerServiceStub(channel)
    run_id = stub.CreateRun(api.CreateRunRequest(spec=spec)).id
    assert stub.ListRuns(api.ListRunsRequest()).runs[0].id == run_id
    client.cancel(run_id)
    assert stub.ListRuns(api.ListRunsRequest()).runs[0].HasField("result")
    client.delete(run_id)


@pytest.mark.parametrize(("count", "whole"), [(800, True), (1200, False)])
def test_the_largest_batch_fits_and_means_the_same_values(count, whole):
    variables = Variables.parse(reals(count))
    size = min(capacity_of(variables).candidates, MAX_PARALLELISM)
    rows = np.random.default_rng(2).integers(0, 256, (size, count), np.uint8)
    message = evaluator_pb2.EvaluateRequest()
    write_batch(Batch(np.arange(size) + 2**52, rows, variables), 2**52, message)
    assert size > 100 and message.ByteSize() < 2**22
    assert (message.candidates == rows.tobytes()) == whole
    read = read_batch(message)
    for row in 0, -1:
        assert read.variables.values_of(read.candidates[row]) == variables.values_of(rows[row])


@pytest.mark.slow
def test_an_evaluator_with_the_default_limit_serves_many_named_values(channel, client):
    variables = json.dumps(reals(1200))
    run_id = client.submit("remote", pool="many-values", variables=variables, max_evaluations=1)
    outbox = queue.SimpleQueue()
    outbox.put(evaluator_pb2.JoinRequest(hello={"pool": "many-values"}))
    batch = next(call := evaluator_pb2_grpc.PoolServiceStub(channel).Join(iter(outbox.get, None)))
    pairs = zip(batch.batch.variables, batch.batch.candidates, strict=True)
    values = {variable.name: json.loads(variable.values_json)[byte] for variable, byte in pairs}
    outbox.put(evaluator_pb2.JoinRequest(answer={"batch_id": batch.batch.batch_id, "fitness": [1]}))
    assert client.result(run_id).best_values == values
    outbox.put(None)
    call.cancel()
