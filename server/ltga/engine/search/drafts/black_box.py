"""A draft whose every trial is a whole evaluation."""

import math
from typing import NamedTuple

from ltga.engine.accounts.individual import Cohort, FitnessPair
from ltga.engine.accounts.meter import Meter, spend
from ltga.engine.kernels.arrays import Bytes, Doubles, Indices, Ints, Longs
from ltga.engine.kernels.compile import inlined_methods
from ltga.engine.kernels.intrinsics import call_fitness, call_python
from ltga.engine.kernels.poller import Poller
from ltga.engine.kernels.records import Record


class BlackBoxState(Record):
    changes: int  # since the last keep or undo
    function: int  # the address of a compiled function, or 0
    ask: int  # the id() of a callable: it fills in TRIED, or hears that `function` failed
    recall: int  # the id() of a callable that puts the answer of `function` in TRIED, or 0
    sign: float


TRIED, KEPT, BEST, GOAL = range(4)  # the rows of `fitness`


@inlined_methods
class BlackBoxDraft(NamedTuple):
    meter: Meter
    poller: Poller
    state: BlackBoxState
    sizes: Ints
    solution: Bytes
    changed: Indices
    previous: Bytes
    fitness: Doubles
    best: Bytes
    integers: Longs
    reals: Doubles

    def change(self, variable: int, value: int) -> None:
        self.changed[self.state.changes] = variable
        self.previous[self.state.changes] = self.solution[variable]
        self.state.changes += 1
        self.solution[variable] = value

    def attempt(self) -> FitnessPair:
        if self.state.function:
            self.call_compiled()
        else:
            call_python(self.state.ask)
        return self.row(TRIED)

    def kept(self) -> FitnessPair:
        return self.row(KEPT)

    def keep(self) -> None:
        self.set_row(KEPT, self.row(TRIED))
        self.state.changes = 0

    def undo(self) -> None:
        for i in range(self.state.changes - 1, -1, -1):
            self.solution[self.changed[i]] = self.previous[i]
        self.state.changes = 0

    def load(self, cohort: Cohort, member: int) -> None:
        for variable in range(len(self.solution)):
            self.solution[variable] = cohort.solutions[member, variable]
        self.set_row(KEPT, (cohort.fitness[member, 0], cohort.fitness[member, 1]))

    def store(self, cohort: Cohort, member: int) -> None:
        for variable in range(len(self.solution)):
            cohort.solutions[member, variable] = self.solution[variable]
        cohort.fitness[member, 0], cohort.fitness[member, 1] = self.kept()

    def call_compiled(self) -> None:
        spend(self.meter, self.poller, len(self.solution))
        if self.state.recall:
            call_python(self.state.recall)
            value, violation = self.row(TRIED)
        else:
            value, violation = call_fitness(
                self.state.function, self.solution, self.integers, self.reals
            )
        if not (math.isfinite(value) and math.isfinite(violation)):
            self.meter.failed_evaluations += 1
            self.set_row(TRIED, (-math.inf, -math.inf))
            if self.state.ask:
                call_python(self.state.ask)
            return
        tried = (-violation if violation > 0 else 0.0, value * self.state.sign)
        self.set_row(TRIED, tried)
        if tried > self.row(BEST):
            self.set_row(BEST, tried)
            for variable in range(len(self.solution)):
                self.best[variable] = self.solution[variable]
            if tried >= self.row(GOAL):
                self.meter.allowance = self.meter.ticks

    def row(self, which: int) -> FitnessPair:
        return self.fitness[which, 0], self.fitness[which, 1]

    def set_row(self, which: int, fitness: FitnessPair) -> None:
        self.fitness[which, 0], self.fitness[which, 1] = fitness
