"""What an algorithm works with."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np

from ltga.core.errors import LtgaError
from ltga.core.settings import Settings
from ltga.core.terms import Terms
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import FAILED, Individual
from ltga.engine.accounts.ledger import FIRST_FAILURES
from ltga.engine.accounts.turns import Routine
from ltga.engine.fitness.external.oracle import Oracle
from ltga.engine.fitness.terms.objective import Objective
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.linkage.learn import Linkage
from ltga.engine.search.lanes.aimed import lane_for
from ltga.engine.search.lanes.lane import Lane
from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.search.repair import Repair

Task = Callable[[Any], None]  # It takes a lane.
REDRAWS = 10
FIRST_INVALID = 10_000  # NaN is an answer, and most of a space may well have no other.
LONGEST_EPOCH_TICKS = 2**32


@dataclass
class Search:
    settings: Settings
    context: Context
    lanes: list[Lane[Any]]
    linkage: Linkage
    epoch_ticks: int
    # Searches other terms for so many evaluations. Gives the best, and whether it is the optimum.
    solve_other: Callable[["Search", Terms, int], tuple[Bytes, bool]]
    oracle: Oracle | None = None  # where the fitness is external
    # With several objectives, even terms and compiled functions are asked through the oracle.
    terms: tuple[Terms, ...] = ()  # of each, where they are known
    is_quick: bool = False  # They answer in microseconds.
    random: np.random.Generator = field(init=False)

    def __post_init__(self) -> None:
        self.ledger, self.sizes = self.context.ledger, self.context.sizes
        self.moves = int(self.sizes.sum()) - len(self.sizes)  # changes of one variable
        # Lanes that never run at the same moment may all change one tactic's state.
        self.shares_state = self.oracle is not None
        self._alike = int(self.sizes[0]) if (self.sizes == self.sizes[0]).all() else None
        self.variables, constraints = self.context.variables, self.context.constraints
        self._repair = Repair(self.context, constraints) if constraints else None

    @property
    def objective(self) -> Objective | None:
        """The terms, unless this is a black box."""
        lane = self.lanes[0]
        return lane.objective if isinstance(lane, TermLane) else None

    def reseed(self, epoch: int) -> None:
        """All randomness starts afresh with each epoch, so a snapshot need hold none."""
        self.random = np.random.default_rng([self.settings.seed or 0, epoch])
        if self._repair:
            self._repair.reset()
        for lane in self.lanes:
            lane.reset(self.random.bit_generator.random_raw())

    def each(self, tasks: Iterable[Task]) -> None:
        """Each lane takes the next task when it is free. Returns when all are done."""
        remaining, turns = iter(tasks), self.context.turns

        def work(lane: Lane[Any]) -> None:
            for task in remaining:
                task(lane)
                if len(self.lanes) > turns.most_lanes:
                    break
            if len(self.lanes) > turns.most_lanes:
                self.lanes.remove(lane)

        def another() -> Routine:
            assert self.oracle
            self.lanes.append(lane := lane_for(self.context, self.oracle))
            lane.reset(self.random.bit_generator.random_raw())
            return partial(work, lane)

        turns.run([partial(work, lane) for lane in self.lanes], another)
        self.ledger.check()

    def random_solution(self) -> Bytes:
        """It meets the known constraints."""
        if self._repair:
            return self._repair.valid_solution(self.random)
        if not self.variables.are_lists:
            row: Bytes = self.variables.codec.rows_at(self.random.random((1, len(self.sizes))))[0]
            return row
        return self.random.integers(self._alike or self.sizes, size=len(self.sizes)).astype(
            np.uint8
        )

    def fresh(self, lane: Lane[Any]) -> Individual:
        """A random solution, held by the lane. One that fails is drawn again."""
        tally, draws = self.ledger.tally, 0
        redraws = REDRAWS if tally.best else 1  # At first, one lane's success does for all.
        while True:
            individual = lane.evaluate(self.random_solution())
            draws += 1
            has_worked = self.ledger.evaluations > tally.failed_evaluations
            if individual.fitness > FAILED or (has_worked and draws >= redraws):
                return individual
            # Failures near a warm start say little of the function as a whole.
            failures = draws if self.settings.warm_start else tally.failed_evaluations
            if not has_worked and failures >= FIRST_FAILURES:
                is_hopeless = not self.ledger.has_met_invalid or failures >= FIRST_INVALID
                if is_hopeless and self.ledger.limits.gives_up:
                    cause = self.ledger.error
                    raise LtgaError(f"the first {failures:,} candidates all failed: {cause}")
                self.ledger.check_limits()

    def epoch(self) -> Iterator[None]:
        """Yields until it is time for all lanes to finish, so that a snapshot can be taken."""
        tally = self.ledger.tally
        length = self.epoch_ticks
        if len(self.lanes) > 1 and not self.oracle:  # Threads idle while the last task ends.
            length = max(length, len(self.lanes) * min(tally.ticks // 4, LONGEST_EPOCH_TICKS))
        end = tally.ticks + length
        while tally.ticks < end:
            yield

    def salvage(self) -> None:
        """After an interruption: books what the lanes had spent and found."""
        for lane in self.lanes:
            lane.settle()
        if self.oracle:
            self.oracle.salvage()
