"""Least squares by backfitting: each table in turn takes up the mean residual in its cells.

On uniform samples the tables are nearly orthogonal, so a few sweeps do, with no matrix at all.
"""

from ltga.engine.kernels.arrays import Doubles, Longs
from ltga.engine.kernels.compile import kernel
from ltga.engine.model.regression.design import Design, Groups, locate


@kernel
def subtract(
    design: Design, groups: Groups, bases: Longs, entries: Doubles, residual: Doubles
) -> None:
    for group in range(len(groups.orders)):
        locate(design, groups.members[group, : groups.orders[group]])
        table = entries[bases[group] :]
        for sample in range(len(residual)):
            residual[sample] -= table[design.cells[sample]]


@kernel
def sweep(
    design: Design, groups: Groups, bases: Longs, entries: Doubles, residual: Doubles, sums: Doubles
) -> None:
    cells = design.cells
    for group in range(len(groups.orders)):
        count = locate(design, groups.members[group, : groups.orders[group]])
        sums[:count] = 0
        for sample in range(len(cells)):
            sums[cells[sample], 0] += residual[sample]
            sums[cells[sample], 1] += 1
        for cell in range(count):
            sums[cell, 0] /= sums[cell, 1] + 1  # A cell may be empty.
            entries[bases[group] + cell] += sums[cell, 0]
        for sample in range(len(cells)):
            residual[sample] -= sums[cells[sample], 0]
