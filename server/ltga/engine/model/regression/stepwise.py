"""Chooses the tables of a fit, by turns adding those that the residual asks for and pruning."""

import math
from collections.abc import Callable

import numpy as np

from ltga.engine.kernels.arrays import Doubles
from ltga.engine.model.regression.design import LARGEST_TABLE, Design, Group, packed
from ltga.engine.model.regression.link import straightened
from ltga.engine.model.regression.screen import best_table, idle_link, screen_for
from ltga.engine.model.regression.signal import has_signal
from ltga.engine.model.regression.tables import Fit, LeastSquares

MOST_ROUNDS, MOST_PRUNINGS = 8, 3
WORTH_A_ROUND = 0.9  # of the unexplained variance, left by the round before
GOOD_FIT = 0.1  # unexplained; from here on, the fit's own errors decide where its optimum lies
MOST_PARAMETERS = 0.7  # for each sample
FEWEST_SAMPLES = 2  # for each contrast
SAMPLES_PER_CELL = 8
GUESSES, LARGEST_GUESS = 3, 5  # steps that gain nothing at once, and the order that they may reach
CELL_WORK, CALL_WORK = 100, 200_000  # as against one column of a sample


def fit_stepwise(
    design: Design,
    answers: Doubles,
    earlier: Fit,
    allows: Callable[[Group], bool],
    spend: Callable[[int], None],
    strictness: float | None = None,
) -> Fit:
    """Goes on from an earlier fit to fewer samples. It has no tables unless something shows.

    In a good fit, a link needs `strictness` times the usual energy.
    """
    if len(answers) < FEWEST_SAMPLES * len(design.owners) or not np.ptp(answers):
        return Fit()
    scores, curves = straightened(answers)
    if not has_signal(design, scores):
        return Fit()
    model = LeastSquares(design, scores, curves, spend)
    model.tables = earlier.tables
    model.fit(earlier.tables)
    selection = _Selection(model, allows)
    selection.prune(1)
    seeds: list[Group] = [(variable,) for variable in range(len(design.sizes))]
    for _ in range(MOST_ROUNDS):
        unexplained = model.result().unexplained
        if model.parameters > MOST_PARAMETERS * len(answers) or not selection.extend(seeds):
            break
        seeds = []  # They cost most, and what they find soon grows from the tables too.
        selection.prune(MOST_PRUNINGS)
        if model.result().unexplained > WORTH_A_ROUND * unexplained:
            break
    if strictness and model.result().unexplained < GOOD_FIT:
        selection.prune(MOST_PRUNINGS, strictness)
    return model.result()


class _Selection:
    def __init__(self, model: LeastSquares, allows: Callable[[Group], bool]) -> None:
        self._model, self._design, self._allows = model, model.design, allows
        self._screen = screen_for(model.design)
        self._largest = min(len(model.residual) // SAMPLES_PER_CELL, LARGEST_TABLE)

    def extend(self, others: list[Group]) -> bool:
        """Grows a table from each that there is, and from these. Whether any was added."""
        model, count = self._model, len(self._model.tables)
        seeds = dict.fromkeys([*model.tables, *others])
        self._groups = packed([*model.tables, *[()] * len(seeds)])
        self._note_residual()
        for seed in seeds:
            if (group := self._grow(seed)) and self._allows(group):
                self._groups.members[len(model.tables), : len(group)] = group
                self._groups.orders[len(model.tables)] = len(group)
                model.add(group)
                self._note_residual()
        if has_grown := len(model.tables) > count:
            model.fit(model.tables)
        return has_grown

    def prune(self, times: int, strictness: float = 1.0) -> None:
        for _ in range(times):
            if not self._split_idle(strictness):
                break

    def _split_idle(self, strictness: float) -> bool:
        """Splits each table that has an idle link in two. Whether any had one."""
        model, kept = self._model, list[Group]()
        groups = packed(list(model.tables))
        scale = math.sqrt(model.result().precision / strictness)
        for number, (group, table) in enumerate(model.tables.items()):
            column = (table * (scale / len(table))).astype(np.float32).reshape(-1, 1)
            link = idle_link(self._design, self._screen, groups, number, column)
            kept += [group[:cut] + group[cut + 1 :] for cut in link] if any(link) else [group]
        model.spend(CALL_WORK * len(kept))
        if has_split := len(kept) > len(model.tables):
            model.fit(kept)
        return has_split

    def _note_residual(self) -> None:
        self._scores = (self._model.residual / math.sqrt(self._model.squares)).astype(np.float32)
        self._screened: dict[Group, tuple[float, int, int, int]] = {}

    def _grow(self, group: Group) -> Group | None:
        """A wide term shows only faintly in its pairs, so growth may go on through a loss."""
        best, found, guesses = -math.inf, None, GUESSES if len(group) == 1 else 0
        while True:
            odds, subset, variable, for_whole = self._best_from(group)
            if odds > best:
                kept = (member for place, member in enumerate(group) if subset >> place & 1)
                best, found = odds, (group := tuple(sorted([*kept, variable])))
            elif guesses and for_whole >= 0 and len(group) < LARGEST_GUESS:
                guesses, group = guesses - 1, tuple(sorted([*group, for_whole]))
            else:
                return found if best > 0 else None

    def _best_from(self, group: Group) -> tuple[float, int, int, int]:
        if group not in self._screened:
            members = np.array(group, np.uint32)
            self._screened[group] = best_table(
                self._design, self._screen, self._groups, members, self._scores, self._largest
            )
            samples, columns = self._design.contrasts.shape
            self._model.spend(
                CALL_WORK + columns * (samples + CELL_WORK * self._model.cells(group))
            )
        return self._screened[group]
