"""The examples in other languages, as they stand, against a real server."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from tests.remote import functions
from tests.remote.evaluators import BITS, SPEC, essentials, solve_remotely

from ltga.engine import solve

ROOT = Path(__file__).parents[2]


def needs(*tools):
    missing = [tool for tool in tools if not shutil.which(tool)]
    return pytest.mark.skipif(bool(missing), reason=f"needs {' and '.join(missing)}")


def expected():
    return essentials(solve(functions.trap, variables=BITS, **SPEC))


@pytest.mark.slow
@needs("node", "npm")
def test_node_client_and_evaluator(server, client, stack, tmp_path):
    shutil.copytree(ROOT / "protos", tmp_path / "protos")
    folder = shutil.copytree(ROOT / "examples/node", tmp_path / "examples/node")
    subprocess.run(["npm", "install", "--no-audit", "--no-fund"], cwd=folder, check=True)
    evaluator = subprocess.Popen(["node", "evaluator.js", server.address], cwd=folder)
    stack.enter_context(evaluator)
    stack.callback(evaluator.kill)
    output = subprocess.check_output(["node", "client.js", server.address], cwd=folder, text=True)
    assert output == f"best fitness 40: {'1' * 40}\n"
    assert essentials(solve_remotely(client, "node")) == expected()


@needs("cc")
@pytest.mark.slow
def test_c_evaluator(client, pool, evaluate, tmp_path):
    compiled = tmp_path / "trap"
    subprocess.run(
        ["cc", "-Wall", "-Werror", "-o", compiled, ROOT / "examples/c/trap.c"], check=True
    )
    evaluate("--workers", 2, "--", compiled)
    assert essentials(solve_remotely(client, pool)) == expected()


@pytest.mark.slow
@needs("gcc", "size")
def test_gcc_flags_through_a_shell_script():
    folder = ROOT / "examples/gcc"
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    output = subprocess.check_output([folder / "tune.sh", "--json"], env=os.environ | path)
    result = json.loads(output)
    assert (result["evaluations"], result["failed_evaluations"]) == (80, 0)
    assert result["best_fitness"] < int(subprocess.check_output([folder / "size.sh", "-Os"]))


@needs("grpcurl")
def test_grpcurl_call(server):
    script = ROOT / "examples/grpcurl/optimize.sh"
    output = subprocess.check_output(["sh", script, server.address], text=True)
    last = json.loads(output[output.rindex("\n{\n") :])
    assert last["result"]["best_solution"] == [1] * 40


@pytest.mark.slow
@needs("grpcurl")
def test_grpcurl_asks_and_tells(server):
    output = subprocess.check_output([ROOT / "examples/grpcurl/study.sh", server.address])
    result = json.loads(output)["result"]
    variables = {"heat": {"min": 20, "max": 90}}
    expected = solve(
        lambda x: (x["heat"] - 63) ** 2,
        variables=variables,
        seed=1,
        minimize=True,
        max_evaluations=10,
    )
    assert result["evaluations"] == "10"
    assert result["best_values"][0]["value"] == {"integer": str(expected.best_values["heat"])}
