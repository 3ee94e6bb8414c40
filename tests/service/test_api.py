"""The service as a client in another language meets it: stubs, JSON and status codes."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from google.protobuf import json_format
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

from ltga.v1 import optimizer_pb2 as api
from ltga.v1 import optimizer_pb2_grpc, run_pb2, spec_pb2

TRAP = {"plugin": "trap", "parameters": {"n": "20", "k": "4"}}
Code = grpc.StatusCode


@pytest.fixture
def channel(server):
    with server.endpoint.channel() as opened:
        yield opened


@pytest.fixture
def stub(channel):
    return optimizer_pb2_grpc.OptimizerServiceStub(channel)


def spec(problem=TRAP, **settings):
    return json_format.ParseDict({"problem": problem, "settings": settings}, spec_pb2.RunSpec())


def refusal(call, request):
    with pytest.raises(grpc.RpcError) as caught:
        list(answer) if isinstance(answer := call(request), grpc.Call) else None
    return caught.value.code(), caught.value.details()


def test_optimize_streams_the_id_then_updates_then_the_result(stub):
    first, *updates, last = stub.Optimize(api.OptimizeRequest(spec=spec(target=20)))
    assert updates and all(response.HasField("update") for response in updates)
    assert (last.result.best_fitness, last.result.stop_reason) == (20, run_pb2.STOP_REASON_TARGET)
    run = stub.GetRun(api.GetRunRequest(run_id=first.run_id))
    assert (run.state, run.result) == (run_pb2.RUN_STATE_FINISHED, last.result)
    assert run.settings.seed == last.result.seed < 2**53


@pytest.mark.parametrize(
    ("bad", "words"),
    [
        (spec_pb2.RunSpec(), ["problem", "maxcut", "trap"]),
        (spec({"plugin": "os:system"}), ["problem", "trap"]),
        (spec(algorithm="best"), ["algorithm", "pyramid", "gom"]),
        (spec(metric="best"), ["metric", "pairwise"]),
        (spec(metric_parameters={"colour": "red"}), ["colour"]),
        (spec(max_evaluations=0), ["max_evaluations", "from 1"]),
        (spec(target="NaN"), ["target", "finite"]),
        (spec(warm_start=[{"solution": [0, 1]}]), ["20 values"]),
        (spec(warm_start=[{"values": {"a": {}}}]), ["boolean, integer"]),
        (spec({"plugin": "trap", "parameters": {"size": "5"}}), ["size", "n, k"]),
        (spec({"plugin": "trap", "parameters": {"n": "many"}}), ["n must be an integer"]),
        (spec({"plugin": "maxcut", "instance_name": __file__}), ["needs an instance"]),
        (spec({"plugin": "maxcut", "instance": "MyAxCjEgeAo="}), ["line 2"]),
        (spec({"plugin": "trap", "parameters": {"é" * 9000: ""}}), ["no parameter"]),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else "",
)
def test_a_bad_spec_is_refused_with_what_is_allowed(stub, bad, words):
    for call, request in (
        (stub.CreateRun, api.CreateRunRequest),
        (stub.Optimize, api.OptimizeRequest),
    ):
        code, details = refusal(call, request(spec=bad))
        assert code == Code.INVALID_ARGUMENT
        assert all(word in details for word in words), details


def test_a_setting_of_a_later_version_is_not_ignored(stub):
    later = spec()
    later.settings.MergeFromString(b"\xb8\x3e\x01")  # field 999
    code, details = refusal(stub.CreateRun, api.CreateRunRequest(spec=later))
    assert code == Code.INVALID_ARGUMENT and "999" in details


@pytest.mark.parametrize("method", ["GetRun", "WatchRun", "CancelRun", "ContinueRun", "DeleteRun"])
@pytest.mark.parametrize("run_id", ["", "*", "' OR 1 --", "../runs"])
def test_an_unknown_run_is_not_found(stub, method, run_id):
    request = getattr(api, f"{method}Request")(run_id=run_id)
    assert refusal(getattr(stub, method), request)[0] == Code.NOT_FOUND


def test_a_repeated_request_gives_the_same_run(stub):
    request = api.CreateRunRequest(spec=spec(target=20), request_id="repeated")
    with ThreadPoolExecutor(3) as threads:
        runs = list(threads.map(stub.CreateRun, [request] * 6))
    assert len({(run.id, run.settings.seed) for run in runs}) == 1
    request.spec.settings.target = 19
    assert refusal(stub.CreateRun, request)[0] == Code.ALREADY_EXISTS


def test_pages_list_each_run_once_newest_first(stub):
    made = [stub.CreateRun(api.CreateRunRequest(spec=spec(target=20))).id for _ in range(5)]
    first = stub.ListRuns(api.ListRunsRequest(page_size=2))
    stub.CreateRun(api.CreateRunRequest(spec=spec(target=20)))
    second = stub.ListRuns(api.ListRunsRequest(page_size=3, page_token=first.next_page_token))
    assert [run.id for run in [*first.runs, *second.runs]] == made[::-1]
    for bad in {"page_token": "x"}, {"page_token": "9" * 30}, {"page_size": -1}:
        assert refusal(stub.ListRuns, api.ListRunsRequest(**bad))[0] == Code.INVALID_ARGUMENT


def test_health_and_reflection_answer(channel):
    name = "ltga.v1.OptimizerService"
    for service in "", name:
        answer = health_pb2_grpc.HealthStub(channel).Check(
            health_pb2.HealthCheckRequest(service=service)
        )
        assert answer.status == health_pb2.HealthCheckResponse.SERVING
    reflected = ProtoReflectionDescriptorDatabase(channel)
    assert name in reflected.get_services()
    assert reflected.FindFileContainingSymbol(name).name == "ltga/v1/optimizer.proto"
