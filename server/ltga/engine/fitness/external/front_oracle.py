"""The oracle of a run with several objectives. It keeps the front, and each candidate's values.

The fitness that it gives, and so the ledger's best, is that of the first objective.
"""

import numpy as np

from ltga.core.pareto import hypervolume
from ltga.core.result import StopReason
from ltga.core.settings import Settings
from ltga.core.trials.entry import Entry
from ltga.core.trials.front import points_of
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.front import Front
from ltga.engine.accounts.individual import Fitness, fitness_of, rounding_of
from ltga.engine.accounts.noisy_front import NoisyFront
from ltga.engine.fitness.external.cache import CAPACITY, key_of
from ltga.engine.fitness.external.oracle import Oracle
from ltga.engine.fitness.external.window import Window
from ltga.engine.kernels.arrays import Bytes

MEMBERS_PER_WAIT = 32  # For so many, a check of the target waits one more evaluation.


class FrontOracle(Oracle):
    def __init__(self, context: Context, window: Window, settings: Settings) -> None:
        super().__init__(context, window)
        kind = NoisyFront if settings.noisy else Front
        self.front = kind(settings.objectives, context.variables.width)
        self.values: tuple[float, ...] = ()  # of the latest answer to a lane, in the user's units
        self.gain = 0.0  # of the front, by that answer
        self._settings, self._is_recalling = settings, False
        self._newer: dict[bytes, tuple[float, ...]] = {}
        self._older: dict[bytes, tuple[float, ...]] = {}
        self._gains: dict[bytes, float] = {}  # that no lane has yet been told of
        self._checked_changes = self._unchecked = 0
        window.on_entry = self._take

    def refill(self) -> None:
        self._is_recalling = True  # The tally knows when these were found.
        super().refill()
        self._is_recalling = False
        self._check_target()

    def remember_entry(self, stated: Entry) -> bool:
        """Whether the user's word on this answer is taken."""
        if self._settings.noisy or self._rejection(np.frombuffer(stated.candidate, np.uint8)):
            return False
        self._is_recalling, answer = True, stated.answer  # It comes before the refill.
        self._take(stated)
        self.seen.add(stated)
        self._learn(
            stated.candidate, fitness_of(answer.value, answer.violation, self._context.sign)
        )
        return True

    def _fitness_of_valid(self, solution: Bytes) -> Fitness:
        fitness, key = super()._fitness_of_valid(solution), key_of(solution.tobytes())
        self.values = self._newer.get(key) or self._older.get(key, ())
        self.gain = self._gains.pop(key, 0.0)
        return fitness

    def _take(self, entry: Entry) -> None:
        key, front, advances = key_of(entry.candidate), self.front, self.front.advances
        if len(self._newer) == CAPACITY:
            self._older, self._newer = self._newer, {}
        self._newer[key] = entry.answer.values
        gain = front.add(entry)
        if self._is_recalling:
            return
        if gain and key in self._out:
            self._gains[key] = gain
        if front.advances > advances:
            self._ledger.note_advance()
        self._unchecked += 1
        if self._settings.target is not None and self._unchecked > len(front) // MEMBERS_PER_WAIT:
            self._check_target()

    def _check_target(self) -> None:
        target, front = self._settings.target, self.front
        if target is None or front.violation or front.changes == self._checked_changes:
            return
        self._checked_changes, self._unchecked = front.changes, 0
        objectives = front.objectives
        corner = objectives.signs * [self._settings.reference[name] for name in objectives]
        volume = hypervolume(points_of(front.report(), objectives), corner)
        if volume >= target - rounding_of(target):
            self._ledger.stop(StopReason.TARGET)


class NoisyFrontOracle(FrontOracle):
    """The search sees a candidate's latest draw. Members of the front are drawn again."""

    front: NoisyFront

    def __init__(self, context: Context, window: Window, settings: Settings) -> None:
        super().__init__(context, window, settings)
        self._space = None

    def redraw(self, count: int) -> None:
        """Of the members that have had the fewest draws, the first few that are not out."""
        waiting = self.front.least_drawn(count + len(self._out))
        free = [candidate for candidate in waiting if key_of(candidate) not in self._out]
        for candidate in free[:count]:
            if (key := key_of(candidate)) not in self._out:
                self._evaluate(key, np.frombuffer(candidate, np.uint8))
        if not free:
            self._context.turns.await_turn()

    def measure_winner(self, evaluations: int) -> None:
        """The whole front is the winner."""
        ledger = self._ledger
        if not len(self.front):
            return
        self._window.drain()
        ledger.extend(evaluations)

        def draw_on() -> None:
            while True:
                ledger.check()
                self.redraw(1)

        self._context.turns.run([draw_on] * self._context.lanes)

    def _break_repetition(self) -> None:
        """Nothing exhausts a noisy function."""
        self._context.clock.poll()
        self._ledger.check()
