"""A fitted sum of tables, and the least squares that fit one."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import combinations, pairwise

import numpy as np

from ltga.engine.kernels.arrays import Doubles
from ltga.engine.model.regression.backfit import subtract, sweep
from ltga.engine.model.regression.design import LARGEST_TABLE, Design, Group, packed
from ltga.engine.model.regression.link import remove

MOST_SWEEPS = 50
CONVERGED = 0.98  # of the squared residual, left by a sweep
FLOOR = 1e-8  # of the variance; the screen's single precision sees nothing finer
SWEEP_WORK = 48  # for a sample in a table, as against one column of a sample in the screen

Tables = dict[Group, Doubles]


@dataclass
class Fit:
    tables: Tables = field(default_factory=dict)
    unexplained: float = 1.0  # the share of the variance, allowing for the parameters
    precision: float = 1.0  # the inverse of a contrast's squared standard error
    parameters: int = 0


@lru_cache(maxsize=2**12)
def subsets(group: Group) -> list[Group]:
    return [part for order in range(len(group)) for part in combinations(group, order + 1)]


class LeastSquares:
    """`target` has variance 1, and may be bent by the `curves`. `spend` hears of all work done."""

    def __init__(
        self, design: Design, target: Doubles, curves: list[Doubles], spend: Callable[[int], None]
    ) -> None:
        self.design, self.spend, self.sizes = design, spend, design.sizes.tolist()
        self.tables: Tables = {}
        self.parameters = 0
        self.residual = target.copy()
        self._target, self._curves = target, curves
        self._sums = np.empty((LARGEST_TABLE, 2))

    @property
    def squares(self) -> float:
        return float((self.residual * self.residual).sum()) + FLOOR * len(self.residual)

    def result(self) -> Fit:
        freedom = max(len(self.residual) - self.parameters, 1)
        return Fit(self.tables, self.squares / freedom, freedom**2 / self.squares, self.parameters)

    def cells(self, group: Group) -> int:
        return math.prod(map(self.sizes.__getitem__, group))

    def fit(self, groups: Iterable[Group]) -> None:
        """Tables for those groups that lie in no other, and for each variable that is left."""
        singles = ((variable,) for variable in range(len(self.sizes)))
        earlier, self.tables = self.tables, {}
        components: set[Group] = set()
        for group in sorted({*groups, *singles}, key=lambda group: (-len(group), group)):
            if group not in components:
                components.update(subsets(group))
                self.tables[group] = (
                    earlier[group] if group in earlier else np.zeros(self.cells(group))
                )
        contrasts_of = [size - 1 for size in self.sizes].__getitem__
        self.parameters = 1 + sum(math.prod(map(contrasts_of, part)) for part in components)
        self._converge()

    def add(self, group: Group) -> None:
        """Fits one more table to the residual, and leaves the others as they are."""
        table = self.tables[group] = np.zeros(self.cells(group))
        sweep(self.design, packed([group]), np.zeros(1, np.int64), table, self.residual, self._sums)

    def _converge(self) -> None:
        entries = np.concatenate(list(self.tables.values()))
        bases = np.cumsum([0, *map(len, self.tables.values())])
        spans = zip(self.tables, pairwise(bases.tolist()), strict=True)
        self.tables = {group: entries[start:end] for group, (start, end) in spans}
        self.residual[:] = self._target
        arguments = self.design, packed(list(self.tables)), bases, entries, self.residual
        subtract(*arguments)
        squares = math.inf
        for _ in range(MOST_SWEEPS):
            remove(self._curves, self.residual)
            sweep(*arguments, self._sums)
            self.spend(SWEEP_WORK * len(self.tables) * len(self.residual))
            if self.squares > CONVERGED * squares:
                break
            squares = self.squares
