"""Through a real nginx, whose limits on silence are cut from a minute to two seconds."""

import contextlib
import time

import grpc
import pytest
from tests.support.nginx import nginx
from tests.support.runs import ENDLESS, SMALL

from ltga.client import Client, RunState
from ltga.core.errors import LimitError, LtgaError
from ltga.v1 import optimizer_pb2 as api
from ltga.v1 import optimizer_pb2_grpc

IMPATIENT = "grpc_read_timeout 2s; grpc_send_timeout 2s; client_body_timeout 2s;"
SILENCE = 5

pytestmark = pytest.mark.slow


def slow_at_first(calls, seconds=SILENCE):
    def function(bits):
        calls.append(bits.tobytes())
        time.sleep(seconds if len(calls) == 1 else 0)
        return bits.sum()

    return function


def test_heartbeats_keep_silent_streams_open(start_server, tmp_path):
    def survives(limit):
        server = start_server(cores=1, heartbeat_seconds=limit / 10)
        direct = server.client()
        hog = direct.submit(**ENDLESS)
        spec = {
            "problem": {"plugin": "trap", "parameters": {"n": "20"}},
            "settings": {"target": 20},
        }
        (folder := tmp_path / str(limit)).mkdir()
        limits = IMPATIENT.replace("2s", f"{limit}s")
        with nginx(folder, server.address, limits) as address, Client(address) as client:
            stub = optimizer_pb2_grpc.OptimizerServiceStub(grpc.insecure_channel(address))
            queued = stub.Optimize(api.OptimizeRequest(spec=spec))  # which never reconnects
            client.solve(slow_at_first([], 2.5 * limit), variables=8, target=8)
            direct.cancel(hog)
            with contextlib.suppress(grpc.RpcError):
                best = list(queued)[-1].result.best_fitness
                return (best, server.log().count("evaluator joined")) == (20, 1)
        return False

    # A busy machine can hold a heartbeat up. Without heartbeats, every limit would cut the streams.
    assert any(map(survives, (2, 10, 50)))


def test_a_stream_that_is_cut_costs_neither_the_run_nor_an_evaluation(server, tmp_path):
    calls = []
    with nginx(tmp_path, server.address, IMPATIENT) as address, Client(address) as client:
        assert client.solve("spin-glass", n=400, max_seconds=SILENCE).stop_reason == "max_seconds"
        result = client.solve(slow_at_first(calls), variables=8, target=8)
    assert "timed out" in (tmp_path / "nginx" / "error.log").read_text()
    assert (result.best_fitness, result.failed_evaluations) == (8, 0)
    assert len(calls) == len(set(calls))


def test_a_request_too_large_for_the_proxy_is_not_sent_again_and_again(server, tmp_path):
    (file := tmp_path / "padded.cnf").write_text(f"c {'x' * 3_000_000}\np cnf 1 1\n1 0\n")
    with nginx(tmp_path, server.address) as address, Client(address) as client:
        client.solve(**SMALL)
        with pytest.raises(LtgaError, match="413"):
            client.solve("maxsat", file)


def test_a_stream_that_is_refused_leaves_the_run_going(start_server):
    client = start_server(max_watchers=1).client()
    watching = client.watch(client.submit("remote", variables=9))
    next(watching)
    with pytest.raises(LimitError, match="the server keeps run"):
        client.solve("remote", variables=9)
    assert [run.state for run in client.runs()] == [RunState.RUNNING] * 2
