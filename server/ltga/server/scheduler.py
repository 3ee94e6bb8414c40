"""Which runs go now: first come, first served, within the cores and the memory."""

import asyncio
from dataclasses import dataclass, field

from ltga.server.workers.protocol import Needs


@dataclass(eq=False)
class Ticket:
    needs: Needs
    admitted: asyncio.Event = field(default_factory=asyncio.Event)


@dataclass
class _Line:
    capacity: int
    used: int = 0
    waiting: dict[Ticket, None] = field(default_factory=dict)  # a set that keeps its order

    def share(self, needs: Needs) -> int:
        return 1 if needs.remote else min(needs.threads, self.capacity)


class Scheduler:
    """Runs on evaluators mostly wait, so they have a line of their own and hold no core."""

    def __init__(self, cores: int, remote_runs: int, memory: int) -> None:
        self._lines = {False: _Line(cores), True: _Line(remote_runs)}
        self._memory = memory
        self._reserved = 0

    @property
    def queued(self) -> int:
        return sum(len(line.waiting) for line in self._lines.values())

    def enter(self, needs: Needs) -> Ticket:
        ticket = Ticket(needs)
        self._lines[needs.remote].waiting[ticket] = None
        self._admit()
        return ticket

    def leave(self, ticket: Ticket) -> None:
        line = self._lines[ticket.needs.remote]
        if ticket.admitted.is_set():
            line.used -= line.share(ticket.needs)
            self._reserved -= ticket.needs.memory
        else:
            del line.waiting[ticket]
        self._admit()

    def _admit(self) -> None:
        for line in self._lines.values():
            while (ticket := next(iter(line.waiting), None)) and self._fits(line, ticket.needs):
                del line.waiting[ticket]
                line.used += line.share(ticket.needs)
                self._reserved += ticket.needs.memory
                ticket.admitted.set()

    def _fits(self, line: _Line, needs: Needs) -> bool:
        # A run accepted when the server had more memory must be refused in its turn, not wait on.
        has_memory = self._reserved == 0 or self._reserved + needs.memory <= self._memory
        return has_memory and line.used + line.share(needs) <= line.capacity
