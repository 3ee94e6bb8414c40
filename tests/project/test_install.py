"""ltga as a user installs it: into an empty environment, away from the checkout."""

import json
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

pytestmark = pytest.mark.slow


def run(folder, *command):
    return subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def files_in(folder):
    return {path.relative_to(folder) for path in folder.rglob("*")}


def wheel_with_oldest_dependencies(folder):
    run(folder, sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    return [*folder.glob("*.whl"), *(each.replace(">=", "==") for each in declared)]


def git_url_with_newest_dependencies(folder):
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    return [f"git+{ROOT.as_uri()}"]


@pytest.mark.parametrize(
    "requirements", [wheel_with_oldest_dependencies, git_url_with_newest_dependencies]
)
def test_an_installed_copy_solves_a_file_and_runs_the_demo(requirements, tmp_path):
    wanted = requirements(tmp_path)
    run(tmp_path, sys.executable, "-m", "venv", "env")
    python, ltga = tmp_path / "env/bin/python", tmp_path / "env/bin/ltga"
    run(tmp_path, python, "-m", "pip", "install", "--quiet", *wanted)

    assert list(tmp_path.glob("env/lib/*/site-packages/ltga/v1/optimizer.proto"))
    [page] = tmp_path.glob("env/lib/*/site-packages/ltga/server/web/static")
    assert files_in(page) == files_in(ROOT / "server/ltga/server/web/static")

    # A ring of odd length: every edge but one can be cut.
    edges = "".join(f"{vertex} {vertex % 101 + 1} 1\n" for vertex in range(1, 102))
    (tmp_path / "ring.txt").write_text(f"101 101\n{edges}")
    answer = run(tmp_path, ltga, "solve", "maxcut", "ring.txt", "--target", "100", "--json")
    assert json.loads(answer)["best_fitness"] == 100

    demo = run(tmp_path, python, ROOT / "examples/demo.py")
    assert re.search(r"best fitness .* stopped: target", demo)
