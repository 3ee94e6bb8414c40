"""Metrics, as Prometheus scrapes them."""

import itertools
import re
import ssl
import urllib.error
import urllib.request

import pytest
import trustme
from prometheus_client.parser import text_string_to_metric_families
from tests.support.runs import ENDLESS, SMALL
from tests.support.server import wait_until

from ltga.client.evaluation import serving
from ltga.core.function import UserFunction
from ltga.core.variables import Variables

TOKEN = "0123456789abcdef"
ODD_POOL = 'a"b\\\n# HELP'


def test_runs_queue_evaluators_and_evaluations_behind_tls_and_a_token(start_server, tmp_path):
    authority, trust = trustme.CA(), ssl.create_default_context()
    authority.configure_trust(trust)
    authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    pem, tokens = tmp_path / "server.pem", tmp_path / "tokens"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    tokens.write_text("".join(f"{TOKEN}{r} a {r}\n" for r in ("user", "viewer", "evaluator")))
    guards = {"tls_cert": pem, "tls_key": pem, "token_file": tokens}
    server = start_server(metrics="127.0.0.1:0", cores=1, **guards)
    url = re.search('metrics served url="(.*?)"', server.log())[1]
    https = urllib.request.HTTPSHandler(context=trust)
    opener = urllib.request.build_opener(https, urllib.request.ProxyHandler({}))

    def scrape(role="viewer"):
        request = urllib.request.Request(url, headers={"Authorization": f"Bearer {TOKEN}{role}"})
        with opener.open(request) as response:
            families = text_string_to_metric_families(response.read().decode())
        return {(s.name, *s.labels.values()): s.value for it in families for s in it.samples}

    for role, status in ("", 401), ("evaluator", 403):
        with pytest.raises(urllib.error.HTTPError, match=str(status)):
            scrape(role)

    client = server.client(token=f"{TOKEN}user", tls_ca=ca)
    odd = itertools.cycle([1, 0])
    first = client.solve(lambda x: 1 / next(odd), variables=70, max_evaluations=40)
    run_id = client.submit("spin-glass", n=100, black_box=True, max_evaluations=100)
    client.result(run_id)
    client.continue_run(run_id, max_evaluations=300)
    second = client.result(run_id)
    client.delete(run_id)
    found = scrape()
    assert found["ltga_evaluations_total",] == first.evaluations + second.evaluations
    assert found["ltga_failed_evaluations_total",] == first.failed_evaluations > 0

    client.submit(**ENDLESS)
    client.submit(**SMALL)
    client.submit(sum, variables=70, parallelism=1)
    with serving(client.endpoint, ODD_POOL, UserFunction(sum, Variables.parse(3))):
        wait_until(lambda: scrape().get(("ltga_evaluators", ODD_POOL, "idle")) == 1)
    wait_until(lambda: scrape().get(("ltga_candidates", "(private)", "waiting")) == 1)
    found = scrape()
    states = {key[1]: count for key, count in found.items() if key[0] == "ltga_runs"}
    assert states == {"queued": 1, "running": 2, "finished": 1, "cancelled": 0, "failed": 0}
    assert found["ltga_queue_length", "local"] == found["ltga_queue_slots_taken", "local"] == 1
    assert found["ltga_queue_wait_seconds", "local"] > found["ltga_queue_wait_seconds", "remote"]


def test_metrics_are_off_by_default_and_held_to_the_rule_on_exposure(server, start_server):
    assert "metrics served" not in server.log()
    with pytest.raises(RuntimeError, match=r"0\.0\.0\.0:0 is beyond loopback"):
        start_server(metrics="0.0.0.0:0")
