"""An ordinary script, run once for each candidate."""

import itertools
import json
import math
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest
from tests.remote.evaluators import solve_remotely
from tests.support.clock import Clock
from tests.support.server import HANG_SECONDS, is_gone, wait_until

from ltga.client.evaluation import child, command_evaluator, per_candidate
from ltga.client.evaluation.command import Command
from ltga.client.evaluation.per_candidate import PerCandidate
from ltga.client.evaluation.template import Template
from ltga.core.dispatch import local
from ltga.core.dispatch.batch import Batch, Blame, Fault
from ltga.core.errors import SpecError
from ltga.core.variables import Variables

LTGA = [sys.executable, "-m", "ltga.cli"]
# One child in the script's group, an orphan in a group of its own, and one in another session.
FAMILY = """
sleep 9999 & echo $! >> pids
(timeout 9999 sleep 9999 & echo $! >> pids)
setsid sleep 9999 & echo $! >> pids
echo meshing >&2; touch ready; wait
"""


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module in child, per_candidate:
        monkeypatch.setattr(module, "EXIT_SECONDS", HANG_SECONDS)


def run(*words, values=None, timeout=None):
    variables = Variables.parse({name: [one] for name, one in (values or {"x": 1}).items()})
    batch = Batch(np.array([0]), np.zeros((1, len(variables)), np.uint8), variables, timeout)
    return PerCandidate(words).evaluate(batch).each()[0]


def assert_family_ends(folder):
    pids = list(map(int, (folder / "pids").read_text().split()))
    wait_until(lambda: all(is_gone(p) for p in psutil.process_iter() if p.pid in pids))


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("--rate {rate} -O{level} {rate},{fast}", "--rate 1e-05 -Os 1e-05,true"),
        ("{learning-rate} {two words}", "3 4"),
        ('{} {print} {a,b} {"rate":{rate}} ${rate}', '{} {print} {a,b} {"rate":1e-05} ${rate}'),
        ("{{rate}} {{rat}}", "{rate} {rat}"),
        ("{nested}", "{rate}"),
        ("a --degree={degree} -d{degree} --degree {degree} b", "a b"),
        ("-v {degree} b x={degree}", "-v  b x="),
    ],
)
def test_placeholders(words, expected):
    values = {"rate": 1e-5, "level": "s", "fast": True, "nested": "{rate}"}
    values |= {"learning-rate": 3, "two words": 4}
    words = [word.replace("~", " ") for word in words.replace("two words", "two~words").split()]
    assert Template(words, [*values, "degree"]).arguments(values) == expected.split(" ")


def test_a_misspelt_placeholder_is_refused_and_a_stray_one_is_pointed_out(caplog):
    with pytest.raises(
        SpecError, match=r"has \{learning_rat\}, but the variable is 'learning-rate'"
    ):
        run("echo", "--lr={learning_rat}", values={"learning-rate": 1})
    run("echo", "{colour}")
    assert "{colour} names no variable" in caplog.text


def test_the_environment(monkeypatch):
    monkeypatch.setenv("degree", "inherited")
    monkeypatch.setenv("PATH", "ours")
    values = {"PATH": 1, "LD_PRELOAD": 2, "OMP_NUM_THREADS": 3, "max-depth": None, "7": 5}
    values |= {"a_b": 6, "a.b": 7, "c=d": 8, "c d": 9, "": 10}
    environment = Template(["x"], [*values, "degree"]).environment(values)
    expected = {"PATH": "ours", "OMP_NUM_THREADS": "3", "max_depth": "null", "x7": "5", "a_b": "6"}
    expected |= dict.fromkeys(["LD_PRELOAD", "degree", "c_d", ""])
    assert {key: environment.get(key) for key in expected} == expected


@pytest.mark.parametrize("text", ["-n", "a b", "$(touch oops); `touch oops`", "", "é\n*", "\\1"])
def test_a_value_arrives_as_it_is(text, tmp_path):
    script = 'printf "%s|%s|%s|%s" $# "$1" "$x" "$LTGA_VALUES" > seen; cat; echo 1'
    assert run("sh", "-c", script, "sh", "{x}", values={"x": text}).value == 1
    assert (tmp_path / "seen").read_text() == f"1|{text}|{text}|{json.dumps({'x': text})}"
    assert not (tmp_path / "oops").exists()


@pytest.mark.parametrize(
    "script",
    [
        "echo 1; echo step 2; echo 12.5",
        r"printf '1\r\n12.5\r\n\r\n  \n'",
        r"printf ' 10%%\r100%%\r12.5'",
        r"printf '\377\376\n12'; sleep 0.01; printf .5",
        r"echo 1; sleep 0.01; echo; sleep 0.01; echo 12.5",
        "yes | head -c 20000000; echo 12.5; yes '' | head -c 3000000",
        "{ sleep 0.01; echo 12.5; } &",
        "echo 12.5; echo warning >&2",
    ],
)
def test_the_last_line_is_the_answer(script):
    assert run("sh", "-c", script).value == 12.5


def test_an_answer_may_carry_a_violation_and_extras():
    answer = run("echo", '{"fitness": {x}, "violation": 2, "extras": {"bytes": 512}}')
    assert (answer.value, answer.violation, json.loads(answer.extras)) == (1, 2, {"bytes": 512})


@pytest.mark.parametrize(
    ("script", "text"),
    [
        ("echo 5; echo bad mesh >&2; echo giving up >&2; exit 3", "status 3: bad mesh | giving up"),
        ("seq 100000 >&2; exit 1", "status 1: 99996 | 99997 | 99998 | 99999 | 100000"),
        ("ulimit -c 0; kill -SEGV $$", "died of signal 11"),
        ("echo no licence >&2", "printed nothing; its last line of output must be the answer; its"),
        ("echo 5; echo done", "printed 'done', which is not a fitness"),
        ("yes 0 | tr -d '\\n' | head -c 2000000", "a last line of over"),
    ],
)
def test_a_failure_says_why(script, text):
    answer = run("sh", "-c", script)
    assert math.isnan(answer.value)
    assert text in answer.error


def test_a_script_that_is_killed_from_outside_is_tried_again():
    with pytest.raises(Fault) as raised:
        run("sh", "-c", "kill -9 $$")
    assert raised.value.blame is Blame.LOST


def test_what_cannot_be_started_fails_the_candidate_only_if_that_chose_it():
    assert "cannot start 'no-cc'" in run("{cc}", values={"cc": "no-cc"}).error
    assert "NUL" in run("echo", values={"x": "a\0"}).error
    with pytest.raises(SpecError, match="cannot start 'no-cc'"):
        run("no-cc", "{x}")


def test_a_timeout_ends_its_children(monkeypatch, tmp_path):
    monkeypatch.setattr(per_candidate, "time", clock := Clock())
    ticks = itertools.count(1)  # Time stands still until the script is ready, and then races.
    clock.monotonic = lambda: 9.0 * next(ticks) * (tmp_path / "ready").exists()
    answer = run("sh", "-c", FAMILY, timeout=1)
    assert answer.error == "timed out: no answer within 1 s; its stderr: meshing"
    assert_family_ends(tmp_path)


def test_what_a_script_leaves_in_the_background_is_ended(monkeypatch, tmp_path):
    monkeypatch.setattr(per_candidate, "EXIT_SECONDS", 0.0)
    before = psutil.Process().num_fds()
    assert run("sh", "-c", "sleep 9999 & echo $! > pids; echo 4").value == 4
    assert_family_ends(tmp_path)
    wait_until(lambda: psutil.Process().num_fds() <= before)


def test_a_slow_script_is_not_run_twice(monkeypatch, tmp_path):
    monkeypatch.setattr(local, "time", clock := Clock())
    command = Command(
        ("sh", "-c", "echo >> calls; until [ -e go ]; do sleep 0.01; done; echo 1"), True
    )
    with command_evaluator(command, Variables.parse(1), workers=2) as evaluator:
        evaluator.submit(np.array([0]), np.zeros((1, 1), np.uint8))
        clock.now += 9999
        assert evaluator.collect(0) == []
        assert len(evaluator._running) == 1
        (tmp_path / "go").touch()
        wait_until(lambda: evaluator.collect(0))
    assert (tmp_path / "calls").read_text() == "\n"


def test_ctrl_c_ends_the_scripts_and_gives_the_best_so_far(tmp_path):
    script = f"mkdir first && echo 7 && exit; {FAMILY}"
    command = "solve", "remote", "-p", "variables=9", "--json", "--per-candidate", "--", "sh", "-c"
    with subprocess.Popen([*LTGA, *command, script], stdout=subprocess.PIPE) as process:
        wait_until((tmp_path / "ready").exists)
        process.send_signal(signal.SIGINT)
        assert json.load(process.stdout)["best_fitness"] == 7
    assert_family_ends(tmp_path)


def test_it_gives_the_same_here_and_in_a_pool(client, pool, evaluate):
    command = "--per-candidate", "--workers", "2", "--", "sh", "-c", "echo $(({0} + 2 * x1 - x5))"
    evaluate(*command)
    served = solve_remotely(client, pool, 6, max_evaluations=12, parallelism=6)
    words = "solve remote -p variables=6 --seed 5 --max-evaluations 12 --json"
    here = json.loads(subprocess.check_output([*LTGA, *words.split(), *command]))
    bits = here["best_solution"]
    assert (served.best_solution, served.best_fitness) == (bits, bits[0] + 2 * bits[1] - bits[5])


@pytest.mark.parametrize("shell", ["sh -c", "env A=1 /bin/bash -o pipefail -ec", "nice sh -c --"])
def test_a_value_never_becomes_a_shells_code(shell, tmp_path):
    assert run(*shell.split(), "echo {x}", values={"x": -1e-5}).value == -1e-5
    answer = run(*shell.split(), "echo {x}", values={"x": "1; touch oops"})
    assert "as code; in place of {x}" in answer.error and not (tmp_path / "oops").exists()


def test_only_words_that_a_shell_parses_are_held_to_that():
    assert Template(["ssh", "host", "run", "{x}"], ["x"]).objection({"x": "a b"})
    assert not Template(["sh", "run.sh", "-c", "{x}"], ["x"]).objection({"x": "a b"})
