"""The instances of the comparison, read without ltga so that peers do not depend on it."""

import csv
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

# Real-valued optima are listed to five decimals.
TOLERANCE = 1e-6

_TRAPS = {"trap5-200": (200, 5), "trap5-1000": (1000, 5), "trap7-420": (420, 7)}
_FILES = {
    "nk-160": "nk/s1_160_",
    "nk-640": "nk/s1_640_",
    "spin-324": "spin-glass/pm324_",
    "spin-784": "spin-glass/pm784_",
    "torus-784": "maxcut/torus784_",
    "sat-100": "maxsat/uf100-",
    "bqp1000": "qubo/bqp1000_",
    **{name: f"maxcut/{name}." for name in ("G11", "G14", "G22", "G32", "G43", "G57", "G67")},
}


@dataclass(frozen=True)
class Instance:
    plugin: str
    size: int
    target: float
    maximize: bool = True
    path: Path | None = None
    trap_size: int = 0

    def reached_by(self, fitness: float) -> bool:
        shortfall = self.target - fitness if self.maximize else fitness - self.target
        return shortfall <= TOLERANCE

    @cached_property
    def terms(self) -> list[dict]:
        """Of a `tables` file."""
        return json.loads(self.path.read_text())["terms"]

    @cached_property
    def edges(self) -> np.ndarray:
        """Rows of two vertices, from 0, and a weight: of a graph, a spin glass or a QUBO."""
        if self.plugin == "qubo":
            return np.loadtxt(self.path, comments=("c", "p")).astype(np.int64)
        return np.loadtxt(self.path, dtype=np.int64, skiprows=1) - [1, 1, 0]

    def as_max_cut(self) -> tuple[np.ndarray, int]:
        """The edges and target of a graph or a spin glass."""
        if self.plugin == "maxcut":
            return self.edges, round(self.target)
        edges = self.edges * [1, 1, -1]
        return edges, round((edges[:, 2].sum() - self.target) / 2)


def instances_of(row: str, folder: Path) -> list[Instance]:
    if row in _TRAPS:
        size, trap_size = _TRAPS[row]
        return [Instance("trap", size, size, trap_size=trap_size)]
    with (folder / "index.csv").open() as index:
        return [
            Instance(
                entry["problem"],
                int(entry["variables"]),
                float(entry["optimum"]),
                entry["sense"] == "maximize",
                folder / entry["file"],
            )
            for entry in csv.DictReader(index)
            if entry["file"].startswith(_FILES[row])
        ]
