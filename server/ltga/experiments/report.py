"""Writes an experiment's folder: its rows, tables, models and figures."""

import csv
from collections.abc import Iterable
from pathlib import Path

from ltga.experiments import tables
from ltga.experiments.design import Design
from ltga.experiments.findings import Findings, tree_of
from ltga.experiments.pictures.scaling import draw_scaling
from ltga.experiments.pictures.success import draw_success
from ltga.experiments.pictures.tree import draw_tree
from ltga.experiments.rows import Row, rows_of

_TABLES = ("runs.csv", "summary.csv", "fits.csv", "comparisons.csv")
_FIGURES = ("scaling.png", "success.png", "tree.png")


def write_report(design: Design, findings: Findings, folder: Path) -> list[Row]:
    rows = rows_of(design, findings)
    folder.mkdir(exist_ok=True)
    for name in _TABLES + _FIGURES:  # An earlier design's must not pass for this one's.
        (folder / name).unlink(missing_ok=True)
    _write_table(folder / "runs.csv", map(vars, rows))
    _write_table(folder / "summary.csv", tables.summary(rows))
    _write_table(folder / "fits.csv", tables.fits(design, rows))
    _write_table(folder / "comparisons.csv", tables.comparisons(design, rows))
    for family in design.problems:
        for method in design.methods:
            if model := findings.model(family, method):
                (folder / f"{method.label}-{family.label}.json").write_text(model + "\n")
    _draw_figures(design, rows, folder)
    if (example := tree_of(design)) and (last := findings.store.get(example)):
        title = f"{example.case.plugin}: the linkage tree of generation {last.generations}"
        draw_tree(folder / "tree.png", last.tree, last.names, title)
    return rows


def _write_table(path: Path, records: Iterable[tables.Record]) -> None:
    if table := list(records):
        with path.open("w", encoding="utf-8", newline="") as stream:
            writer = csv.DictWriter(stream, table[0], lineterminator="\n")
            writer.writeheader()
            writer.writerows(table)


def _draw_figures(design: Design, rows: list[Row], folder: Path) -> None:
    begun = [family for family in design.problems if any(r.problem == family.label for r in rows)]
    bisected = [method.is_bisected for method in design.methods]
    if growing := [family for family in begun if len(family.sizes) > 1 or any(bisected)]:
        draw_scaling(folder / "scaling.png", design, growing, rows)
    if begun and not all(bisected):
        draw_success(folder / "success.png", design, begun, rows)
