"""A draft whose trials touch only the terms of the variables that changed."""

from typing import NamedTuple

import numpy as np

from ltga.engine.accounts.individual import Cohort
from ltga.engine.accounts.meter import Meter, spend
from ltga.engine.fitness.terms.landscape import Landscape
from ltga.engine.kernels.arrays import Bytes, Doubles, Indices, Ints, Longs
from ltga.engine.kernels.compile import inlined_methods, kernel, subroutine
from ltga.engine.kernels.poller import Poller
from ltga.engine.kernels.records import Record


class TermState(Record):
    changes: int  # since the last keep or undo
    score: int
    kept: int  # the score at the last keep
    goal: int
    waiting: int  # the length of the queue
    offered: int  # the best score that the ledger has heard of


@subroutine
def _add_row(fields: Longs, row: Doubles, scale: float) -> None:
    for i in range(len(fields)):
        fields[i] += np.int64(row[i] * scale)


@inlined_methods
class TermDraft(NamedTuple):
    meter: Meter
    poller: Poller
    state: TermState
    landscape: Landscape
    solution: Bytes
    picks: Ints  # each term's place in the scores
    changed: Indices
    previous: Bytes
    queue: Indices  # its first `state.waiting` variables may have something to gain
    marks: Bytes  # nonzero for those; all zero between kernels
    fields: Longs  # with a matrix: what each bit would score with those that are on

    def gain(self, variable: int, value: int) -> int:
        land = self.landscape
        step = np.int64(value) - np.int64(self.solution[variable])
        total = self.fields[variable] * step if len(self.fields) else 0
        for link in range(land.link_starts[variable], land.link_starts[variable + 1]):
            pick = self.picks[land.link_terms[link]]
            total += land.scores[np.uint32(pick + land.link_strides[link] * step)]
            total -= land.scores[np.uint32(pick)]
        return total

    def best_move(self, variable: int) -> tuple[int, int]:
        """The largest gain of another value, and that value. A gain below 1 is only a bound."""
        land, current = self.landscape, np.int64(self.solution[variable])
        if land.sizes[variable] <= 2:
            other = int(land.sizes[variable] - 1 - current)
            return self.gain(variable, other), other
        # A value is given up once its terms fall further short of their best than they do now.
        first, end = land.link_starts[variable], land.link_starts[variable + 1]
        shortfall = 0
        for link in range(first, end):
            term = land.link_terms[link]
            shortfall += land.tops[term] - land.scores[np.uint32(self.picks[term])]
        least, best_value = shortfall, int(current)
        for value in range(land.sizes[variable]):
            short = 0
            for link in range(first, end):
                term = land.link_terms[link]
                pick = self.picks[term] + land.link_strides[link] * (value - current)
                short += land.tops[term] - land.scores[np.uint32(pick)]
                if short >= least:
                    break
            if short < least:
                least, best_value = short, value
        return shortfall - least, best_value

    def assign(self, variable: int, value: int) -> None:
        """A change that cannot be undone."""
        land = self.landscape
        step = np.int64(value) - np.int64(self.solution[variable])
        self.solution[variable] = value
        total = 0
        if len(self.fields):
            total = self.fields[variable] * step
            _add_row(self.fields, land.pairs[variable], land.pair_scale * step)
        for link in range(land.link_starts[variable], land.link_starts[variable + 1]):
            term = land.link_terms[link]
            old = self.picks[term]
            new = old + land.link_strides[link] * step
            self.picks[term] = new
            total += land.scores[np.uint32(new)] - land.scores[np.uint32(old)]
        self.state.score += total

    def change(self, variable: int, value: int) -> None:
        self.changed[self.state.changes] = variable
        self.previous[self.state.changes] = self.solution[variable]
        self.state.changes += 1
        self.assign(variable, value)

    def pay(self, variables: int, trials: int) -> None:
        spend(self.meter, self.poller, variables)
        self.meter.partial_evaluations += trials

    def attempt(self) -> int:
        self.pay(self.state.changes, 1)
        return int(self.state.score)

    def kept(self) -> int:
        return int(self.state.kept)

    def keep(self) -> None:
        if self.state.kept < self.state.goal <= self.state.score:
            self.meter.allowance = self.meter.ticks
        self.state.kept = self.state.score
        self.state.changes = 0

    def undo(self) -> None:
        for i in range(self.state.changes - 1, -1, -1):
            self.assign(self.changed[i], self.previous[i])
        self.state.changes = 0

    def adopt(self, solution: Bytes) -> None:
        spend(self.meter, self.poller, len(solution))
        land = self.landscape
        for variable in range(len(self.fields)):
            step = np.int64(solution[variable]) - np.int64(self.solution[variable])
            if step:
                _add_row(self.fields, land.pairs[variable], land.pair_scale * step)
        for variable in range(len(solution)):
            self.solution[variable] = solution[variable]
        total = 0
        for variable in range(len(self.fields)):
            total += self.fields[variable] * solution[variable]
        total //= 2  # Each pair was counted from both ends.
        for term in range(len(land.bases)):
            pick = np.int64(land.bases[term])
            for j in range(land.starts[term], land.starts[term + 1]):
                pick += land.strides[j] * solution[land.members[j]]
            self.picks[term] = pick
            total += land.scores[np.uint32(pick)]
        self.state.score = total
        self.keep()

    def load(self, cohort: Cohort, member: int) -> None:
        self.adopt(cohort.solutions[member])

    def store(self, cohort: Cohort, member: int) -> None:
        """A score is no fitness, so the lane fills that in."""
        for variable in range(len(self.solution)):
            cohort.solutions[member, variable] = self.solution[variable]
        if self.state.kept > self.state.offered:  # The next load would lose it.
            self.meter.allowance = self.meter.ticks


@kernel
def score_whole(draft: TermDraft, solution: Bytes) -> None:
    draft.adopt(solution)


@kernel
def score_each(draft: TermDraft, cohort: Cohort) -> None:
    for member in range(len(cohort.solutions)):
        draft.load(cohort, member)
        draft.store(cohort, member)
