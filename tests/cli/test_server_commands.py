import csv
import json
import signal
import socket

import pytest
import trustme
from tests.support.runs import wait_for_evaluations

NK = "nk -p n=200 --black-box --seed 2"


@pytest.fixture
def served(ltga, server):
    ltga.environment["LTGA_SERVER"] = server.address
    return ltga


@pytest.fixture
def absent_server():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{reserved.getsockname()[1]}"


def test_a_run_from_submit_to_delete(served):
    run_id = served(f"submit {NK} --max-evaluations 300 --max-seconds 3600").stdout.strip()
    watched = served.json(f"watch {run_id} --csv log.csv")
    with (served.folder / "log.csv").open() as log:
        *_, last = csv.DictReader(log)
    assert float(last["best_fitness"]) == watched["best_fitness"]

    served(f"continue {run_id} --max-evaluations 900 --clear max-seconds")
    continued = served.json(f"result {run_id} --wait")
    embedded = served.json(f"solve {NK} --max-evaluations 900")
    assert continued["best_solution"] == embedded["best_solution"]

    (listed,) = served.json("runs --last 1")
    assert (listed["id"], listed["settings"]["max_seconds"]) == (run_id, None)
    row = served("runs").stdout.splitlines()[1].split()
    assert (row[0], row[3], row[5]) == (run_id, "finished", "900")

    served(f"delete {run_id}")
    assert run_id in served(f"result {run_id}", status=1).stderr


def test_interrupting_watch_leaves_the_run_for_cancel(served, endless):
    run_id = served(f"submit {endless}").stdout.strip()
    watcher = served.start(f"watch {run_id}")
    next(line for line in watcher.stderr if line.startswith("best"))
    watcher.send_signal(signal.SIGINT)
    assert watcher.wait() == 130
    assert "still running" in served(f"result {run_id}", status=1).stderr
    assert served.json(f"cancel {run_id}")["stop_reason"] == "cancelled"


def test_interrupting_solve_cancels_its_run(ltga, server, endless):
    process = ltga.start(f"solve {endless} --json --server {server.address}")
    next(line for line in process.stderr if line.startswith("best"))
    process.send_signal(signal.SIGINT)
    assert len(json.load(process.stdout)["best_solution"]) == 900
    assert process.wait() == 130
    assert ltga.json(f"runs --last 1 --server {server.address}")[0]["state"] == "cancelled"


def test_a_local_program_evaluates_a_served_run(ltga, server):
    (ltga.folder / "options.toml").write_text('fast = "bool"\nmode = ["a", "=b"]\n')
    program = ltga.program("x['fast'] + (x['mode'] == '=b')")
    done = ltga(f"solve remote options.toml --csv log.csv --server {server.address}", *program)
    assert done.stdout.splitlines()[:2] == ["fast = true", "mode = =b"]
    assert (ltga.folder / "log.csv").read_text().endswith(""","'=b"\n""")


def test_plugins_lists_what_is_installed_here_or_there(ltga, server):
    here = ltga("plugins").stdout
    assert "problem maxcut FILE" in here
    there = ltga(f"plugins --server {server.address}").stdout
    assert set(here.splitlines()) < set(there.splitlines())
    assert "(from ltga-test-plugins)" in there


def test_a_program_that_cannot_start_ends_its_served_run(ltga, server):
    command = "--", "sh", "-c", "sleep 0.4; exit 7"
    done = ltga(f"solve remote -p variables=9 --server {server.address}", *command, status=2)
    assert "status 7" in done.stderr.splitlines()[-1]


def test_an_absent_server_is_one_line(ltga, absent_server):
    (line,) = ltga(f"runs --server {absent_server}", status=1).stderr.splitlines()
    assert f"cannot reach the server at {absent_server}" in line


def test_serve_with_tls_and_a_token(ltga):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ltga.folder / "ca.pem")
    certificate = authority.issue_cert("127.0.0.1")
    certificate.cert_chain_pems[0].write_to_path(ltga.folder / "cert.pem")
    certificate.private_key_pem.write_to_path(ltga.folder / "key.pem")
    (ltga.folder / "token").write_text("sesame\n")
    server = ltga.start(
        "serve --listen 127.0.0.1:0 --data store "
        "--tls-cert cert.pem --tls-key key.pem --token-file token"
    )
    address = next(line for line in server.stderr if "listening" in line).split('"')[1]
    runs = f"runs --server {address} --tls-ca ca.pem"

    assert "--token-file" in ltga(runs, status=1).stderr
    assert ltga.json(f"{runs} --token-file token") == []
    ltga.environment["LTGA_TOKEN"] = "sesame"
    assert ltga.json(runs) == []
    program = ltga.program("len(__import__('os').getenv('LTGA_TOKEN', ''))")
    assert ltga.json("solve remote -p variables=1", *program)["best_fitness"] == 0

    server.terminate()
    assert server.wait() == 0
    assert "sesame" not in server.stderr.read()


def test_a_name_finds_its_run_unless_another_has_it_too(served, server):
    named = ["--name", "night  shift"]
    served(f"solve trap -p n=20 --target 20 --server {server.address}", *named)
    header, row = served("runs SHIFT trap").stdout.splitlines()
    assert row[header.index("NAME") :].startswith("night  shift") and "OWNER" not in header
    assert served.json("result", "night  shift")["best_fitness"] == 20
    second = served("submit trap -p n=20 --target 20", *named).stdout.strip()
    assert second in served("delete", "night  shift", status=2).stderr


@pytest.mark.slow
def test_a_script_s_run_is_continued_with_the_script(served, server):
    script = "--per-candidate", "--", "sh", "-c", "echo $((x0 * x1 - x2))"
    solve = "solve remote -p variables=50,50,50 --seed 1 --max-evaluations"
    served(f"{solve} 6 --server {server.address} --name again", *script)
    continued = served.json("continue again --max-evaluations 12", *script)
    assert continued["evaluations"] == 12
    assert continued["best_solution"] == served.json(f"{solve} 12", *script)["best_solution"]

    assert "-- COMMAND" in served("continue again --max-evaluations 100000").stderr
    process = served.start("continue again --json", *script)
    wait_for_evaluations(server.client(), served.json("runs again")[0]["id"], 14)
    process.send_signal(signal.SIGINT)
    assert json.load(process.stdout)["stop_reason"] == "cancelled"
    assert process.wait() == 130


def test_a_limit_that_is_already_spent_is_pointed_out(served, client):
    run_id = client.submit("nk", n=200, black_box=True, max_evaluations=300)
    client.result(run_id)
    assert "spent 300 evaluations" in served(f"continue {run_id} --max-evaluations 50").stderr
    assert client.result(run_id).evaluations == 300
