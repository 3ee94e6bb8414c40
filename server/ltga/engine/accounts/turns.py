"""Lanes take turns in a fixed order, and touch what they share only in their turn."""

import math
import threading
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from contextvars import copy_context
from functools import partial

from greenlet import getcurrent, greenlet

from ltga.engine.accounts.clock import Clock
from ltga.engine.accounts.ledger import Stop
from ltga.engine.kernels.events import listening

Routine = Callable[[], None]


class Turns:
    """Lanes as coroutines on one thread. One can pause inside a kernel, at a call to Python."""

    most_lanes: float = math.inf  # Past this, a lane retires when its task is done.

    def __init__(self) -> None:
        self._lanes: deque[greenlet] = deque()

    def run(
        self, routines: Sequence[Routine], another: Callable[[], Routine] | None = None
    ) -> None:
        """Until each has returned or raised Stop. Any other exception ends them all.

        Turns that add lanes as they go give each `another` routine, or else the first.
        """
        if len(routines) == 1:
            return until_stop(routines[0])
        self._lanes.extend(greenlet(partial(_lane, routine)) for routine in routines)
        try:
            for lane in self._lanes:
                lane.switch(getcurrent())
            while self._lanes:
                self._lanes[0].switch()
                self._lanes.popleft()
        finally:
            while self._lanes:
                self._lanes.pop().throw()

    def leave_turn(self) -> None:
        """From here to `await_turn`, a lane may touch only what is its own or never changes."""

    def await_turn(self) -> None:
        if len(self._lanes) > 1:
            self._lanes.rotate(-1)
            self._lanes[0].switch()


class ThreadedTurns(Turns):
    """The same order of turns, with up to `threads` lanes computing between theirs."""

    def __init__(self, threads: int, clock: Clock) -> None:
        self._clock = clock
        self._cores = threading.Semaphore(threads)
        self._turns: deque[threading.Lock] = deque()  # a lane's lock opens when its turn comes
        self._own = threading.local()
        self._failure: BaseException | None = None

    def run(
        self, routines: Sequence[Routine], another: Callable[[], Routine] | None = None
    ) -> None:
        turns = [threading.Lock() for _ in routines]
        for turn in turns[1:]:
            turn.acquire()
        self._turns = deque(turns)
        threads = [
            threading.Thread(
                target=copy_context().run, args=(self._drive, routine, turn, turns), daemon=True
            )
            for routine, turn in zip(routines, turns, strict=True)
        ]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                thread.join()
        except BaseException as interrupt:
            self._fail(interrupt, turns)
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join()
        if self._failure:
            raise self._failure

    def leave_turn(self) -> None:
        self._turns.rotate(-1)
        _open(self._turns[0])
        self._cores.acquire()
        self._own.computing = True

    def await_turn(self) -> None:
        self._free_core()
        self._own.turn.acquire()
        if self._failure:
            raise self._failure

    def _drive(self, routine: Routine, turn: threading.Lock, turns: list[threading.Lock]) -> None:
        self._own.turn, self._own.computing = turn, False
        try:
            self.await_turn()
            with listening(self._clock):
                until_stop(routine)
            self._turns.popleft()
            if self._turns:
                _open(self._turns[0])
        except BaseException as failure:
            self._free_core()
            self._fail(failure, turns)

    def _free_core(self) -> None:
        if self._own.computing:
            self._own.computing = False
            self._cores.release()

    def _fail(self, failure: BaseException, turns: list[threading.Lock]) -> None:
        self._failure = self._failure or failure
        self._clock.halt()
        for turn in turns:
            _open(turn)


def _open(turn: threading.Lock) -> None:
    with suppress(RuntimeError):  # A failure may have opened it already.
        turn.release()


def _lane(routine: Routine, starter: greenlet) -> None:
    # A new greenlet has no context variables, such as decimal's precision and np.seterr.
    getcurrent().gr_context = starter.gr_context
    # A greenlet that another lane begins inherits its recursion depth, so all begin at once.
    starter.switch()
    until_stop(routine)


def until_stop(routine: Routine) -> None:
    with suppress(Stop):
        routine()
