"""A lane holds a solution and works on it, within the effort that the ledger allows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import Any, Generic, TypeVar

import numpy as np

from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import Cohort, Individual
from ltga.engine.accounts.meter import Meter
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.linkage.tree import Masks
from ltga.engine.search.moves import mix
from ltga.engine.search.moves.mix import Draft

Returned = TypeVar("Returned")

COHORT_VARIABLES = 2**14


class Lane(ABC, Generic[Draft]):
    """A kernel runs in slices. Between two, the lane settles with the ledger in its turn."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.ledger = context.ledger
        self.effort = 0  # ticks, for sharing out the work
        self.improvements = 0  # on the best
        self.meter = Meter()
        self._callbacks: list[Callable[[], None]] = []
        self.meter.renew = self._callback(self._renew)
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
        return max(COHORT_VARIABLES // len(self.context.sizes), 1) if self.ledger.tally.best else 1

    def reset(self, seed: int) -> None:
        """Forgets all that could steer it, as if it were new."""
        self.meter.random = np.uint64(seed)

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
        self.context.turns.leave_turn()
        yield
        self.context.turns.await_turn()

    def discount(self, ticks: int) -> None:
        """For work that is quicker than its ticks say, so that tactics share the time fairly."""
        self.effort -= ticks

    def settle(self) -> None:
        self.effort += self.meter.ticks
        self.ledger.book(self.meter, self._reserved)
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
        turns, wanted = self.context.turns, self._slice_evaluations() * self.ledger.variables
        while not (granted := self.ledger.reserve(wanted)):
            turns.leave_turn()
            turns.await_turn()
        self.meter.allowance = self._reserved = granted
        turns.leave_turn()

    def _end_slice(self) -> None:
        self.context.turns.await_turn()
        self.settle()
        self.ledger.check()

    def _renew(self) -> None:
        self._end_slice()
        self._begin_slice()
