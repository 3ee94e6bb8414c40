"""The candidates that are out for evaluation. Answers are used in the order asked."""

import time
import zlib
from typing import Protocol

import numpy as np

from ltga.core.evaluator import Answer, Evaluator
from ltga.core.function import UserFunction
from ltga.core.result import StopReason
from ltga.engine.accounts.clock import POLL_SECONDS
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import FAILED, Fitness, fitness_of, not_finite
from ltga.engine.accounts.ledger import Stop
from ltga.engine.kernels.arrays import Bytes

JOURNAL_SECONDS = 0.005  # A function in this process shares one write among calls this quick.


class Journal(Protocol):
    def recall(self, number: int, checksum: int) -> Answer | None: ...
    def note(self, number: int, checksum: int, answer: Answer) -> None: ...
    def flush(self) -> None: ...


class Window:
    def __init__(
        self, context: Context, source: UserFunction | Evaluator, journal: Journal | None
    ) -> None:
        self._context, self._ledger, self._clock = context, context.ledger, context.clock
        self._source, self._journal = source, journal
        self._asked = 0
        self._out: dict[int, bytes] = {}
        self._unsent: list[int] = []
        self._arrived: dict[int, Answer] = {}
        self._flushed_at = 0.0
        self._replaying = journal is not None
        if self._replaying:
            self._clock.pause()  # That time was counted when it was first spent.

    def evaluate(self, solution: Bytes) -> Fitness:
        """Every other lane has a turn before the answer is used."""
        ledger = self._ledger
        ledger.check()
        if len(self._out) * ledger.variables >= ledger.free:
            ledger.stop(StopReason.MAX_EVALUATIONS)
            raise Stop
        number = self._asked
        self._asked += 1
        self._out[number] = solution.tobytes()
        self._send(number, solution)
        self._context.turns.await_turn()
        while number not in self._arrived:
            self._submit()
            self._collect(POLL_SECONDS)
        return self._use(number)

    def drain(self) -> None:
        """After an interruption: waits for the answers that no lane is left to use."""
        while len(self._arrived) < len(self._out):
            self._submit()
            self._collect(POLL_SECONDS)
        self.salvage()

    def salvage(self) -> list[tuple[Bytes, Fitness]]:
        """After an interruption: the answers that came but were not yet used."""
        numbers = sorted(self._arrived)
        return [
            (np.frombuffer(self._out[number], np.uint8), self._use(number)) for number in numbers
        ]

    def _send(self, number: int, solution: Bytes) -> None:
        if self._journal and (answer := self._journal.recall(number, zlib.crc32(solution.data))):
            self._arrived[number] = answer
            return
        if self._replaying:
            self._replaying = False
            self._clock.resume()
            self._clock.due[0] = bool(number)  # Its time may have run out already.
        self._clock.poll()
        if isinstance(self._source, UserFunction) and not self._source.batch:
            self._receive([(number, self._source.evaluate_one(solution))])
        else:
            self._unsent.append(number)
            # Evaluators work on one half of the window while the search makes the other.
            if not isinstance(self._source, UserFunction) and (
                2 * len(self._unsent) >= self._context.lanes
            ):
                self._submit()

    def _submit(self) -> None:
        if not self._unsent:
            return
        numbers, self._unsent = self._unsent, []
        rows = bytearray().join([self._out[number] for number in numbers])
        batch = np.array(numbers), np.frombuffer(rows, np.uint8).reshape(len(numbers), -1)
        if isinstance(self._source, UserFunction):
            self._receive(self._source.evaluate(*batch).one_by_one())
        else:
            self._source.submit(*batch)

    def _collect(self, timeout: float) -> None:
        if not isinstance(self._source, UserFunction):
            batches = self._source.collect(timeout)
            self._receive([answer for batch in batches for answer in batch.one_by_one()])
        self._clock.poll()

    def _receive(self, answers: list[tuple[int, Answer]]) -> None:
        self._arrived.update(answers)
        if self._journal and answers:
            for number, answer in answers:
                self._journal.note(number, zlib.crc32(self._out[number]), answer)
            local = isinstance(self._source, UserFunction)
            if not local or time.perf_counter() - self._flushed_at > JOURNAL_SECONDS:
                self._journal.flush()
                self._flushed_at = time.perf_counter()

    def _use(self, number: int) -> Fitness:
        answer = self._arrived.pop(number)
        value, violation, error = answer.value, answer.violation, answer.error
        del self._out[number]
        fitness = fitness_of(value, violation, self._context.sign)
        cause = error or not_finite(value, violation) if fitness is FAILED else ""
        self._ledger.count_evaluation(cause)
        return fitness
