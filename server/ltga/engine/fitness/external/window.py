"""The candidates that are out for evaluation, and the counting of their answers."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import chain, repeat

import numpy as np

from ltga.core.log.entry import Entry, id_of
from ltga.core.log.log import Log
from ltga.core.result import StopReason
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import FAILED, Fitness, fitness_of
from ltga.engine.accounts.ledger import Stop
from ltga.engine.fitness.external.outage import ErrorStreak
from ltga.engine.fitness.external.seen import Seen
from ltga.engine.kernels.arrays import Bytes


class Window(ABC):
    """The log's entries before `first_id` are the `past`."""

    def __init__(self, context: Context, log: Log, first_id: int) -> None:
        self.seen = Seen(context.variables.width)
        self.streak = ErrorStreak()
        self.next_id = first_id
        # Hears of an answer that was paid for, though no lane is waiting for it.
        self.on_unasked: Callable[[bytes, Fitness], None] = lambda candidate, fitness: None
        self._context, self._ledger, self._clock = context, context.ledger, context.clock
        self._log = log
        self._out: dict[int, bytes] = {}

    @abstractmethod
    def evaluate(self, solution: Bytes) -> Fitness:
        """Other lanes have their turns while this one waits for the answer."""

    @abstractmethod
    def drain(self) -> None:
        """After an interruption: waits for the answers that no lane is left to use."""

    @abstractmethod
    def salvage(self) -> None:
        """After an interruption: uses the answers that have come."""

    def past(self) -> Iterator[tuple[bytes, Fitness]]:
        """The evaluations before the first, which the ledger has counted already."""
        return chain.from_iterable(map(self._note_block, self._log.blocks()))

    def _check_budget(self) -> None:
        ledger = self._ledger
        ledger.check()
        if ledger.tally.ticks + len(self._out) * ledger.variables >= ledger.budget:
            ledger.stop(StopReason.MAX_EVALUATIONS)
            raise Stop

    def _use(self, entry: Entry) -> Fitness:
        fitness = self._note(entry)
        self._ledger.count_evaluation(fitness is FAILED)
        return fitness

    def _note(self, entry: Entry) -> Fitness:
        fitness = fitness_of(entry.answer.value, entry.answer.violation, self._context.sign)
        self.seen.add(entry.candidate, fitness)
        self.streak.note(entry)
        if fitness is FAILED:
            self._ledger.explain_failure(entry.answer)
        return fitness

    def _note_block(self, entries: list[Entry]) -> Iterator[tuple[bytes, Fitness]]:
        """As `_note` for each that is past, but several times as fast where none has failed."""
        entries = entries[: bisect_left(entries, self.next_id, key=id_of)]
        candidates = [entry.candidate for entry in entries]
        values = np.array([entry.answer.value for entry in entries])
        violations = np.array([entry.answer.violation for entry in entries])
        if not (entries and np.isfinite(values).all() and np.isfinite(violations).all()):
            return zip(candidates, map(self._note, entries), strict=True)
        columns = np.where(violations > 0, -violations, 0.0), values * self._context.sign
        self.seen.extend(candidates, np.column_stack(columns))
        self.streak.note(entries[-1], len(entries))
        pairs = zip(columns[0].tolist(), columns[1].tolist(), strict=True)
        return zip(candidates, map(tuple.__new__, repeat(Fitness), pairs), strict=True)
