"""The examples run as written."""

import json
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from ltga.core.variables_file import as_variables

ROOT = Path(__file__).resolve().parents[2]

pytestmark = pytest.mark.slow


def shell(command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {k: v for k, v in os.environ.items() if k != "LTGA_SERVER"} | {"PATH": path}
    return subprocess.check_output(command, shell=True, cwd=ROOT, env=environment, text=True)


def test_feature_selection():
    printed = shell("python examples/feature_selection.py")
    count, accuracy = re.search(r"selected: (\d+) features, .* ([\d.]+)", printed).groups()
    assert "after 400 evaluations" in printed
    assert int(count) <= 12
    assert float(accuracy) > 0.9


def test_pipeline_tuning():
    printed = shell("python examples/pipeline_tuning.py")
    tuned, default = map(float, re.findall(r"held-out R2 ([-\d.]+)", printed))
    assert "after 100 evaluations in" in printed
    assert tuned > 0.35 > default


@pytest.mark.slow
def test_accuracy_and_size():
    printed = shell("python examples/accuracy_and_size.py")
    accuracy, nodes = np.array(re.findall(r"([\d.]+) with +(\d+) nodes", printed), float).T
    assert (np.diff(nodes) < 0).all()
    assert accuracy[0] > 0.94
    assert nodes[accuracy > 0.85].min() < nodes[0] / 4


@pytest.mark.parametrize("served", [False, True])
def test_configuration(request, served):
    program = runpy.run_path(str(ROOT / "examples/configuration/score.py"))
    command = program["__doc__"].partition("\n\n")[2]
    where = f"--server {request.getfixturevalue('server').address}" if served else ""
    result = json.loads(shell(command.replace(" -- ", f" --json {where} -- ")))

    best = result["best_values"]
    assert (len(best), result["evaluations"], result["feasible"]) == (40, 2000, True)
    assert program["broken_rules"](best) == 0
    assert program["throughput"](best) == result["best_fitness"]
    variables = as_variables(ROOT / "examples/configuration/options.toml")
    guesses = np.random.default_rng(0).integers(variables.sizes, size=(2000, 40)).tolist()
    assert result["best_fitness"] > max(
        map(program["throughput"], map(variables.values_of, guesses))
    )
