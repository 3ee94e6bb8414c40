"""The benchmarks that need no peer still run, and still print their tables."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "benchmarks"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "last_row"),
    [
        ("checkpoints.py --evaluations 500", "resuming with other lanes"),
        ("fronts.py traps --bits 20 --seeds 1", "traps-20"),
        ("hard.py set-up --row 100 --seconds 0.1", "100"),
        ("imperfect.py counts --row trap-20 --flaw noise --seeds 1", "trap-20"),
        ("imperfect.py cost --size 20 --evaluations 100", "LABS"),
        ("tactics.py black-box --row trap-100 --seeds 1", "trap-100"),
        ("ordered.py --task sphere --seeds 1 --no-peer", "sphere"),
        ("page.py --runs 60 --trials 5000", "the whole download"),
        ("reading.py --terms 1000 --format CNF", "CNF"),
        ("remote.py --seconds 0.1 --repeats 1", "whole run, parallelism 512"),
        ("samplers.py --objective flags --trials 5 --seeds 1", "flags"),
        ("scale.py sizes --size 200 --seeds 1", "200"),
        ("service.py small --scale 0.02", "served, with updates"),
    ],
)
def test_a_benchmark_runs_at_a_tiny_scale(command, last_row):
    run = subprocess.run(
        [sys.executable, *command.split()], cwd=FOLDER, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert re.fullmatch(rf"\| {last_row}( \| [\d.,]+)+ \|", run.stdout.splitlines()[-1])
