import os
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest
from tests.support.server import wait_until

from ltga.engine import LtgaError, load_problem, solve
from ltga.experiments import store
from ltga.experiments.tasks import Case, Optimum, Trial

PLUGIN = """
from ltga.engine import MetricPlugin, PairMetric, Parameter, Problem, ProblemPlugin, Variables

ones = ProblemPlugin(
    "", lambda bits: Problem(Variables.parse(bits), function=sum), (Parameter("bits", int, ""),)
)
near = MetricPlugin("", lambda structure: PairMetric(lambda sample, a, b: abs(1.0 * a - b)))
"""
ENTRY_POINTS = "[ltga.problems]\nones = theirs:ones\n[ltga.metrics]\nnear = theirs:near\n"
THEIRS = """
title = "Theirs"
runs = 2
methods = [{ label = "near", settings = { algorithm = "gom", metric = "near" } }]

[[problems]]
label = "ones"
plugin = "ones"
size_parameter = "bits"
instance_parameter = ""
sizes = [8]
optimum = { 8 = 8 }
"""


def answers(folder):
    if not (folder / "answers.sqlite").exists():
        return set()
    with closing(sqlite3.connect(folder / "answers.sqlite")) as database:
        has_table = database.execute("SELECT * FROM sqlite_master").fetchall()
        return set(database.execute("SELECT * FROM answers")) if has_table else set()


def test_evaluations_are_those_that_a_black_box_is_asked_for():
    """With terms the search is the same, so the papers' count can be taken at their speed."""
    settings = {"algorithm": "ltga", "population": 20, "local_search": False}
    (run,) = Trial(Case("nk", {"n": 30}), settings, 1, None, 1e9)()
    hidden = solve(load_problem("nk", n=30), seed=run.seed, black_box=True, **settings)
    assert (run.evaluations, run.best_fitness) == (hidden.evaluations, hidden.best_fitness)


def test_a_population_that_is_never_enough_is_reported_as_a_failure():
    runs = Trial(Case("trap", {"n": 60, "k": 6}), {"algorithm": "gom"}, 10, 4, 60)()
    assert [(run.population, run.success) for run in runs] == [(4, False)]


def test_a_worker_with_other_code_gives_no_answer(monkeypatch):
    task = Optimum(Case("trap", {"n": 10}))
    key = store.key_of(task)
    assert store.answer_under(key, task) == 10
    monkeypatch.setattr(store, "_digest", lambda package: "other")
    with pytest.raises(LtgaError, match="another version"):
        store.answer_under(key, task)


@pytest.mark.slow
def test_an_experiment_writes_rows_that_can_be_run_again(ltga, tiny, table, tmp_path):
    assert "Tiny: 36 runs" in ltga("experiment tiny.toml --workers 1").stdout
    assert {path.name for path in (tmp_path / "experiments/tiny-quick").iterdir()} == {
        *("runs.csv", "summary.csv", "fits.csv", "comparisons.csv", "learned-trap.json"),
        *("scaling.png", "success.png", "tree.png"),
    }
    rows = [row for row in table("experiments/tiny-quick/runs.csv") if row["method"] == "pairwise"]
    assert {row["success"] for row in rows} == {"True"}
    row = rows[-1]
    problem = load_problem("trap", k=4, n=row["size"], instance=row["instance"])
    given = {name: row[name] for name in ("seed", "population")}
    again = solve(problem, algorithm="ltga", target=row["optimum"], **given)
    assert again.local_search_steps == int(row["local_search_steps"])
    assert again.recombinations + int(row["population"]) == int(row["evaluations"])


@pytest.mark.slow
def test_third_party_plugins_are_measured_afresh_once_edited(ltga, table, tmp_path):
    (info := tmp_path / "theirs-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: theirs\nVersion: 1\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    (package := tmp_path / "theirs").mkdir()
    (package / "__init__.py").write_text("from theirs.inner import near, ones")
    (package / "inner.py").write_text(PLUGIN)
    (tmp_path / "theirs.toml").write_text(THEIRS)
    ltga.environment["PYTHONPATH"] = str(tmp_path)
    ltga("experiment theirs.toml --workers 1")
    assert [row["success"] for row in table("experiments/theirs-quick/runs.csv")] == ["True"] * 2
    assert "2 runs" in ltga("experiment theirs.toml --report-only").stdout
    (package / "inner.py").write_text(PLUGIN.replace("1.0", "2.25"))
    assert "0 runs" in ltga("experiment theirs.toml --report-only").stdout


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_experiment_goes_on_to_the_same_rows(ltga, tiny, table, tmp_path, stop):
    command, folder = "experiment tiny.toml --scale full --workers", tmp_path / "experiments"
    process = ltga.start(command, 2, start_new_session=True)
    wait_until(lambda: len(answers(folder)) > 12)
    workers = psutil.Process(process.pid).children()
    (os.killpg if stop == signal.SIGINT else os.kill)(process.pid, stop)
    assert "Traceback" not in process.communicate()[1]  # which waits for the workers too
    assert workers
    assert process.returncode == (-stop if stop == signal.SIGKILL else 130)
    kept = answers(folder)
    ltga(command, 2)
    assert kept < answers(folder)  # with the same CPU times, so none was run again
    ltga(command, 1, "--out", "whole")
    assert table("experiments/tiny-full/runs.csv") == table("whole/tiny-full/runs.csv")


@pytest.mark.slow
def test_dask_gives_the_same_rows_though_a_worker_is_killed(ltga, tiny, table, tmp_path):
    from distributed import Client, LocalCluster

    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        pids = client.run(os.getpid)
        process = ltga.start("experiment tiny.toml --scale full --dask", cluster.scheduler_address)
        wait_until(lambda: len(answers(tmp_path / "experiments")) > 35)
        busy = wait_until(lambda: [name for name, tasks in client.processing().items() if tasks])
        os.kill(pids[busy[0]], signal.SIGKILL)
        stderr = process.communicate()[1]
        assert process.returncode == 0, stderr
    ltga("experiment tiny.toml --scale full --workers 1 --out here")
    rows = table("experiments/tiny-full/runs.csv")
    assert len(rows) == 4 * 6 * 3 * 3
    assert rows == table("here/tiny-full/runs.csv")


@pytest.mark.slow
def test_a_lost_scheduler_is_one_line(ltga, tiny):
    from distributed import LocalCluster

    with LocalCluster(n_workers=0, dashboard_address=None, host="127.0.0.1") as cluster:
        process = ltga.start("experiment tiny.toml --dask", cluster.scheduler_address)
        wait_until(lambda: cluster.scheduler.tasks)
    lost = "error: the Dask scheduler was lost; the same command goes on from here\n"
    assert (process.communicate()[1], process.returncode) == (lost, 1)
