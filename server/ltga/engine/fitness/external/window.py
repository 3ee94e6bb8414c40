"""The candidates that are out for evaluation, and the counting of their answers."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import chain

from ltga.core.log.log import Log
from ltga.core.result import StopReason
from ltga.core.trials.entry import Entry, id_of
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import FAILED, Fitness, as_fitness, fitness_of
from ltga.engine.accounts.ledger import Stop
from ltga.engine.fitness.external.outage import ErrorStreak
from ltga.engine.fitness.external.seen import Seen
from ltga.engine.kernels.arrays import Bytes


class Window(ABC):
    """The log's entries before `first_id` are the `past`."""

    def __init__(self, context: Context, log: Log, first_id: int) -> None:
        self.seen = Seen(context.variables.width, (context.sign, *context.other_signs))
        self.streak = ErrorStreak()
        self.next_id = first_id
        # Hears of an answer that was paid for, though no lane is waiting for it.
        self.on_unasked: Callable[[bytes, Fitness], None] = lambda candidate, fitness: None
        self.on_entry: Callable[[Entry], None] | None = None  # hears of each, used or past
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
        return chain.from_iterable(map(self._recall, self._log.blocks()))

    def _check_budget(self) -> None:
        ledger = self._ledger
        spoken_for = ledger.tally.ticks + len(self._out) * ledger.variables
        if ledger.stop_reason or spoken_for >= ledger.budget:
            ledger.stop(StopReason.MAX_EVALUATIONS)
            raise Stop

    def _use(self, entry: Entry) -> Fitness:
        answer = entry.answer
        fitness = fitness_of(answer.value, answer.violation, self._context.sign)
        self.seen.add(entry)
        self.streak.note(entry)
        self._ledger.count_evaluation(fitness is FAILED)
        if fitness is FAILED:
            self._ledger.explain_failure(answer)
        if self.on_entry:
            self.on_entry(entry)
        return fitness

    def _recall(self, entries: list[Entry]) -> Iterator[tuple[bytes, Fitness]]:
        entries = entries[: bisect_left(entries, self.next_id, key=id_of)]
        for entry, pair in zip(entries, self.seen.extend(entries)[:, :2].tolist(), strict=True):
            self.streak.note(entry)
            if self.on_entry:
                self.on_entry(entry)
            if (fitness := as_fitness(pair)) == FAILED:
                fitness = FAILED
                self._ledger.explain_failure(entry.answer)
            yield entry.candidate, fitness
