"""One run's candidates, from their submission until each has exactly one answer."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ltga.core.dispatch.batch import BLAME_LIMIT, Blame, Fault, failed
from ltga.core.dispatch.capacity import capacity_of
from ltga.core.dispatch.pace import Pace
from ltga.core.evaluator import Answers
from ltga.core.variables import Variables

COPY_BACK_OFF = 3
# Evaluators often die together. This lets the news arrive before their work is handed on.
LOSS_DELAY = 0.05
FAULT_SECONDS = 5.0


@dataclass(eq=False)
class Work:
    """Candidates that travel together."""

    ids: NDArray[np.int64]
    candidates: NDArray[np.uint8]
    faults: int = 0
    blame: int = 0
    not_before: float = 0.0
    holders: list[str] = field(default_factory=list)  # the origins of the workers now on it

    @property
    def suspect(self) -> bool:
        return self.faults > 1


class Job:
    def __init__(
        self,
        variables: Variables,
        deliver: Callable[[Answers], None],
        timeout: float | None = None,
        parallelism: int | None = None,
        objectives: tuple[str, ...] = (),
        owner: str = "",
    ) -> None:
        self.owner = owner
        self.variables = variables
        self.objectives = objectives  # their names, if there are several
        self.timeout = timeout
        self.parallelism = parallelism
        self.pace = Pace(timeout)
        self.unanswered = 0
        self.program = ""  # the one that has given it fitness, if that has a name
        self.program_for: str | None = None  # the `only_for` of the worker that ran that program
        self.last_fault = ""
        self.sampled_fault = ""  # one every FAULT_SECONDS, so that many make no flood of notices
        self.sampled_until = -np.inf
        self.used = 0.0  # seconds of evaluators' time, by which a pool is shared
        self.out: dict[Work, float] = {}  # when each was last sent, earliest first
        self._deliver = deliver
        self._fresh: deque[Work] = deque()
        self._fresh_count = 0
        self._retries: deque[Work] = deque()
        self._largest_batch = capacity_of(variables).candidates

    def add(self, ids: NDArray[np.int64], candidates: NDArray[np.uint8]) -> None:
        self._fresh.append(Work(ids, candidates))
        self._fresh_count += len(ids)
        self.unanswered += len(ids)

    def overdue(self, now: float) -> Work | None:
        """Work that another evaluator should get as well.

        Nothing tells a frozen evaluator from a busy one, so the first keeps it too.
        """
        patience = self.pace.patience
        for work, sent in self.out.items():
            if now - sent < patience:
                break
            copies = len(work.holders) - 1
            # Under a deadline one copy is enough, or a hanging candidate would hold up many.
            deadline = self.timeout if self.timeout and (copies or work.faults) else 0.0
            if now - sent >= patience * COPY_BACK_OFF**copies + deadline:
                return work
        return None

    def take_retry(self, now: float, trusted: Callable[[Work], bool]) -> Work | None:
        if self._retries and self._retries[0].not_before <= now and trusted(self._retries[0]):
            return self._retries.popleft()
        return None

    def take_fresh(self, workers: int) -> Work | None:
        if not self._fresh_count:
            return None
        even_share = -(-self.unanswered // workers)
        wanted = self.pace.batch_size(min(self._fresh_count, even_share, self._largest_batch))
        self._fresh_count -= wanted
        parts = []
        while wanted:
            part = self._fresh.popleft()
            if len(part.ids) > wanted:
                self._fresh.appendleft(Work(part.ids[wanted:], part.candidates[wanted:]))
                part = Work(part.ids[:wanted], part.candidates[:wanted])
            parts.append(part)
            wanted -= len(part.ids)
        if len(parts) == 1:
            return parts[0]
        ids = np.concatenate([part.ids for part in parts])
        return Work(ids, np.concatenate([part.candidates for part in parts]))

    def mark_sent(self, work: Work, origin: str, now: float) -> None:
        work.holders.append(origin)
        self.out.pop(work, None)
        self.out[work] = now

    def finish(self, work: Work, answers: Answers) -> None:
        del self.out[work]
        self.unanswered -= len(work.ids)
        self._deliver(answers)

    def retry(self, work: Work, fault: Fault, now: float, *, last_chance: bool = False) -> None:
        """Tries each candidate again by itself, so that only a guilty one gathers blame."""
        self.last_fault = str(fault)
        if now >= self.sampled_until:
            self.sampled_fault, self.sampled_until = str(fault), now + FAULT_SECONDS
        alone = len(work.ids) == 1
        work.faults += 1
        work.blame += fault.blame
        if alone and (last_chance or work.blame >= BLAME_LIMIT):
            tries = f" (tried {work.faults} times)" if work.faults > 1 else ""
            self.finish(work, failed(work.ids, f"{fault}{tries}"))
        elif not work.holders:
            # A batch may overrun the deadline though none of its candidates does.
            blame = work.blame if alone else 0 if fault.blame is Blame.LATE else fault.blame
            delay = LOSS_DELAY * min(work.faults, 10) if fault.blame <= Blame.LOST else 0.0
            self.requeue(work, blame, now + delay)

    def requeue(self, work: Work, blame: int, not_before: float) -> None:
        del self.out[work]
        rows = zip(work.ids[:, None], work.candidates[:, None], strict=True)
        self._retries.extend(Work(*row, work.faults, blame, not_before) for row in rows)

    def abandon(self) -> None:
        """Whatever evaluators still say of this job's work is ignored."""
        self.out.clear()
