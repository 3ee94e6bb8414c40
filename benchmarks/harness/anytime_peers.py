"""Optimizers that run for a set time, and say when they reached each value. All minimise."""

import json
import subprocess
from pathlib import Path

import numpy as np

Curve = list[tuple[float, float]]  # seconds, and the feasible value that was reached then

_TICK = 0.01  # of NuWLS's clock, which also runs while it reads
_RELEASED = """
import json, sys
from ltga.engine import load_problem, solve
problem = load_problem("tables", sys.argv[1])
history = solve(problem, seed=int(sys.argv[2]), max_seconds=float(sys.argv[3])).history
feasible = [u for u in history if u.best_fitness is not None and not u.best_violation]
print(json.dumps([(u.seconds, u.best_fitness) for u in feasible]))
"""


def nuwls(program: Path, wcnf: Path, seed: int, seconds: float) -> Curve:
    try:
        output = _run([program, wcnf, seed], timeout=seconds)
    except subprocess.TimeoutExpired as late:  # It has no limit of its own.
        output = late.stdout or b""
    lines = (line.split() for line in output.decode().splitlines())
    found = (words for words in lines if len(words) == 3 and words[0] == "o")
    return [(max(float(at), _TICK), float(value)) for _, value, at in found]


def mst2(program: Path, qubo: Path, seed: int, seconds: float) -> Curve:
    output = _run([program, "-fQ", qubo, "-h", "PALUBECKIS2004bMST2", "-r", seconds, "-s", seed])
    history = output.decode().partition("[")[2].partition("]")[0]
    points = (point.split(":") for point in history.split(";"))
    return [(float(at), -float(value)) for value, at in points if float(at) <= seconds]


def released(python: Path, tables: Path, seed: int, seconds: float) -> Curve:
    """An earlier ltga, installed for that interpreter."""
    return json.loads(_run([python, "-c", _RELEASED, tables, seed, seconds]))


def write_for_mqlib(upper: np.ndarray, path: Path) -> Path:
    """MQLib maximises, and counts an entry off the diagonal twice."""
    with path.open("w") as file:
        print(len(upper), np.count_nonzero(upper), file=file)
        for i, row in enumerate(upper):
            columns = np.flatnonzero(row)
            weights = row[columns] * np.where(columns == i, -1.0, -0.5)
            entries = zip((columns + 1).tolist(), weights.tolist(), strict=True)
            file.writelines(f"{i + 1} {j} {weight}\n" for j, weight in entries)
    return path


def _run(command: list, timeout: float | None = None) -> bytes:
    return subprocess.check_output(list(map(str, command)), timeout=timeout)
