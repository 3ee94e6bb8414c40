"""A server without tokens serves only the user who started it."""

import asyncio
import contextlib
import json
import os
import select
import socket
import stat
import subprocess
import sys

import grpc
import pytest
from tests.support.nginx import nginx
from tests.support.runs import SMALL

from ltga.client import Client, Endpoint
from ltga.client.errors import AccessError
from ltga.core.errors import SpecError
from ltga.server import ServerOptions, access
from ltga.server.access import peers
from ltga.server.store import Store

STRANGER = 54321
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can be a second user")

# It imports first, since the second user may be unable to read the installation.
CALL_EVERY_METHOD = """
import json, os, sys, grpc
from grpc_health.v1 import health_pb2
from grpc_reflection.v1alpha import reflection_pb2
from ltga.v1 import evaluator_pb2, optimizer_pb2, study_pb2
address, uid, metadata = json.loads(sys.argv[1])
os.setuid(uid)
channel, codes = grpc.insecure_channel(address), {}
for file in optimizer_pb2, study_pb2, evaluator_pb2, reflection_pb2, health_pb2:
    for service in file.DESCRIPTOR.services_by_name.values():
        for method in service.methods:
            path = f"/{service.full_name}/{method.name}"
            call = channel.stream_stream(path)(iter([b""]), metadata=tuple(metadata.items()))
            try:
                next(call)
                codes[method.name] = "OK"
            except (grpc.RpcError, StopIteration):
                codes[method.name] = call.code().name
            call.cancel()
print(json.dumps(codes), flush=True)
os._exit(0)  # At a normal exit, grpc may wait for a lock that a stopped thread of its own holds.
"""


def strangers_codes(address, uid=STRANGER, **metadata):
    arguments = json.dumps([address, uid, metadata])
    return json.loads(subprocess.check_output([sys.executable, "-c", CALL_EVERY_METHOD, arguments]))


@contextlib.contextmanager
def acting_as(uid):
    os.seteuid(uid)
    try:
        yield
    finally:
        os.seteuid(0)


def has_ipv6():
    with contextlib.suppress(OSError), socket.create_server(("::1", 0), family=socket.AF_INET6):
        return True
    return False


@as_root
def test_another_user_gets_nothing_but_health(server):
    codes = strangers_codes(server.address, authorization="Bearer guess")
    assert codes.pop("Check") == "OK"
    assert set(codes.values()) == {"PERMISSION_DENIED"}
    assert {"ListRuns", "Join", "ServerReflectionInfo", "Watch"} <= codes.keys()


@as_root
@pytest.mark.slow
@pytest.mark.parametrize("host", ["localhost", "[::1]", "127.0.0.2", "[::ffff:127.0.0.1]"])
def test_users_are_told_apart_on_every_loopback_address(start_server, host):
    if ":" in host and not has_ipv6():
        pytest.skip("needs IPv6")
    if "ffff" in host:
        address = start_server().address.replace("127.0.0.1", host)
    else:
        address = start_server(listen=f"{host}:0").address
    with Client(address) as owner:
        assert list(owner.runs()) == []
    assert strangers_codes(address)["ListRuns"] == "PERMISSION_DENIED"


@as_root
@pytest.mark.slow
def test_a_server_is_shared_by_tokens_or_by_the_flag(start_server, tmp_path):
    (tmp_path / "tokens").write_text("s3cret")
    address = start_server(token_file=tmp_path / "tokens").address
    assert strangers_codes(address, authorization="Bearer s3cret")["ListRuns"] == "OK"
    assert strangers_codes(start_server(insecure=True).address)["ListRuns"] == "OK"


@as_root
@pytest.mark.slow
def test_a_proxy_that_another_user_runs_is_refused_with_advice(server, tmp_path):
    with (
        nginx(tmp_path, server.address, user="www-data") as address,
        Client(address) as client,
        pytest.raises(AccessError, match=r"private.*--token-file"),
    ):
        client.solve(**SMALL)


@as_root
@pytest.mark.parametrize(
    ("listens", "dials"),
    [("127.0.0.1", "127.0.0.1"), ("127.0.0.1", "::ffff:127.0.0.1"), ("::1", "::1")],
)
def test_a_socket_is_its_users_until_it_is_closed_and_then_nobodys(listens, dials):
    if ":" in dials and not has_ipv6():
        pytest.skip("needs IPv6")
    ours, theirs = (socket.AF_INET6 if ":" in host else socket.AF_INET for host in (listens, dials))
    with socket.create_server((listens, 0), family=ours) as listener:
        address = listener.getsockname()[:2]
        with acting_as(STRANGER):
            caller = socket.socket(theirs)
        caller.connect((dials, address[1]))
        accepted, (_, port, *_) = listener.accept()
        peer = f"ipv6:%5B::1%5D:{port}" if listens == "::1" else f"ipv4:127.0.0.1:{port}"
        with accepted:
            assert peers.user_of(peer, [address]) == STRANGER
            caller.close()
            assert peers.user_of(peer, [address]) is None
        assert peers.user_of(peer, [address]) is None


@as_root
@pytest.mark.slow
def test_an_owner_who_is_not_root_admits_only_themselves_and_root():
    async def list_runs_as(uid):
        listening = []
        with acting_as(STRANGER):
            gate = access.gate_for(ServerOptions(), listening)
        server = grpc.aio.server(interceptors=[access.Interceptor(gate)])
        port = server.add_insecure_port("127.0.0.1:0")
        listening += peers.listening_on(port)
        await server.start()
        codes = await asyncio.to_thread(strangers_codes, f"127.0.0.1:{port}", uid)
        await server.stop(0)
        return codes["ListRuns"]

    assert peers.can_tell_users_apart()  # and so imports what the owner may be unable to read
    codes = [asyncio.run(list_runs_as(uid)) for uid in (STRANGER, 0, STRANGER + 1)]
    assert codes == ["UNIMPLEMENTED", "UNIMPLEMENTED", "PERMISSION_DENIED"]  # It has no services.


@as_root
@pytest.mark.parametrize("host", ["127.0.0.1", "::1"])
def test_a_client_sends_nothing_to_another_user_who_has_taken_the_port(host):
    if ":" in host and not has_ipv6():
        pytest.skip("needs IPv6")
    with acting_as(STRANGER):
        taken = socket.create_server(
            (host, 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET
        )
    with taken:
        address = f"localhost:{taken.getsockname()[1]}"
        plain, trusting = Endpoint(address), Endpoint(address, insecure=True)
        with acting_as(STRANGER + 1), Client(plain) as client:
            trusting.check_listener()
            for call in client.plugins, lambda: client.result("any"):
                with pytest.raises(AccessError, match=f"another user's .uid {STRANGER}"):
                    call()
        with acting_as(STRANGER):
            plain.check_listener()
        assert not select.select([taken], [], [], 0)[0]


def test_a_listening_socket_or_one_that_dialled_elsewhere_names_nobody():
    with (
        socket.create_server(("127.0.0.1", 0)) as ours,
        socket.create_server(("127.0.0.1", 0)) as other,
        socket.create_connection(other.getsockname()) as caller,
    ):
        for port in caller.getsockname()[1], other.getsockname()[1]:
            assert peers.user_of(f"ipv4:127.0.0.1:{port}", [ours.getsockname()]) is None
        assert peers.user_of("unix:", [ours.getsockname()]) is None


def test_where_users_cannot_be_told_apart_the_server_does_not_start(monkeypatch):
    monkeypatch.delattr(socket, "AF_NETLINK")
    with pytest.raises(SpecError, match=r"which user.*--token-file"):
        access.gate_for(ServerOptions())


def test_the_stores_files_are_private_in_a_folder_that_is_not(tmp_path):
    def open_to_others():
        return [path.name for path in tmp_path.iterdir() if path.stat().st_mode & 0o077]

    tmp_path.chmod(0o755)
    for _ in range(2):
        with contextlib.closing(Store(tmp_path)):
            assert (tmp_path / "runs.sqlite-wal").exists() and open_to_others() == []
        for path in tmp_path.iterdir():
            path.chmod(0o755)
    assert stat.S_IMODE(tmp_path.stat().st_mode) == 0o755
