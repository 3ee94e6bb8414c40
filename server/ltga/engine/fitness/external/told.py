"""The window of a study. An answer is counted when it is told, in any order, or never."""

from ltga.core.log.log import Log
from ltga.core.trials.entry import Entry
from ltga.engine.accounts.context import Context
from ltga.engine.accounts.individual import FAILED, Fitness
from ltga.engine.fitness.external.window import Window
from ltga.engine.kernels.arrays import Bytes

# A lane gives up on its trial once this many times as many have been asked as are waited for.
PATIENCE, LEAST_PATIENCE = 4, 16


class ToldWindow(Window):
    def __init__(
        self, context: Context, log: Log, first_id: int, pending: dict[int, bytes]
    ) -> None:
        super().__init__(context, log, first_id)
        self.fresh: dict[int, bytes] = {}  # asked, and not yet handed out
        self.known = {entry.candidate for entry in log.entries()} | set(pending.values())
        self._out |= pending
        self._unclaimed = {candidate: id_ for id_, candidate in pending.items()}  # by any lane
        self._awaited: dict[int, Fitness | None] = {}

    @property
    def waiting_lanes(self) -> int:
        return list(self._awaited.values()).count(None)

    def evaluate(self, solution: Bytes) -> Fitness:
        candidate = solution.tobytes()
        id_ = (
            self._unclaimed.pop(candidate) if candidate in self._unclaimed else self._ask(candidate)
        )
        self._awaited[id_], began = None, self.next_id
        try:
            while (fitness := self._awaited[id_]) is None:
                self._ledger.check()
                if self.next_id - began > PATIENCE * len(self._awaited) + LEAST_PATIENCE:
                    return FAILED  # Its answer is still taken, whenever it comes.
                self._context.turns.await_turn()
            return fitness
        finally:
            del self._awaited[id_]

    def ask_without_lane(self, solution: Bytes) -> None:
        self._unclaimed[solution.tobytes()] = self._ask(solution.tobytes())

    def tell(self, entry: Entry) -> Fitness:
        self.next_id = max(self.next_id, entry.id + 1)
        self.known.add(entry.candidate)
        self._out.pop(entry.id, None)
        if self._unclaimed.get(entry.candidate) == entry.id:
            del self._unclaimed[entry.candidate]
        fitness = self._use(entry)
        self.on_unasked(entry.candidate, fitness)
        if entry.id in self._awaited:
            self._awaited[entry.id] = fitness
        return fitness

    def drain(self) -> None:
        """No answer waits to be used."""

    def salvage(self) -> None:
        """No answer waits to be used."""

    def _ask(self, candidate: bytes) -> int:
        self._check_budget()
        id_, self.next_id = self.next_id, self.next_id + 1
        self.fresh[id_] = self._out[id_] = candidate
        self.known.add(candidate)
        return id_
