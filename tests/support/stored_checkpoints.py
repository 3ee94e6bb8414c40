"""The runs in tests/engine/stored_checkpoints/N.zip, which were written in checkpoint format N.

Every later version must open them, so never replace one. When the format rises, add the new one
with `python -m tests.support.stored_checkpoints N`. This uses only the first release's interface.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
from tests.support.server import ServerProcess

from ltga.engine import load_problem, solve

ARCHIVES = Path(__file__).parents[1] / "engine" / "stored_checkpoints"
VARIABLES = {"codec": ["gzip", "zstd", "lz4"], "level": range(1, 10)}
VARIABLES |= {f"flag{number}": bool for number in range(30)}


def cost(options):
    flags = np.array([options[f"flag{number}"] for number in range(30)], float)
    pairs = flags[:-1] * flags[1:] @ np.sin(np.arange(29)) + flags @ np.cos(np.arange(30))
    return pairs + len(options["codec"]) / options["level"], options["level"] - 7


def embedded_runs():
    """The keywords of `solve`, by the checkpoint's name."""
    start = dict.fromkeys(VARIABLES, False) | {"codec": "lz4", "level": 1}
    function = {"problem": cost, "variables": VARIABLES, "maximize": False}
    return {
        "function": function | {"warm_start": [start], "interactions": [["flag1", "flag2"]]},
        "noisy": function | {"noisy": True, "parallelism": 3},
        "terms": {"problem": load_problem("spin-glass", n=400)},
        "black-box": {"problem": load_problem("nk", n=60, k=4), "black_box": True},
    }


def summary(result):
    curve = [[update.evaluations, update.best_fitness] for update in result.history]
    return [result.best_fitness, result.best_solution, result.evaluations, result.seed, curve]


def write_archive(folder, version):
    expected = {
        name: summary(solve(**keywords, max_evaluations=200, checkpoint=folder / name))
        for name, keywords in embedded_runs().items()
    }
    with ServerProcess(folder / "server", cores=1) as server:
        client = server.client()
        run_id = client.submit(cost, variables=VARIABLES, maximize=False, max_evaluations=200)
        with client.evaluating(run_id, cost, variables=VARIABLES):
            expected["served"] = [run_id, *summary(client.result(run_id))]
        server.stop()
    (folder / "server" / "server.log").unlink()
    (folder / "expected.json").write_text(json.dumps(expected))
    shutil.make_archive(ARCHIVES / version, "zip", folder)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_archive(Path(scratch), sys.argv[1])
