"""An assignment that knows what each flip would gain, and which rules it breaks."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ltga.engine.kernels.arrays import Bytes, Indices, Longs
from ltga.engine.kernels.compile import inlined, inlined_methods, kernel, subroutine
from ltga.engine.kernels.records import Record
from ltga.engine.tactics.clauses.formula import CLAUSE, LINK_KINDS, TABLES, Formula

HARD, SOFT = 0, 1
NEVER = 2**62


class Progress(Record):
    flips: int
    pressure: float  # what a unit of soft loss counts for, beside the hard rules' weights
    cost: int  # the soft rules' losses
    candidates: int
    best_broken: int  # hard rules, in the best assignment so far
    best_cost: int
    best_flips: int  # when that was reached


@dataclass
class Walk:
    """All that a walker needs to carry on."""

    progress: Progress
    solution: Bytes
    best: Bytes
    weights: Longs

    @staticmethod
    def start(formula: Formula, solution: Bytes) -> "Walk":
        progress = Progress()
        progress.best_broken = progress.best_cost = NEVER
        progress.best_flips = -len(solution)
        return Walk(progress, solution.copy(), solution.copy(), formula.weights.copy())


@inlined_methods
class Walker(NamedTuple):
    formula: Formula
    progress: Progress
    solution: Bytes
    best: Bytes
    weights: Longs
    # For a clause, how many members satisfy it and the XOR of those, which names a sole one.
    # For a table, its place in the losses.
    supports: Indices
    gains: Longs  # for each variable, hard and soft
    candidates: Indices  # Every variable with something to gain is among these.
    is_candidate: Bytes
    broken: Indices  # hard rules from 0, and soft ones from `formula.hard`
    broken_ends: Longs
    broken_places: Indices
    flipped_at: Longs
    trail: Indices  # the flips since the best, while they fit

    def worth(self, variable: int) -> float:
        gains = self.gains
        return float(gains[variable, HARD] + self.progress.pressure * gains[variable, SOFT])

    def raise_gain(self, variable: int, kind: int, amount: int) -> None:
        self.gains[variable, kind] += amount
        if not self.is_candidate[variable] and self.worth(variable) > 0:
            self.is_candidate[variable] = 1
            self.candidates[np.uint32(self.progress.candidates)] = variable
            self.progress.candidates += 1

    def kind_of(self, rule: int) -> int:
        return np.uint32(rule >= self.formula.hard)  # type: ignore[return-value]

    def note_broken(self, rule: int) -> None:
        end = np.uint32(self.broken_ends[self.kind_of(rule)])
        self.broken[end], self.broken_places[rule] = rule, end
        self.broken_ends[self.kind_of(rule)] += 1

    def note_mended(self, rule: int) -> None:
        self.broken_ends[self.kind_of(rule)] -= 1
        last = self.broken[np.uint32(self.broken_ends[self.kind_of(rule)])]
        self.broken[self.broken_places[rule]] = last
        self.broken_places[last] = self.broken_places[rule]

    def table_gain(self, rule: int, place: int) -> int:
        formula, pick = self.formula, self.supports[rule, 0]
        move = formula.strides[place] * (1 - 2 * np.int64(self.solution[formula.members[place]]))
        return int(formula.losses[pick] - formula.losses[np.uint32(pick + move)])

    def count_clause(self, rule: int, weight: int) -> None:
        """Adds so much of a broken clause to the gains and the cost."""
        formula, kind = self.formula, self.kind_of(rule)
        self.progress.cost += weight * kind
        for place in range(formula.starts[rule], formula.starts[np.uint32(rule + 1)]):
            if weight > 0:
                self.raise_gain(formula.members[place], kind, weight)
            else:
                self.gains[formula.members[place], kind] += weight

    def note_if_best(self) -> None:
        progress, broken = self.progress, self.broken_ends[HARD]
        if (broken, progress.cost) < (progress.best_broken, progress.best_cost):
            _save_best(self)


@subroutine
def count_table(walker: Walker, rule: int, weight: int) -> None:
    """Adds so much of a table to the gains and the cost."""
    formula, kind = walker.formula, walker.kind_of(rule)
    walker.progress.cost += weight * kind * formula.losses[walker.supports[rule, 0]]
    for place in range(formula.starts[rule], formula.starts[np.uint32(rule + 1)]):
        walker.raise_gain(formula.members[place], kind, weight * walker.table_gain(rule, place))


@subroutine
def _save_best(walker: Walker) -> None:
    progress = walker.progress
    unsaved = progress.flips - progress.best_flips
    for i in range(min(unsaved, len(walker.trail))):
        variable = walker.trail[i] if unsaved < len(walker.trail) else i
        walker.best[variable] = walker.solution[variable]
    progress.best_broken, progress.best_cost = walker.broken_ends[HARD], progress.cost
    progress.best_flips = progress.flips


@inlined
def flip(walker: Walker, chosen: int) -> None:
    variable: Any = np.uint32(chosen)
    formula, progress, supports, gains = (
        walker.formula,
        walker.progress,
        walker.supports,
        walker.gains,
    )
    links, lists = formula.link_starts, LINK_KINDS * variable
    value = 1 - walker.solution[variable]
    hard, soft = gains[variable, HARD], gains[variable, SOFT]
    tables = range(links[np.uint32(lists + TABLES)], links[np.uint32(lists + LINK_KINDS)])
    for link in tables:
        count_table(walker, formula.link_rules[link], -walker.weights[formula.link_rules[link]])
    walker.solution[variable] = value
    for link in tables:
        rule = formula.link_rules[link]
        if formula.losses[supports[rule, 0]]:
            walker.note_mended(rule)
        supports[rule, 0] += formula.link_strides[link] * (2 * value - 1)
        if formula.losses[supports[rule, 0]]:
            walker.note_broken(rule)
        count_table(walker, rule, walker.weights[rule])
    for link in range(links[np.uint32(lists + value)], links[np.uint32(lists + value + 1)]):
        rule = formula.link_rules[link]
        count, others = supports[rule, 0], supports[rule, 1]
        supports[rule, 0], supports[rule, 1] = count + 1, others ^ variable
        if count == 1:
            walker.raise_gain(others, walker.kind_of(rule), walker.weights[rule])
        elif count == 0:
            walker.note_mended(rule)
            walker.count_clause(rule, -walker.weights[rule])
    for link in range(links[np.uint32(lists + 1 - value)], links[np.uint32(lists + 2 - value)]):
        rule = formula.link_rules[link]
        count, others = supports[rule, 0], np.uint32(supports[rule, 1] ^ variable)
        supports[rule, 0], supports[rule, 1] = count - 1, others
        if count == 2:
            gains[others, walker.kind_of(rule)] -= walker.weights[rule]
        elif count == 1:
            walker.note_broken(rule)
            walker.count_clause(rule, walker.weights[rule])
    gains[variable, HARD], gains[variable, SOFT] = -hard, -soft
    walker.raise_gain(variable, HARD, 0)
    if progress.flips - progress.best_flips < len(walker.trail):
        walker.trail[progress.flips - progress.best_flips] = variable
    progress.flips += 1
    walker.flipped_at[variable] = progress.flips
    walker.note_if_best()


def walker_for(formula: Formula, walk: Walk) -> Walker:
    """It changes the walk in place, once `take_up` has been run on it."""
    variables, rules = len(walk.solution), len(formula.bases)
    return Walker(
        formula,
        walk.progress,
        walk.solution,
        walk.best,
        walk.weights,
        np.zeros((rules, 2), np.uint32),
        np.zeros((variables, 2), np.int64),
        np.empty(variables, np.uint32),
        np.zeros(variables, np.uint8),
        np.empty(rules, np.uint32),
        np.array([0, formula.hard]),
        np.empty(rules, np.uint32),
        np.full(variables, -1),
        np.empty(variables, np.uint32),
    )


@kernel
def take_up(walker: Walker) -> None:
    formula, progress, supports = walker.formula, walker.progress, walker.supports
    progress.cost = progress.candidates = 0
    progress.flips += len(walker.trail)  # which has the next best copied whole
    for rule in range(len(formula.bases)):
        pick = formula.bases[rule]
        for place in range(formula.starts[rule], formula.starts[rule + 1]):
            variable, stride = formula.members[place], formula.strides[place]
            pick += stride * walker.solution[variable]
            satisfies = walker.solution[variable] == (stride > 0)
            supports[rule, 0] += satisfies
            supports[rule, 1] ^= variable * satisfies
        if formula.bases[rule] != CLAUSE:
            supports[rule, 0] = pick
            count_table(walker, rule, walker.weights[rule])
            if formula.losses[pick]:
                walker.note_broken(rule)
        elif supports[rule, 0] == 1:
            walker.gains[supports[rule, 1], walker.kind_of(rule)] -= walker.weights[rule]
        elif supports[rule, 0] == 0:
            walker.note_broken(rule)
            walker.count_clause(rule, walker.weights[rule])
    walker.note_if_best()
