"""Programs and executors as the evaluators of a run in this process, and the caller's side."""

import decimal
import json
import multiprocessing
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor, wait

import numpy as np
import psutil
import pytest
from tests.remote import functions
from tests.remote.evaluators import BITS, SPEC, essentials, program
from tests.support.clock import Clock
from tests.support.server import HANG_SECONDS, wait_until

from ltga.client.evaluation import child as child_module
from ltga.client.evaluation import command_evaluator
from ltga.client.evaluation import program as program_module
from ltga.client.evaluation.command import Command
from ltga.core.dispatch import local
from ltga.core.errors import LtgaError, SpecError
from ltga.core.result import RunError
from ltga.core.variables import Variables
from ltga.engine import Problem, Settings, run, solve


@pytest.fixture(scope="module")
def expected():
    return essentials(solve(functions.trap, variables=BITS, **SPEC))


@pytest.fixture(autouse=True)
def _patient_with_exits(monkeypatch):
    monkeypatch.setattr(child_module, "EXIT_SECONDS", HANG_SECONDS)


def ask(script, count=1, timeout=None, variables=3):
    """What a shell script answers to candidates, asked one after another."""
    outcomes = []
    with command_evaluator(
        Command(("sh", "-c", script)), Variables.parse(variables), 1, timeout
    ) as shell:
        for id_ in range(count):
            shell.submit(np.array([id_]), np.ones((1, variables), np.uint8))
            [answers] = shell.collect(HANG_SECONDS)
            outcomes.append((answers.values[0], answers.violations[0], answers.errors.get(id_, "")))
    return outcomes


def answering(line):
    return f"while read x; do printf '%s\\n' '{line}'; done"


def test_ltga_solve_runs_a_command(expected):
    options = [f"--{name.replace('_', '-')}={value}" for name, value in SPEC.items()]
    command = ["solve", "remote", "-p", f"variables={BITS}", *options, "--workers=3", "--json"]
    ltga = [sys.executable, "-m", "ltga.cli"]
    result = json.loads(subprocess.check_output([*ltga, *command, "--", *program("trap")]))
    assert (result["best_solution"], result["best_fitness"], result["evaluations"]) == expected[:3]


@pytest.mark.parametrize(
    ("line", "fitness", "violation"),
    [
        ("-1.5e3", -1500, 0),
        (" 7\r", 7, 0),
        ("[2, 0.5]", 2, 0.5),
        ('{"fitness": 2, "violation": 1}', 2, 1),
        ('{"fitness": 2, "error": null}', 2, 0),
    ],
)
def test_the_forms_of_an_answer(line, fitness, violation):
    assert ask(answering(line)) == [(fitness, violation, "")]


@pytest.mark.parametrize(
    ("script", "text"),
    [
        (answering("-nan"), ""),
        (answering("null"), ""),
        (answering('{"error": "bad mesh"}'), "bad mesh"),
        (answering("Segment 4 done"), "printed 'Segment 4 done', which is not a fitness"),
        (answering('{"level": "info"}'), "which is not a fitness"),
        (answering('{"fitness": 2, "violaton": 1}'), "or error, not 'violaton'"),
        ("echo Welcome; " + answering("1"), "'Welcome"),
        ("echo 5; sleep 9999", "one line for each candidate"),
        ("while read x; do printf '1\\n2\\n'; done", "one line for each candidate"),
        ("while read x; do echo 1; sleep 0.001; echo 2; done", "more than it was asked for"),
        ("read x; tr -d '\\n' < /dev/zero", "one line for each candidate"),
        ("read x; echo out of memory >&2; exit 4", "status 4: out of memory (tried 3 times)"),
        ("read x; sleep 9999 & exit 4", "status 4"),
    ],
)
def test_a_bad_answer_is_a_failure_with_its_cause(script, text, monkeypatch):
    if "sleep 0.001" in script:  # on a busy machine, the second line may be long in coming
        monkeypatch.setattr(program_module, "PROBATION_SECONDS", HANG_SECONDS)
    [(fitness, _, error)] = ask(script)
    assert np.isnan(fitness)
    assert text in error


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize("wrapper", ["{}", "({}); true"])
def test_a_stray_number_long_before_the_answer_is_no_fitness(wrapper, monkeypatch, tmp_path):
    def slowly(pid, pipe):  # so that the program is reading by then, however busy the machine
        return wait_until(lambda: find(pid, pipe)) if not (tmp_path / "strayed").exists() else None

    find = program_module.Reader.find
    monkeypatch.setattr(program_module.Reader, "find", slowly)
    monkeypatch.setattr(program_module, "LINGER_SECONDS", HANG_SECONDS)
    monkeypatch.chdir(tmp_path)
    stray = "[ $((n += 1)) = 3 ] && mkdir strayed 2> /dev/null && echo 999 && sleep 0.2"
    assert ask(wrapper.format(f"while read x; do {stray}; echo 1; done"), 4) == [(1, 0, "")] * 4


def test_a_program_that_never_reads_again_is_taken_at_its_word(monkeypatch):
    monkeypatch.setattr(program_module, "LINGER_SECONDS", 0.0)
    monkeypatch.setattr(child_module, "EXIT_SECONDS", 0.0)
    assert ask("read x; echo 1; read x; echo 2; sleep 9999", 2) == [(1, 0, ""), (2, 0, "")]


def test_a_program_that_never_flushes_is_told_on(monkeypatch, caplog):
    monkeypatch.setattr(program_module, "HINT_SECONDS", 0.0)
    monkeypatch.setattr(program_module, "time", clock := Clock())

    def monotonic():
        clock.now += "flush its output" in caplog.text
        return clock.now

    clock.monotonic = monotonic
    [(_, _, error)] = ask("cat > /dev/null", timeout=1)
    assert "flush its output" in error


def test_a_program_may_end_after_each_answer():
    assert ask("read x; printf 3", count=5) == [(3, 0, "")] * 5
    assert ask("read x; echo 3; sleep 0.02", count=5) == [(3, 0, "")] * 5


def test_a_slow_start_is_not_held_against_the_deadline(monkeypatch, tmp_path):
    monkeypatch.setattr(program_module, "time", clock := Clock())

    def monotonic():
        if clock.now < 5:
            clock.now += 1
        else:
            (tmp_path / "go").touch()
        return clock.now

    clock.monotonic = monotonic
    script = f"until [ -e {tmp_path}/go ]; do sleep 0.01; done; {answering('1')}"
    assert ask(script, timeout=2) == [(1, 0, "")]


def test_a_line_may_be_longer_than_a_pipe():
    assert ask("head -n 1 | wc -c", variables=200_000) == [(400_002, 0, "")]


def test_a_program_that_ends_without_reading_stops_the_run():
    with pytest.raises(SpecError, match=r"before it read a candidate.*status 2: usage"):
        ask("echo usage >&2; exit 2")


@pytest.mark.parametrize("script", ["echo 12.5", "sleep 0.1; echo working; echo 12.5", "true"])
def test_a_script_that_never_reads_is_told_of_per_candidate(script, monkeypatch):
    monkeypatch.setattr(program_module, "EXIT_SECONDS", HANG_SECONDS)
    with pytest.raises(SpecError, match="--per-candidate"):
        ask(script)


def test_no_descriptor_is_left_open():
    before = psutil.Process().num_fds()
    ask("read x; exit 1", count=3)
    wait_until(lambda: psutil.Process().num_fds() <= before)


def processes():
    return ProcessPoolExecutor(2, multiprocessing.get_context("spawn"))


@pytest.mark.parametrize(
    "make", [ThreadPoolExecutor, pytest.param(processes, marks=pytest.mark.slow)]
)
def test_an_executor_changes_nothing(client, make, expected):
    with make() as executor:
        for entry in solve, client.solve:
            result = entry(functions.trap, variables=BITS, executor=executor, **SPEC)
            assert essentials(result) == expected


def test_a_function_on_another_thread_keeps_the_callers_context(client):
    with decimal.localcontext(prec=7), ThreadPoolExecutor(2) as threads:
        for entry, executor in (solve, threads), (client.solve, threads), (client.solve, None):
            result = entry(lambda x: decimal.getcontext().prec, variables=2, executor=executor)
            assert result.best_fitness == 7


def test_an_executors_workers_all_work_at_once(client):
    together = threading.Barrier(32, timeout=HANG_SECONDS)
    with ThreadPoolExecutor(32) as executor:
        for entry in solve, client.solve:
            how = {"variables": BITS, "executor": executor, "max_evaluations": 32}
            assert entry(lambda x: together.wait(), **how).failed_evaluations == 0


def test_waiting_for_an_executor_is_not_held_against_the_deadline(monkeypatch):
    def nap(bits):
        clock.now += 30 if functions.is_cursed(bits) else 1
        return functions.trap(bits)

    class Blocking(ThreadPoolExecutor):
        def submit(self, *call):
            wait([future := super().submit(*call)])
            return future

    monkeypatch.setattr(local, "time", clock := Clock())
    settings = {"max_evaluations": 24, "warm_start": [[1, 0, 1, 0] * 10], "parallelism": 24}
    keywords = {"variables": BITS} | SPEC | settings
    with Blocking(1) as executor:
        result = solve(nap, executor=executor, evaluation_timeout=3, **keywords)
    assert essentials(result) == essentials(solve(functions.raises, **keywords))
    assert "timed out" in result.error


@pytest.mark.slow
def test_an_unusable_executor_stops_the_run_with_its_cause(client):
    with processes() as executor, pytest.raises(RunError, match="pickle"):
        solve(lambda bits: 0, variables=BITS, executor=executor)
    for entry in solve, client.solve:
        with processes() as executor, pytest.raises(LtgaError, match="BrokenProcessPool"):
            entry(functions.crashes, variables=BITS, executor=executor, max_seconds=3600, seed=1)
    with pytest.raises(SpecError, match="executor must be"):
        solve(functions.trap, variables=BITS, executor=4)


def test_the_callers_side_takes_any_kind_of_function(client, expected):
    assert essentials(client.solve(functions.traps, variables=BITS, batch=True, **SPEC)) == expected
    named = client.solve(functions.configuration, variables=functions.NAMED)
    assert named.best_values == functions.NAMED_BEST
    with pytest.raises(RunError, match="SystemExit"):
        client.solve(sys.exit, variables=BITS)


def test_a_run_that_is_interrupted_with_its_whole_budget_out_says_so():
    class Silent:
        asked = 0

        def submit(self, ids, candidates):
            self.asked += len(ids)

        def collect(self, timeout):
            return []

        def notice(self):
            return ""

    silent, problem = Silent(), Problem(9, function=sum)
    settings = Settings(seed=1, max_evaluations=3, parallelism=4)
    result = run(problem, settings, evaluator=silent, cancelled=lambda: silent.asked == 3)
    assert (result.stop_reason, result.evaluations) == ("cancelled", 0)
