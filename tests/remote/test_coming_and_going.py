"""Evaluators that leave by themselves, and pools that take one program at a time."""

import pytest
from tests.remote import functions
from tests.remote.evaluators import BITS, SPEC, Stream, essentials, program
from tests.support.runs import wait_for_evaluations
from tests.support.server import wait_until

from ltga.client.evaluation.allowance import Allowance
from ltga.client.evaluation.identity import command_identity, function_identity
from ltga.engine import solve
from ltga.v1 import evaluator_pb2 as api

ENDLESS = {"variables": 999, "max_seconds": 3600}


def test_an_allowance_ends_only_after_a_whole_idle_spell():
    allowance = Allowance(idle_seconds=10)
    assert not any(map(allowance.is_over, [0, 9]))
    assert allowance.begin(3)
    assert not allowance.is_over(50)
    allowance.end()
    assert not any(map(allowance.is_over, [51, 60]))
    assert allowance.is_over(61)
    assert not allowance.begin(1)


@pytest.mark.slow
def test_evaluators_do_exactly_their_number_and_lose_nothing(client, pool, evaluate):
    run_id = client.submit("remote", pool=pool, variables=BITS, **SPEC)
    for count in 1, 292, 7:
        evaluator = evaluate("--max-evaluations", count, "--workers", 2, "--", *program("trap"))
        assert evaluator.process.wait() == 0
        assert f"left the pool after {count} evaluations" in evaluator.log()
    expected = essentials(solve(functions.trap, variables=BITS, **SPEC))
    assert essentials(client.result(run_id)) == expected


def test_a_goodbye_is_not_held_against_a_candidate(server, client, pool):
    run_id = client.submit("remote", pool=pool, variables=BITS, parallelism=1, max_evaluations=1)
    for _ in range(8):
        with Stream(server.address, pool, lambda batch: []) as stream:
            wait_until(lambda stream=stream: stream.batches)
            stream.outbox.put(api.JoinRequest(goodbye=api.Goodbye()))
            assert stream.call.code().name == "OK"
    with Stream(server.address, pool):
        assert client.result(run_id).failed_evaluations == 0


def test_an_idle_evaluator_exits(evaluate, start_server):
    assert evaluate("--max-idle", 0.1, "--", *program("trap")).process.wait() == 0
    (gone := start_server()).stop()
    lost = evaluate("--max-idle", 0.1, "--", *program("trap"), address=gone.address)
    assert "cannot reach the server" in lost.failure()


@pytest.mark.slow
def test_a_pool_takes_one_program_at_a_time(server, client, pool, evaluate):
    first = evaluate("--", *program("trap")).joined()
    refusal = evaluate("--", *program("raises")).failure()
    name = command_identity(program("trap"))
    assert f"--program {name!r}" in refusal
    assert name.startswith("functions.py@")

    run_id = client.submit("remote", pool=pool, **ENDLESS)
    wait_for_evaluations(client, run_id)
    with Stream(server.address, pool):
        wait_until(lambda: "do not name their program" in client.get(run_id).progress.notice)
        first.process.terminate()
        first.process.wait()
        assert "use another pool" in evaluate("--python", "functions:trap").failure()
        evaluate("--program", name, "--python", "functions:trap").joined()
    client.cancel(run_id)


@pytest.mark.parametrize(
    "command", [["./run.sh"], ["sh", "-e", "run.sh"], ["nice", "-n1", "./run.sh"]]
)
def test_a_program_is_known_by_its_code_and_arguments(command, tmp_path, monkeypatch):
    def identity(folder, code, *arguments):
        (tmp_path / folder).mkdir()
        monkeypatch.chdir(tmp_path / folder)
        (tmp_path / folder / "calls.log").write_text(folder)
        (script := tmp_path / folder / "run.sh").write_text(code)
        script.chmod(0o755)
        words = [str(script) if "run.sh" in word else word for word in command]
        return command_identity([*words, "calls.log", "x" * 9999, *arguments])

    first = identity("a", "echo 1")
    assert identity("elsewhere", "echo 1") == first
    assert identity("edited", "echo 2") != first
    assert identity("argued", "echo 1", "--fast") != first


def test_a_function_is_known_by_its_name_and_module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seen = set()
    for source in "a = 1", "a = 1", "a = 2":
        (tmp_path / "model.py").write_text(source)
        seen |= {function_identity("model:f"), function_identity("model:g")}
    assert len(seen) == 4
