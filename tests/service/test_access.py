import re
import stat
from pathlib import Path

import grpc
import pytest
import trustme
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection_pb2
from tests.support.runs import SMALL
from tests.support.server import ServerProcess

from ltga.client import Endpoint
from ltga.client.endpoint import MAX_MESSAGE_BYTES
from ltga.client.errors import AccessError, UnavailableError
from ltga.core.errors import SpecError
from ltga.core.result import RunError
from ltga.server import ServerOptions, access
from ltga.v1 import evaluator_pb2, optimizer_pb2, study_pb2

TOKENS = ["first-s3cret", "second-s3cret"]
SERVING = health_pb2.HealthCheckResponse.SERVING


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    folder = tmp_path_factory.mktemp("keys")
    authority = trustme.CA()
    issued = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(folder / "ca.pem")
    trustme.CA().cert_pem.write_to_path(folder / "other-ca.pem")
    issued.cert_chain_pems[0].write_to_path(folder / "tls_cert")
    issued.private_key_pem.write_to_path(folder / "tls_key")
    (folder / "token_file").write_text("\r\n".join(TOKENS) + "\n\n")
    return folder


@pytest.fixture(scope="module")
def guards(keys):
    return {name: keys / name for name in ("tls_cert", "tls_key", "token_file")}


@pytest.fixture(scope="module")
def guarded(guards, tmp_path_factory):
    with ServerProcess(tmp_path_factory.mktemp("guarded"), **guards) as running:
        yield running


def test_clients_and_evaluators_get_in_with_tls_and_any_listed_token(guarded, keys):
    for token in TOKENS:
        client = guarded.client(token=token, tls_ca=keys / "ca.pem")
        assert client.solve(sum, variables=8, target=8).best_fitness == 8
        assert token not in guarded.log() + repr(client.endpoint)


@pytest.mark.parametrize("token", [None, "wrong-s3cret", TOKENS[0][:-1]])
def test_calls_without_a_right_token_are_refused(guarded, keys, token):
    client = guarded.client(token=token, tls_ca=keys / "ca.pem")
    for call in client.plugins, lambda: client.submit(**SMALL), lambda: client.result("any"):
        with pytest.raises(AccessError):
            call()
    assert "call refused" in guarded.log() and "s3cre" not in guarded.log()


def test_every_method_but_health_needs_a_token(guarded, keys):
    with Endpoint(guarded.address, tls_ca=keys / "ca.pem").channel() as channel:
        health = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert health.status == SERVING
        for service, code in ("ltga.v1.OptimizerService", "OK"), ("no.Such", "NOT_FOUND"):
            request = health_pb2.HealthCheckRequest(service=service)
            assert health_pb2_grpc.HealthStub(channel).Check.future(request).code().name == code
        for file in optimizer_pb2, study_pb2, evaluator_pb2, reflection_pb2:
            for service in file.DESCRIPTOR.services_by_name.values():
                for method in service.methods:
                    call = channel.stream_stream(f"/{service.full_name}/{method.name}")(iter([b""]))
                    assert call.code() == grpc.StatusCode.UNAUTHENTICATED


def test_a_request_without_a_token_is_never_taken_in(guarded, keys):
    huge = bytes(MAX_MESSAGE_BYTES // 4)
    status = Path(f"/proc/{guarded.process.pid}/status")

    def peak():
        return 1024 * int(re.search(r"VmHWM:\s*(\d+)", status.read_text())[1])

    before = peak()
    with Endpoint(guarded.address, tls_ca=keys / "ca.pem").channel() as channel:
        answer = channel.unary_unary("/grpc.health.v1.Health/Check")(huge)
        create = channel.unary_unary("/ltga.v1.OptimizerService/CreateRun").future(huge)
        assert create.code() == grpc.StatusCode.UNAUTHENTICATED
    assert health_pb2.HealthCheckResponse.FromString(answer).status == SERVING
    # Taken in, it is held twice. A starved server may buffer it once before it notices.
    assert peak() - before < 1.5 * len(huge)


def test_a_strangers_request_is_never_inflated(guarded, keys):
    with Endpoint(guarded.address, tls_ca=keys / "ca.pem").channel() as channel:
        check = channel.unary_unary("/grpc.health.v1.Health/Check")
        call = check.future(bytes(2**20), compression=grpc.Compression.Gzip)
        assert "'gzip' is disabled" in call.details()


def test_tls_is_required_and_the_certificate_is_checked(guarded, keys):
    for security in {}, {"tls": True}, {"tls_ca": keys / "other-ca.pem"}:
        with pytest.raises(UnavailableError):
            guarded.client(token=TOKENS[0], **security).plugins()


def test_a_client_keeps_its_token_off_a_plain_network():
    with pytest.raises(SpecError, match="unencrypted"):
        Endpoint("192.0.2.1:50051", token="t")
    assert Endpoint("192.0.2.1:50051", token="t", insecure=True).metadata


@pytest.mark.parametrize("listen", ["0.0.0.0:0", "[::]:0", "192.0.2.1:0"])
def test_beyond_loopback_takes_both_tls_and_tokens_or_the_flag(listen, guards):
    tls = {name: guards[name] for name in ("tls_cert", "tls_key")}
    for partial in {}, tls, {"token_file": guards["token_file"]}:
        with pytest.raises(SpecError, match="--insecure"):
            access.check_exposure(listen, ServerOptions(**partial))
        access.check_exposure(listen, ServerOptions(insecure=True, **partial))
    access.check_exposure(listen, ServerOptions(**guards))


def test_the_default_is_loopback_with_a_private_folder(server, start_server):
    assert ServerOptions().listen.startswith("127.0.0.1:")
    assert stat.S_IMODE(server.data.stat().st_mode) == 0o700
    with pytest.raises(RuntimeError, match="beyond loopback"):
        start_server(listen="0.0.0.0:0")


def test_bad_credentials_are_named(guards, keys, tmp_path):
    (tmp_path / "empty").touch()
    with pytest.raises(SpecError, match="holds no token"):
        access.gate_for(ServerOptions(token_file=tmp_path / "empty"))
    for key, words in (None, "go together"), (keys / "ca.pem", "PEM"), (keys / "no", "cannot read"):
        with pytest.raises(SpecError, match=words):
            access.server_credentials(ServerOptions(tls_cert=guards["tls_cert"], tls_key=key))


def test_a_users_text_cannot_forge_a_log_line(server, client):
    def hostile(x):
        raise ValueError("x\n2030-01-01T00:00:00Z INFO forged \x1b[2J\u2028\x9b")

    with pytest.raises(RunError):
        client.solve(hostile, variables=30)
    log = server.log()
    assert "forged" in log and log.replace("\n", "").isprintable()
    assert not re.search("^2030", log, re.MULTILINE)
