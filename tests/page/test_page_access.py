"""The page admits whom the gRPC service admits, and no other site."""

import os
import signal
import socket
import ssl
import subprocess
import sys
from urllib.parse import urlsplit

import psutil
import pytest
import trustme
from tests.support.page import FORM, Site, viewing
from tests.support.server import ServerProcess, is_gone, wait_until

from ltga.core.errors import SpecError
from ltga.engine import Study
from ltga.server import ServerOptions, serve

STRANGER = 54321
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can be a second user")
PARTS = "trials", "curves", "front", "errors", "structure", "importance"
ROLES = {"ada": "user", "bob": "user", "vic": "viewer", "eve": "evaluator"}
TOKENS = {name: f"{name}-s3cret-0123456789" for name in ROLES}


def every_request(run_id):
    run = f"/api/runs/{run_id}"
    reads = ["/api/session", "/api/runs", run, *(f"{run}/{part}" for part in PARTS)]
    acts = [f"{run}/{action}" for action in ("download", "cancel", "continue")]
    return [("GET", path) for path in reads] + [("POST", path) for path in acts]


def statuses(site, run_id, headers=None):
    headers = {"Content-Type": "application/json"} | (headers or {})
    return {site.request(*each, "{}", headers).status for each in every_request(run_id)}


def strangers_statuses(site, run_id):
    site.request("GET", "/")  # It imports what the second user may be unable to read.
    os.seteuid(STRANGER)
    try:
        return statuses(site, run_id)
    finally:
        os.seteuid(0)


@pytest.fixture(scope="module")
def study(host):
    return host.client().study(variables=8).id


@pytest.fixture
def checkpoint(tmp_path):
    Study(variables=3, checkpoint=tmp_path / "run.ltga").add([0, 1, 0], 1.0)
    return tmp_path / "run.ltga"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A server with TLS and tokens, a study of ada's, and the page as each sees it."""
    folder, authority = tmp_path_factory.mktemp("guarded"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "pem")
    (folder / "tokens").write_text("".join(f"{TOKENS[n]} {n} {ROLES[n]}\n" for n in ROLES))
    guards = {
        "tls_cert": folder / "pem",
        "tls_key": folder / "pem",
        "token_file": folder / "tokens",
    }
    with ServerProcess(folder, web="127.0.0.1:0", **guards) as server:
        run_id = server.client(token=TOKENS["ada"], tls_ca=folder / "ca").study(variables=8).id
        tls = ssl.create_default_context(cafile=folder / "ca")
        yield server, run_id, lambda token: Site.of(server, token=token, tls=tls)


@as_root
def test_another_user_of_the_machine_gets_nothing(site, study):
    assert strangers_statuses(site, study) == {403}
    assert site.get(f"runs/{study}")["state"] == "running"


@as_root
def test_nor_from_a_viewed_checkpoint(checkpoint):
    with viewing(checkpoint) as site:
        assert strangers_statuses(site, site.get("session")["only_run"]) == {403}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.example:80"},
        {"Host": "127.0.0.1.example"},
        {"Host": "rebound.example", "Sec-Fetch-Site": "same-origin"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},  # such as another port of this machine
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ],
    ids=str,
)
def test_another_site_can_neither_read_nor_act(site, study, headers):
    assert statuses(site, study, headers) == {403}
    assert site.get(f"runs/{study}")["state"] == "running"


@pytest.mark.parametrize("kind", ["text/plain", FORM["Content-Type"], "multipart/form-data"])
def test_what_a_form_can_send_changes_nothing(site, study, kind):
    assert site.post(f"runs/{study}/cancel", headers={"Content-Type": kind}).status == 400
    assert site.get(f"runs/{study}")["state"] == "running"


@pytest.mark.parametrize("name", ["localhost:9", "[::1]:9", "127.0.0.1"])
def test_a_tunnel_may_have_any_port(site, name):
    headers = {"Host": name, "Origin": f"http://{name}"}
    assert site.request("GET", "/api/runs", None, headers).status == 200


@pytest.mark.parametrize("path", ["/", "/static/main.js", "/api/runs", "/api/runs/no", "/no"])
def test_every_answer_forbids_frames_and_foreign_scripts(site, path):
    headers = site.request("GET", path).headers
    policy = dict(
        rule.strip().split(" ", 1) for rule in headers["Content-Security-Policy"].split(";")
    )
    assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
    assert policy["script-src"] == policy["connect-src"] == "'self'"
    assert headers["X-Content-Type-Options"] == "nosniff"
    assert "Access-Control-Allow-Origin" not in headers and "Set-Cookie" not in headers
    assert (headers["Cache-Control"] == "no-store") == path.startswith("/api")


@pytest.mark.parametrize(
    "path", ["/static/../site.py", "/static/%2e%2e/site.py", "/api/runs/..%2Fruns/trials"]
)
def test_no_path_leads_out(site, path):
    assert site.request("GET", path).status in (403, 404)


def test_with_tokens_a_stranger_gets_only_the_form(guarded):
    _, run_id, seen_by = guarded
    assert seen_by(None).url.startswith("https://")
    assert seen_by(None).request("GET", "/").status == 200
    assert statuses(seen_by(None), run_id) == statuses(seen_by("wrong"), run_id) == {401}
    assert statuses(seen_by(TOKENS["eve"]), run_id) == {403}
    assert seen_by(None).request("GET", f"/api/runs?token={TOKENS['ada']}").status == 401


def test_only_its_owner_changes_a_run(guarded):
    _, run_id, seen_by = guarded
    for name in ("bob", "vic", "ada"):
        site, is_owner = seen_by(TOKENS[name]), name == "ada"
        run = site.get(f"runs/{run_id}")
        assert (run["owner"], run["state"], run["may_change"]) == ("ada", "running", is_owner)
        for action in ("cancel", "continue"):
            assert site.post(f"runs/{run_id}/{action}").status == (200 if is_owner else 403)


def test_a_download_s_form_carries_the_token_and_the_log_never_does(guarded):
    server, run_id, seen_by = guarded
    site, path = seen_by(None), f"/api/runs/{run_id}/download"
    assert site.request("POST", path, f"token={TOKENS['vic']}", FORM).status == 200
    assert site.request("POST", path, "token=wrong-s3cret", FORM).status == 401
    address = urlsplit(site.url)
    plain = socket.create_connection((address.hostname, address.port))
    with site.tls.wrap_socket(plain, server_hostname=address.hostname) as malformed:
        malformed.sendall(b"GET / HTTP/1.1\r\nAuthorization : Bearer s3cret\r\n\r\n")
        assert b" 400 " in malformed.recv(100)
    assert "request refused" in server.log() and "s3cret" not in server.log()


def test_the_page_stays_on_loopback_without_tls_and_tokens(tmp_path):
    with pytest.raises(SpecError, match="beyond loopback"):
        serve(ServerOptions(listen="127.0.0.1:0", web="0.0.0.0:0", data=str(tmp_path)))


@pytest.mark.slow
def test_where_users_cannot_be_told_apart_a_viewer_makes_up_a_token(checkpoint):
    code = "import socket, ltga.cli; del socket.AF_NETLINK; ltga.cli.main()"
    with viewing(checkpoint, command=["-c", code]) as site:
        assert site.request("GET", "/api/runs").status == 401
        site.token = site.process.stderr.readline().split()[-1]
        assert site.get("runs")["runs"][0]["best"] == 1
        children = psutil.Process(site.process.pid).children()
        site.process.kill()
        assert children and wait_until(lambda: all(map(is_gone, children)))


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_viewer_ends_quietly(checkpoint, number):
    with viewing(checkpoint) as site:
        assert site.get("runs")["runs"][0]["name"] == "run.ltga"
        site.process.send_signal(number)
        assert (site.process.wait(), site.process.stderr.read()) == (0, "")


@pytest.mark.parametrize(
    ("prelude", "arguments", "cause"),
    [
        ("sys.modules['plotly'] = None", ["view", "run.ltga"], "pip install aiohttp plotly"),
        ("sys.modules['aiohttp'] = None", ["serve", "--data", "d", "--web", "[::1]:0"], "pip "),
        ("pass", ["view", "notes.txt"], "not a database"),
        ("pass", ["view", "run.ltga", "--web", "8080"], "HOST:PORT"),
        ("pass", ["view", "run.ltga", "--web", "0.0.0.0:0"], "beyond loopback"),
        ("pass", ["view", "run.ltga", "--web", "TAKEN"], "already in use"),
    ],
)
@pytest.mark.slow
def test_a_page_that_cannot_start_says_why(checkpoint, prelude, arguments, cause):
    checkpoint.with_name("notes.txt").write_text("This is no checkpoint. " * 9)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        given = [a.replace("TAKEN", f"127.0.0.1:{taken.getsockname()[1]}") for a in arguments]
        command = [
            sys.executable,
            "-c",
            f"import sys, ltga.cli; {prelude}; ltga.cli.main()",
            *given,
        ]
        done = subprocess.run(command, cwd=checkpoint.parent, capture_output=True, text=True)
    assert done.returncode and cause in done.stderr and done.stderr.count("\n") == 1
