"""`ltga evaluate`, as a process beside a real server."""

import json
import os
import random
import signal
import time

import pytest
import trustme
from tests.remote import functions
from tests.remote.evaluators import BITS, SPEC, essentials, program, solve_remotely
from tests.support.runs import wait_for_evaluations
from tests.support.server import is_gone, wait_until

from ltga.core.result import RunError
from ltga.engine import solve


def as_python(name):
    return "--python", f"functions:{name}"


def as_command(name):
    return "--", *program(name)


both_kinds = pytest.mark.parametrize("kind", [as_python, as_command])


def in_process(function, **settings):
    return essentials(solve(function, variables=BITS, **SPEC | settings))


@pytest.mark.parametrize(
    "arguments",
    [as_python("trap"), ("--batch", *as_python("traps")), ("--workers", 8, *as_command("trap"))],
    ids=["plain", "batch", "command"],
)
def test_it_gives_what_the_function_gives_in_process(client, pool, evaluate, arguments):
    evaluate(*arguments).joined()
    assert essentials(solve_remotely(client, pool)) == in_process(functions.trap)


@both_kinds
def test_it_gets_names_and_gives_violations(client, pool, evaluate, kind):
    evaluate(*kind("configuration"))
    result = solve_remotely(client, pool, json.dumps(functions.NAMED))
    assert result.best_values == functions.NAMED_BEST


CURSED = [[1, 0, 1, 0] * 10]


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (as_python("raises"), r"ValueError: the mesh is\n\x1b[31mtangled"),
        (as_python("crashes"), "signal 6 (Aborted): the solver diverged (tried 3 times)"),
        (as_command("crashes"), "signal 6 (Aborted): the solver diverged (tried 3 times)"),
    ],
)
@pytest.mark.slow
def test_only_the_guilty_candidates_fail(client, pool, evaluate, arguments, text):
    evaluate(*arguments).joined()
    settings = {"max_evaluations": 24, "warm_start": CURSED}
    result = solve_remotely(client, pool, **settings)
    assert result.failed_evaluations > 0
    assert essentials(result) == in_process(functions.raises, **settings)
    assert text in result.error


@both_kinds
def test_a_worker_that_overruns_is_replaced(client, pool, evaluate, kind):
    evaluate(*kind("hangs")).joined()
    with pytest.raises(RunError, match=r"timed out: no answer within 0\.3 s"):
        solve_remotely(client, pool, evaluation_timeout=0.3, max_evaluations=1, warm_start=CURSED)
    after = solve_remotely(client, pool, max_evaluations=1, warm_start=[[1] * BITS])
    assert after.best_fitness == BITS


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("LTGA_FAULT_ROUNDS", 2))))
def test_evaluators_killed_and_frozen_at_random_change_nothing(client, pool, evaluate, seed):
    chance = random.Random(seed)

    def start():
        kind = chance.choice([as_python, as_command])
        return evaluate("--workers", 2, "--program", "trap", *kind("slow_trap"))

    settings = {"parallelism": 16, "seed": seed, "max_seconds": 3600}
    crews = [start().joined() for _ in range(4)]
    run_id = client.submit("remote", pool=pool, variables=BITS, **settings)
    wait_for_evaluations(client, run_id)
    for _ in range(12):
        victim = crews[place := chance.randrange(len(crews))]
        blow = chance.choice([signal.SIGKILL, signal.SIGSTOP, signal.SIGCONT])
        if blow != signal.SIGCONT and chance.random() < 0.5:
            for child in victim.process.children()[:1]:
                child.send_signal(blow)
        else:
            victim.send_to_all(blow)
            if blow == signal.SIGKILL:
                crews[place] = start()
        time.sleep(chance.uniform(0, 0.3))
    start()  # Those that are frozen now stay so.
    settings["max_evaluations"] = client.cancel(run_id).result.evaluations + 300
    client.continue_run(run_id, max_evaluations=settings["max_evaluations"])
    assert essentials(client.result(run_id)) == in_process(functions.trap, **settings)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGKILL, signal.SIGTERM])
def test_it_waits_for_the_server_and_outlasts_a_restart(start_server, pool, evaluate, stop):
    server = start_server()
    server.stop()
    evaluator = evaluate(*as_python("slow_trap"), address=server.address)
    wait_until(lambda: "cannot reach the server" in evaluator.log())
    client = server.start().client()
    settings = {"max_evaluations": 1000}
    run_id = client.submit("remote", pool=pool, variables=BITS, **SPEC | settings)
    wait_for_evaluations(client, run_id)
    server.stop(stop)
    assert "Traceback" not in server.start().log()
    assert essentials(client.result(run_id)) == in_process(functions.trap, **settings)
    assert evaluator.log().count("joined") == 2


@pytest.mark.slow
def test_it_needs_the_token_and_speaks_tls(start_server, pool, evaluate, tmp_path):
    authority = trustme.CA()
    authority.cert_pem.write_to_path(ca := tmp_path / "ca.pem")
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(cert := tmp_path / "cert.pem")
    issued.private_key_pem.write_to_path(key := tmp_path / "key.pem")
    (tokens := tmp_path / "tokens").write_text(token := "open-sesame-open-sesame")
    server = start_server(tls_cert=cert, tls_key=key, token_file=tokens)
    arguments = "--tls-ca", ca, *as_command("trap")
    assert "token" in evaluate(*arguments, address=server.address).failure()
    evaluate("--token-file", tokens, *arguments, address=server.address)
    assert solve_remotely(server.client(token=token, tls_ca=ca), pool).evaluations == 300


@pytest.mark.parametrize(
    ("arguments", "text"),
    [
        (("--python", "fnuctions:trap"), "No module named 'fnuctions'"),
        (as_python("tarp"), "has no attribute 'tarp'"),
        (as_python("NAMED"), "is not a function"),
        (("--python", "functions.py"), "MODULE:FUNCTION"),
        (("--", "./no-such-program"), "cannot start './no-such-program': No such file"),
        (("--", "sh", "-c", "echo no licence >&2; exit 3"), "exited with status 3: no licence"),
        ((), "give either --python"),
        (("--per-candidate", "--", "./no-such-script"), "cannot start './no-such-script'"),
        (("--per-candidate", *as_python("trap")), "only with -- COMMAND"),
        (("--batch", "--", "cat"), "only with --python"),
    ],
)
def test_a_mistake_ends_it_with_one_line(evaluate, arguments, text):
    assert text in evaluate(*arguments).failure()


@pytest.mark.parametrize(
    ("kind", "stop"),
    [
        (as_python, signal.SIGKILL),
        (as_python, signal.SIGINT),
        (as_command, signal.SIGKILL),
        (as_command, signal.SIGTERM),
    ],
)
@pytest.mark.slow
def test_its_busy_workers_end_with_it(client, pool, evaluate, kind, stop):
    evaluator = evaluate(*kind("hangs")).joined()
    run_id = client.submit("remote", pool=pool, variables=4, parallelism=16)
    wait_until(lambda: "hanging" in evaluator.log())
    children = evaluator.process.children(recursive=True)
    evaluator.process.send_signal(stop)
    wait_until(lambda: all(map(is_gone, [evaluator.process, *children])))
    client.cancel(run_id)
    assert children
    assert "Traceback" not in evaluator.log()
