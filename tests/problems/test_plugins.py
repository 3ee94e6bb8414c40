"""Other people's plugins: installed and used, or broken and reported."""

import itertools
import json
import os
import shutil
import subprocess
import sys
from importlib.metadata import EntryPoint
from pathlib import Path

import pytest
from tests.support.server import ServerProcess

from ltga.core.errors import SpecError
from ltga.engine import Problem, Term, additive_problem, join_terms
from ltga.engine.loading import listing

EXAMPLE = Path(__file__).resolve().parents[2] / "examples" / "plugin"

FAULTY = """
from ltga.engine import MetricPlugin, Problem, ProblemPlugin
crashes = ProblemPlugin("", lambda: 1 / 0)
forgets = ProblemPlugin("", lambda: None)
untyped = ProblemPlugin("", lambda n: None, ("n",))
listed = ProblemPlugin("", lambda: Problem(3, terms=[([0], [0, 1])]))
raises = MetricPlugin("", lambda structure: structure.oops)
bare = MetricPlugin("", lambda structure: lambda sample, first, second: first)
"""
ENTRY_POINTS = """
[ltga.problems]
missing = no_such_module:plugin
exits = exits:plugin
segfaults = segfaults:plugin
quits = quits:plugin
wrong-kind = ltga.plugins.metrics.pairwise:plugin
untyped = faulty:untyped
crashes = faulty:crashes
forgets = faulty:forgets
listed = faulty:listed
trap = faulty:crashes
[ltga.metrics]
raises = faulty:raises
bare = faulty:bare
unparsable = unparsable:plugin
"""
UNLOADABLE = {
    "missing": "No module named 'no_such_module'",
    "exits": "SystemExit: no licence",
    "segfaults": "importing segfaults:plugin crashed Python: Segmentation fault",
    "quits": "ended the process, with the exit status 0",
    "wrong-kind": "is not a ProblemPlugin",
    "untyped": "not a tuple of Parameter",
    "unparsable": "SyntaxError",
    "trap": "its name is taken by a plugin of ltga",
}


def ltga(site, command):
    environment = {k: v for k, v in os.environ.items() if k != "LTGA_SERVER"}
    return subprocess.run(
        [sys.executable, "-m", "ltga.cli", *command.split()],
        env=environment | {"PYTHONPATH": str(site)},
        capture_output=True,
        text=True,
    )


@pytest.mark.slow
def test_the_example_package_installs_and_works(tmp_path, start_server):
    site, source = tmp_path / "site", shutil.copytree(EXAMPLE, tmp_path / "source")
    install = [sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--target", site, source]
    subprocess.run(install, check=True)
    listed = ltga(site, "plugins").stdout
    assert all(word in listed for word in ("queens", "agreement", "The side of the board."))

    command = "solve queens -p n=10 --algorithm ltga --metric agreement --target 0 --seed 1 --json"
    rows = json.loads(ltga(site, command).stdout)["best_solution"]
    assert sorted(rows) == list(range(10))
    assert all(abs(rows[i] - rows[j]) != j - i for i, j in itertools.combinations(range(10), 2))

    client = start_server(env={"PYTHONPATH": str(site)}).client()
    served = client.solve("queens", n=10, algorithm="ltga", metric="agreement", target=0, seed=1)
    assert served.best_solution == rows


@pytest.fixture(scope="module")
def broken_site(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    (info := site / "broken-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: broken\nVersion: 1\n")
    (info / "entry_points.txt").write_text(ENTRY_POINTS)
    (site / "faulty.py").write_text(FAULTY)
    (site / "exits.py").write_text("raise SystemExit('no licence')")
    (site / "segfaults.py").write_text("import faulthandler; faulthandler._sigsegv()")
    (site / "quits.py").write_text("import os; print('{'); os._exit(0)")
    (site / "unparsable.py").write_text("def (")
    return site


@pytest.fixture(scope="module")
def broken_client(broken_site):
    with ServerProcess(broken_site / "server", env={"PYTHONPATH": str(broken_site)}) as server:
        yield server.client()


def test_unloadable_plugins_are_listed_with_the_reason(broken_client):
    failed = [plugin for plugin in broken_client.plugins() if plugin.error]
    assert {plugin.name for plugin in failed} == UNLOADABLE.keys()
    assert all(p.distribution == "broken" and UNLOADABLE[p.name] in p.error for p in failed)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("missing", {}, "the problem missing cannot be loaded: ModuleNotFoundError"),
        ("crashes", {}, r"crashes: the plugin failed: ZeroDivisionError.*\(faulty.py, line 3\)"),
        ("listed", {}, "terms must be a Terms; to give a list of Term, use additive_problem"),
        ("trap", {"metric": "raises"}, r"metric raises failed: AttributeError.*faulty.py, line 7"),
        ("trap", {"metric": "bare"}, "the metric bare built function, not a PairMetric"),
        ("forgets", {}, "forgets: the plugin built NoneType, not a Problem"),
        ("trap", {"metric": "unparsable"}, "the metric unparsable cannot be loaded: SyntaxError"),
    ],
)
def test_a_broken_plugin_fails_only_its_own_runs(broken_client, name, settings, message):
    with pytest.raises(SpecError, match=message):
        broken_client.solve(name, **settings)
    assert broken_client.solve("trap", n=10, target=10).best_fitness == 10


@pytest.mark.slow
def test_the_command_line_reports_a_broken_plugin(broken_site):
    listed = ltga(broken_site, "plugins")
    assert listed.returncode == 0
    assert "maxcut" in listed.stdout
    assert "no_such_module" in listed.stdout and "the exit status 0" in listed.stdout


def test_a_plugin_that_hangs_on_import_is_named(tmp_path, monkeypatch):
    (tmp_path / "spins.py").write_text("import itertools; sum(itertools.repeat(0))")
    found = {"spins": [EntryPoint("spins", "spins:plugin", "")]}
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(listing, "installed", lambda kind: found if kind == "metric" else {})
    monkeypatch.setattr(listing, "IMPORT_SECONDS", 0.1)
    assert [info.error for info in listing.list_plugins()] == [
        "importing spins:plugin took over 0.1 s"
    ]


def test_joined_terms_keep_their_constraints(landscape):
    terms = [
        Term([0], [1, 2]),
        Term([0, 1], violations=[4, 0, 5], weights=[-1, 1]),
        Term([1], [0, 7]),
    ]
    joined = join_terms([additive_problem(2, [term]).terms for term in terms])
    assert landscape(Problem(2, terms=joined)) == landscape(additive_problem(2, terms))
