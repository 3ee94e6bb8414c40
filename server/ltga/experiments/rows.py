"""An experiment's data: a row for each run."""

from dataclasses import dataclass

from msgspec.structs import asdict

from ltga.experiments.design import Design
from ltga.experiments.findings import Findings, cells_of


@dataclass(frozen=True)
class Row:
    problem: str
    size: int
    instance: int
    method: str
    seed: int
    population: int | None
    success: bool
    best_fitness: float | None
    optimum: float
    evaluations: int
    local_search_steps: int
    generations: int
    cpu_seconds: float


def rows_of(design: Design, findings: Findings) -> list[Row]:
    """Of the cells that are finished, in the design's order whichever finished first."""
    rows = []
    for cell in cells_of(design):
        optimum, runs = findings.runs(cell) or (0.0, [])
        place = cell.family.label, cell.size, cell.instance, cell.method.label
        rows += [Row(*place, optimum=optimum, **asdict(run)) for run in runs]
    return rows
