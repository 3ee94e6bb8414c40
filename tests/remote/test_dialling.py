"""Evaluators that the server dials with TLS and a token."""

from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
import trustme
from tests.support.server import wait_until

from ltga.core.errors import SpecError
from ltga.server.pools.dialling import dialled_endpoint
from ltga.v1 import evaluator_pb2 as api
from ltga.v1 import evaluator_pb2_grpc as stubs


class Guarded(stubs.EvaluatorServiceServicer):
    def __init__(self):
        self.headers = set()

    def Evaluate(self, request, context):
        self.headers.add(header := dict(context.invocation_metadata()).get("authorization"))
        if header != "Bearer right-s3cret":
            context.abort(grpc.StatusCode.UNAUTHENTICATED, "who are you?")
        return api.EvaluateResponse(fitness=[1.0] * len(request.ids))


def test_the_certificate_is_checked_before_the_token_is_sent(start_server, stack, tmp_path):
    authority, evaluator = trustme.CA(), Guarded()
    issued = authority.issue_cert("127.0.0.1")
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "other.pem")
    listener = grpc.server(ThreadPoolExecutor(1))
    stubs.add_EvaluatorServiceServicer_to_server(evaluator, listener)
    pair = issued.private_key_pem.bytes(), issued.cert_chain_pems[0].bytes()
    port = listener.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([pair]))
    listener.start()
    stack.callback(listener.stop, 0)

    pools = {}
    for pool, ca in ("right", "ca"), ("wrong", "ca"), ("untrusted", "other"):
        (tmp_path / pool).write_text(f"{pool}-s3cret\n")
        pools[pool] = [f"127.0.0.1:{port},tls-ca={tmp_path / ca}.pem,token-file={tmp_path / pool}"]
    server = start_server(evaluators=pools)
    client = server.client()
    runs = {p: client.submit("remote", pool=p, variables=9, max_evaluations=5) for p in pools}

    assert client.result(runs["right"]).best_fitness == 1
    wait_until(lambda: "who are you?" in getattr(client.get(runs["wrong"]).progress, "notice", ""))
    wait_until(lambda: 'out of reach pool="untrusted"' in server.log())
    [line] = [line for line in server.log().splitlines() if "out of reach" in line]
    assert "CERTIFICATE_VERIFY_FAILED" in line and "s3cret" not in server.log()
    assert evaluator.headers == {"Bearer right-s3cret", "Bearer wrong-s3cret"}
    assert client.cancel(runs["wrong"]).result.failed_evaluations == 0


def test_candidates_leave_the_machine_unencrypted_only_if_that_is_allowed():
    with pytest.raises(SpecError, match=r"unencrypted.*,insecure"):
        dialled_endpoint("192.0.2.1:9", insecure=False)
    assert not dialled_endpoint("192.0.2.1:9,insecure", insecure=False).encrypted
    assert not dialled_endpoint("192.0.2.1:9", insecure=True).encrypted
    assert dialled_endpoint("192.0.2.1:9,tls", insecure=False).encrypted


@pytest.mark.parametrize(
    ("option", "words"),
    [
        ("token=s3cret", "not 'token'$"),
        ("tls=false", "takes tls"),
        ("tls-ca=absent.pem", "cannot read the CA"),
        ("token-file=absent", "cannot read the token"),
    ],
)
def test_a_wrong_option_is_named(option, words):
    with pytest.raises(SpecError, match=words):
        dialled_endpoint(f"127.0.0.1:9,{option}", insecure=False)
