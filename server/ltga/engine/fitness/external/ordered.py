"""The window of a run that evaluates by itself. Answers are used in the order asked."""

import numpy as np

from ltga.core.log.log import Log, block_size
from ltga.core.trials.entry import Entry
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import FAILED, Fitness
from ltga.engine.fitness.external.outage import OutageError
from ltga.engine.fitness.external.source import Arrival, Source
from ltga.engine.fitness.external.window import Window
from ltga.engine.kernels.arrays import Bytes

FLUSH_SECONDS = 0.005  # A function in this process shares one write among calls this quick.


class OrderedWindow(Window):
    """The log's entries from `first_id` on are replayed, and those before it are the `past`."""

    def __init__(self, context: Context, source: Source, log: Log, first_id: int = 0) -> None:
        super().__init__(context, log, first_id)
        self._source = source
        self._unsent: list[int] = []
        self._arrived: dict[int, Entry] = {}
        self._unflushed_seconds, self._is_witness_out = 0.0, False
        # With one lane and a plain function, no candidate is ever out, which saves much work.
        function = source.function if context.lanes == 1 else None
        self._only_lane_calls = function.evaluate_one if function and not function.batch else None
        self._block = block_size(context.variables.width)
        self._seal_at = first_id + self._block
        self._replay = log.entries(first_id)
        self._logged = next(self._replay, None)  # the next entry of the replay
        self._is_replaying = len(log) > 0
        if self._is_replaying:
            self._clock.pause()  # That time was counted when it was first spent.
        source.on_arrival = self._receive

    def evaluate(self, solution: Bytes) -> Fitness:
        """Every other lane has a turn before the answer is used."""
        self._check_budget()
        if self._only_lane_calls and not (self._is_replaying or self._logged):
            if self._clock.due[0]:
                self._clock.poll()
            entry = Entry(self.next_id, solution.tobytes(), self._only_lane_calls(solution))
            self.next_id += 1
            self._log.add(entry)
            self._unflushed_seconds += entry.answer.duration
            if self._unflushed_seconds > FLUSH_SECONDS:
                self._flush()
        else:
            entry = self._await_answer(solution)
        fitness = self._use(entry)
        if fitness is FAILED:
            self._check_streak()
        if entry.id >= self._seal_at and not self.streak.length:
            self._log.seal(before=min(self._out, default=self.next_id))
            self._seal_at = entry.id + self._block
        return fitness

    def drain(self) -> None:
        while len(self._arrived) < len(self._out):
            self._submit()
            self._source.collect()
        self.salvage()

    def salvage(self) -> None:
        for id_ in sorted(self._arrived):
            self.on_unasked(self._out.pop(id_), self._use(self._arrived.pop(id_)))

    def _await_answer(self, solution: Bytes) -> Entry:
        candidate = solution.tobytes()
        # The search has left the way that it took before, or was told of other evaluations.
        while (
            (logged := self._logged) and logged.id == self.next_id and logged.candidate != candidate
        ):
            self._logged, self.next_id = next(self._replay, None), logged.id + 1
            self.on_unasked(logged.candidate, self._use(logged))
            self._check_budget()
        id_ = self.next_id
        if logged and logged.id == id_:
            self._out[id_], self._arrived[id_] = candidate, logged
            self._logged, self.next_id = next(self._replay, None), id_ + 1
        else:
            self._send(id_, candidate, solution)
        self._context.turns.await_turn()
        while id_ not in self._arrived:
            self._submit()
            self._source.collect()
        del self._out[id_]
        return self._arrived.pop(id_)

    def _send(self, id_: int, candidate: bytes, solution: Bytes) -> None:
        if self._is_replaying:
            self._is_replaying = False
            self._clock.resume()
            self._clock.due[0] = 1  # Its time may have run out already.
        if self._clock.due[0]:
            self._clock.poll()
        self._out[id_], self.next_id = candidate, id_ + 1
        function = self._source.function
        if function and not function.batch:
            self._receive([(id_, function.evaluate_one(solution))])
            return
        self._unsent.append(id_)
        # Evaluators work on one half of the window while the search makes the other.
        if not function and 2 * len(self._unsent) >= self._context.lanes:
            self._submit()

    def _submit(self) -> None:
        if ids := self._unsent:
            self._unsent = []
            self._source.submit(ids, [self._out[id_] for id_ in ids])

    def _receive(self, arrivals: list[Arrival]) -> None:
        for id_, answer in arrivals:
            self._arrived[id_] = entry = Entry(id_, self._out[id_], answer)
            self._log.add(entry)
            self._unflushed_seconds += answer.duration
        if not self._source.function or self._unflushed_seconds > FLUSH_SECONDS:
            self._flush()

    def _flush(self) -> None:
        self._log.flush()
        self._unflushed_seconds = 0.0

    def _check_streak(self) -> None:
        """The witness is an evaluation like any other: counted, logged and replayed."""
        streak = self.streak
        if streak.witness and streak.is_suspect and not self._is_witness_out:
            self._check_budget()
            self._is_witness_out = True
            entry = self._await_answer(np.frombuffer(streak.witness, np.uint8))
            self._is_witness_out = False
            self._use(entry)
            if entry.answer.error:
                raise OutageError(streak, entry.answer.error)
