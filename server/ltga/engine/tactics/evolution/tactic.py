"""Searches the ordered variables at ever finer resolution, while the others stay as they are.

An ascent starts from the best solution, and follows it when another tactic improves on it. Once
it has settled, others start afresh: in turn a wide one with a larger population, and a narrow one.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from msgspec import field

from ltga.core.codec import Codec
from ltga.engine.accounts.individual import FAILED, Fitness, Individual
from ltga.engine.kernels.arrays import Bytes, Doubles, Longs
from ltga.engine.model.blas import one_thread
from ltga.engine.search.lanes.black_box import BlackBoxLane
from ltga.engine.search.search import Search
from ltga.engine.tactics.evolution.ascent import Ascent
from ltga.engine.tactics.evolution.gaussian import Gaussian, default_population
from ltga.engine.tactics.tactic import NEARLY_ALL, SharedState, Tactic
from ltga.engine.tactics.walking.walk import ORDINAL_SIZE

WIDE, MIDDLING, NARROW = 0.2, 0.1, 0.02  # deviations to start with
LONGEST_STEP = 0.8  # of a first sample; among many variables, too long a one takes long to shrink
# Its effort against a walk's. Only it can refine a wide variable, but on a grid a walk may win.
LEAST_ODDS, WINNING_ODDS, MOST_ODDS = 0.25, 4.0, 10.0
MOST_DOUBLINGS = 6  # of the population
REDRAWN = 2  # unordered variables at a restart, on average


@dataclass
class Attempt:
    """An ascent over the active, ordered variables of a solution."""

    base: Bytes
    variables: Longs
    ascent: Ascent
    is_leading: bool  # It began at the search's best, or has improved on it.
    best: Individual | None = None
    behind: int = 0  # generations since it last improved on the search's best

    def may_catch_up(self, best: Bytes, codec: Codec) -> bool:
        """Among many variables the mean is far better than any sample, and worth keeping."""
        is_patient = self.behind < math.sqrt(len(self.variables))
        return self.is_leading and is_patient and self.shares_choices(best, codec)

    def shares_choices(self, solution: Bytes, codec: Codec) -> bool:
        return bool((self.base == solution)[: len(codec.ordered)][~codec.ordered].all())

    def solutions(self, codec: Codec, points: Doubles) -> Bytes:
        coordinates = codec.coordinates(self.base[np.newaxis]).repeat(len(points), axis=0)
        coordinates[:, self.variables] = points
        return codec.rows_at(coordinates, self.base[np.newaxis])

    def inherit(self, earlier: Self, codec: Codec) -> None:
        """The shape that was learned nearby still holds, and so may the evaluations."""
        gaussian = earlier.ascent.gaussian
        gaussian.mean = self.ascent.gaussian.mean
        gaussian.deviations *= max(NARROW / np.median(gaussian.deviations), 1)
        self.ascent.gaussian = gaussian
        if earlier.shares_choices(self.base, codec):
            self.ascent.archive = earlier.ascent.archive


class Evolution(Tactic):
    odds: float = LEAST_ODDS
    attempt: Attempt | None = None
    unsent: list[tuple[Doubles, Bytes]] = field(default_factory=list)  # of this generation
    out: int = 0
    record: Fitness = FAILED  # the search's best, as far as this tactic has heard
    restarts: int = 0

    @classmethod
    def suited_to(cls, search: Search) -> Self | None:
        """Not to a compiled function, which is evaluated sooner than a sample is drawn."""
        if not search.oracle:
            return None
        codec, bits = search.variables.codec, np.log2(search.sizes)
        if not (codec.ordered & (codec.counts > ORDINAL_SIZE)).any():
            return None
        wide = float(bits[codec.wide].sum())
        return cls(odds=max(wide / max(float(bits.sum()) - wide, wide / MOST_ODDS), LEAST_ODDS))

    def weight(self, search: Search) -> float:
        is_ahead = self.attempt is not None and self.attempt.is_leading
        is_urgent = is_ahead or search.ledger.best_fitness > self.record
        odds = max(self.odds, WINNING_ODDS * self.share.wins)
        return odds * (NEARLY_ALL if is_urgent else self.share.merit)

    def step(self, search: Search, lane: BlackBoxLane, shared: SharedState) -> None:
        if self.out and not self.unsent:  # One turn lets the other lanes complete the generation.
            search.context.turns.await_turn()
        if not self.unsent:
            self._breed(search, shared)
        while self.unsent and (attempt := self.attempt):
            point, solution = self.unsent.pop()
            self.out += 1
            found = lane.evaluate(solution)
            self.out -= 1
            attempt.ascent.tell(point, found.fitness)
            if not attempt.best or found.fitness > attempt.best.fitness:
                attempt.best = found
            is_record = found.fitness > self.record and found.fitness >= search.ledger.best_fitness
            if is_record and attempt is self.attempt:
                self.record, attempt.is_leading, attempt.behind = found.fitness, True, 0

    def _breed(self, search: Search, shared: SharedState) -> None:
        best, earlier = search.ledger.tally.best, self.attempt
        assert best
        if earlier and len(earlier.ascent.answers) >= earlier.ascent.population:
            with one_thread():
                earlier.ascent.advance(search.random)
        if best.fitness > self.record:
            if earlier and earlier.may_catch_up(best.solution, search.variables.codec):
                earlier.behind += 1
            else:
                self.attempt, self.record = self._follow(search, best.solution), best.fitness
        elif not earlier or earlier.ascent.is_over(self.record):
            if earlier and earlier.best and earlier.best.fitness.feasibility > FAILED.feasibility:
                shared.waiting.append(earlier.best)
            self.attempt = self._restart(search, best.solution)
        if self.attempt:
            with one_thread():
                points = self.attempt.ascent.ask(search.random)
            solutions = self.attempt.solutions(search.variables.codec, points)
            self.unsent = list(zip(points, solutions, strict=True))

    def _follow(self, search: Search, best: Bytes) -> Attempt | None:
        codec, earlier, is_first = search.variables.codec, self.attempt, self.record == FAILED
        # The middle of a range is nearer to its optimum than the best of a few random points is.
        is_early = search.ledger.evaluations <= 2 * len(search.lanes)
        if is_first and is_early and not search.settings.warm_start:
            best = np.where(codec.ordered[codec.owners], codec.middle[0], best)
        attempt = _attempt(search, best, WIDE if is_first else MIDDLING, is_leading=True)
        is_near = earlier is not None and earlier.is_leading
        if attempt and earlier and is_near and np.array_equal(attempt.variables, earlier.variables):
            attempt.inherit(earlier, codec)
        return attempt

    def _restart(self, search: Search, best: Bytes) -> Attempt | None:
        """A few unordered variables change too: they may win only once the rest is tuned."""
        self.restarts += 1
        doublings, is_narrow = divmod(self.restarts + 1, 2)
        codec, random = search.variables.codec, search.random
        is_redrawn = random.random(len(search.sizes)) * (~codec.ordered).sum() < REDRAWN
        is_redrawn[codec.ordered] = not is_narrow
        start = np.where(is_redrawn[codec.owners], search.random_solution(), best)
        if is_narrow:
            return _attempt(search, start, WIDE * (NARROW / WIDE) ** random.random())
        return _attempt(search, start, WIDE, min(doublings, MOST_DOUBLINGS))


def _attempt(
    search: Search, base: Bytes, deviation: float, doublings: int = 0, is_leading: bool = False
) -> Attempt | None:
    codec, lanes, rows = search.variables.codec, len(search.lanes), base[np.newaxis]
    variables = np.flatnonzero(codec.ordered & codec.active(rows)[0])
    if not len(variables):
        return None
    population = -(-(default_population(len(variables)) << doublings) // lanes) * lanes
    deviation = min(deviation, LONGEST_STEP / math.sqrt(len(variables)))
    gaussian = Gaussian.around(codec.coordinates(rows)[0, variables], deviation)
    ascent = Ascent(codec.scale.part(variables), gaussian, population)
    return Attempt(base, variables, ascent, is_leading)
