"""A lane holds a solution and works on it, within the effort that the ledger allows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from ltga.core.result import StopReason
from ltga.engine.driver.ledger import Ledger
from ltga.engine.driver.watch import Watch
from ltga.engine.individual import Cohort, Individual
from ltga.engine.kernels.arrays import Bytes, Ints
from ltga.engine.lanes.ring import Ring
from ltga.engine.linkage.tree import Masks
from ltga.engine.moves import mix
from ltga.engine.moves.meter import METER
from ltga.engine.moves.mix import Draft

Returned = TypeVar("Returned")

COHORT_VARIABLES = 2**14


@dataclass(frozen=True)
class Track:
    """What all the lanes of a search share."""

    sizes: Ints
    sign: float
    ledger: Ledger
    watch: Watch
    ring: Ring
    lanes: int


class Lane(ABC, Generic[Draft]):
    """A kernel runs in slices. Between two, the lane settles with the ledger in its turn."""

    def __init__(self, track: Track) -> None:
        self.track = track
        self.ledger = track.ledger
        self.effort = 0  # ticks, for sharing out the work
        self.records = 0  # how often it has improved on the best
        meters = np.zeros(1, METER)
        self.meter, self._counts = meters[0], meters.view(np.int64)[:5]
        self._callbacks: list[Callable[[], None]] = []
        self.meter["host"] = self._callback(self._renew)
        self._reserved = 0
        self.drafts: list[Draft] = []
        self.draft: Draft = self._add_draft()

    @abstractmethod
    def evaluate(self, solution: Bytes) -> Individual:
        """Holds the solution from now on."""

    @abstractmethod
    def evaluate_each(self, cohort: Cohort) -> None: ...

    @abstractmethod
    def hold(self, individual: Individual) -> None: ...

    @abstractmethod
    def take(self) -> Individual:
        """A copy of what the lane holds."""

    @abstractmethod
    def climb(self) -> None: ...

    @abstractmethod
    def climb_steepest(self, cohort: Cohort) -> None: ...

    @abstractmethod
    def absorb(self, masks: Masks, donors: Bytes) -> bool:
        """The pyramid's mixing: takes what is no worse. Whether anything was better."""

    @property
    def largest_cohort(self) -> int:
        """One at first, so that a function which never works is soon given up."""
        return max(COHORT_VARIABLES // len(self.track.sizes), 1) if self.ledger.tally.best else 1

    def reset(self, seed: int) -> None:
        """Forgets all that could steer it, as if it were new."""
        self.meter["random"] = seed

    def donate(self, masks: Masks, donors: Bytes) -> None:
        self.perform(mix.donate, masks, donors, False)

    def exchange(self, pairs: Cohort, masks: Masks) -> None:
        self._work_through(mix.exchange, pairs, self._partner, masks)

    def perform(
        self, kernel: Callable[..., Returned], *arguments: Any, draft: Draft | None = None
    ) -> Returned:
        self._begin_slice()
        returned = kernel(draft or self.draft, *arguments)
        self._end_slice()
        return returned

    @contextmanager
    def out_of_turn(self) -> Iterator[None]:
        """For work that other threads need not wait for, and that touches nothing shared."""
        self.track.ring.leave_turn()
        yield
        self.track.ring.await_turn()

    def settle(self) -> None:
        ticks, partial, failed, steps, recombinations = self._counts.tolist()
        self._counts.fill(0)
        tally = self.ledger.tally
        tally.ticks += ticks
        tally.partial_evaluations += partial
        tally.failed_evaluations += failed
        tally.local_search_steps += steps
        tally.recombinations += recombinations
        self.effort += ticks
        self.ledger.reserved -= self._reserved
        self._reserved = 0
        self._offer_best()

    def _work_through(self, kernel: Callable[..., None], cohort: Cohort, *arguments: Any) -> None:
        self.perform(kernel, cohort, *arguments)

    @abstractmethod
    def _make_draft(self) -> Draft: ...

    @abstractmethod
    def _offer_best(self) -> None: ...

    @abstractmethod
    def _slice_evaluations(self) -> int: ...

    def _callback(self, function: Callable[[], None]) -> int:
        """Kernels hold only its id(), so the lane keeps it alive."""
        self._callbacks.append(function)
        return id(function)

    def _add_draft(self) -> Draft:
        self.drafts.append(self._make_draft())
        return self.drafts[-1]

    @cached_property
    def _partner(self) -> Draft:
        return self._add_draft()

    def _begin_slice(self) -> None:
        ledger, ring = self.ledger, self.track.ring
        ledger.check()
        wanted = self._slice_evaluations() * ledger.variables
        ledger.has_run_short |= ledger.budget - ledger.tally.ticks - ledger.reserved < wanted
        while (free := ledger.budget - ledger.tally.ticks - ledger.reserved) <= 0:
            if not ledger.reserved:
                ledger.stop(StopReason.MAX_EVALUATIONS)
            else:  # Other lanes may hand some back.
                ring.leave_turn()
                ring.await_turn()
            ledger.check()
        self._reserved = min(free, wanted)
        ledger.reserved += self._reserved
        self.meter["allowance"] = self._reserved
        ring.leave_turn()

    def _end_slice(self) -> None:
        self.track.ring.await_turn()
        self.settle()
        self.ledger.check()

    def _renew(self) -> None:
        self._end_slice()
        self._begin_slice()
