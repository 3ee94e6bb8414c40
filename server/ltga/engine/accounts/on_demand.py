"""Turns for a study, whose lanes wait as long as their trials do, and so are added as needed."""

from collections.abc import Callable, Sequence
from functools import partial

from greenlet import getcurrent, greenlet

from ltga.engine.accounts.turns import Routine, Turns, until_stop


class OnDemandTurns(Turns):
    """`between` is called before each turn. It may wait, and may add a lane."""

    def __init__(self, between: Callable[[], None]) -> None:
        super().__init__()
        self._between = between
        self.ended = 0  # lanes

    @property
    def lanes(self) -> int:
        return len(self._lanes)

    def run(
        self, routines: Sequence[Routine], another: Callable[[], Routine] | None = None
    ) -> None:
        self._scheduler, self._another = getcurrent(), another or (lambda: routines[0])
        for routine in routines:
            self._start(routine)
        try:
            while self._lanes:
                self._between()
                self._lanes[0].switch()
                if self._lanes[0].dead:
                    self._lanes.popleft()
                    self.ended += 1
                else:
                    self._lanes.rotate(-1)
        finally:
            while self._lanes:
                self._lanes.pop().throw()

    def await_turn(self) -> None:
        self._scheduler.switch()

    def add_lane(self) -> None:
        self._start(self._another())

    def _start(self, routine: Routine) -> None:
        self._lanes.append(greenlet(partial(until_stop, routine)))
        self._lanes[-1].gr_context = self._scheduler.gr_context
