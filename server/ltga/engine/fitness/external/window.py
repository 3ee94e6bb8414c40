"""The candidates that are out for evaluation, and the counting of their answers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator

from ltga.core.log.entry import Entry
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
        for entry in self._log.entries():
            if entry.id >= self.next_id:
                return
            yield entry.candidate, self._note(entry)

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
