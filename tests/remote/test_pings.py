"""Pings to an evaluator that the server dials."""

import asyncio
import signal
import socket
import subprocess
import sys
import time

import grpc
import psutil
import pytest
from tests.support.server import wait_until

from ltga.client import Endpoint, endpoint
from ltga.server.pools.dialling import dial
from ltga.server.pools.directory import Directory

ECHO = """
import concurrent.futures, grpc
server = grpc.server(concurrent.futures.ThreadPoolExecutor(1))
methods = {"Echo": grpc.unary_unary_rpc_method_handler(lambda request, context: request)}
server.add_generic_rpc_handlers([grpc.method_handlers_generic_handler("test", methods)])
port = server.add_insecure_port("127.0.0.1:0")
server.start()
print(port, flush=True)
server.wait_for_termination()
"""


@pytest.fixture
def peer():
    with subprocess.Popen([sys.executable, "-c", ECHO], stdout=subprocess.PIPE) as process:
        yield process, int(process.stdout.readline())
        process.kill()


def test_tcp_gives_up_on_a_dialled_machine_after_a_minute(peer):
    async def tcp_user_timeout():
        directory = Directory()
        dialling = asyncio.create_task(dial(directory, "p", Endpoint(f"127.0.0.1:{peer[1]}")))
        await directory.wait_for_evaluator("p", "")
        [link] = [c for c in psutil.Process().net_connections() if c.raddr[1:] == (peer[1],)]
        dialling.cancel()
        with socket.fromfd(link.fd, link.family, link.type) as copy:
            return copy.getsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT)

    assert asyncio.run(tcp_user_timeout()) == 60_000


@pytest.mark.slow
def test_a_peer_that_answers_no_ping_is_waited_for_beyond_that(peer, monkeypatch):
    """Fails if a release of gRPC begins to hold pings to keepalive_timeout_ms."""
    process, port = peer
    monkeypatch.setattr(endpoint, "TCP_PATIENCE_MS", 500)
    with grpc.insecure_channel(f"127.0.0.1:{port}", endpoint.patient_pings(1).items()) as channel:
        echo = channel.unary_unary("/test/Echo")
        echo(b"")
        process.send_signal(signal.SIGSTOP)
        wait_until(lambda: psutil.Process(process.pid).status() == psutil.STATUS_STOPPED)
        call = echo.future(b"still here")
        time.sleep(3)
        process.send_signal(signal.SIGCONT)
        assert call.result() == b"still here"
