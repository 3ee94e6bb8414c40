"""Which runs go now: first come, first served, within the cores and the memory."""

import asyncio
import time
from collections import OrderedDict
from dataclasses import dataclass, field

from ltga.server.workers.protocol import Needs


@dataclass(eq=False)
class Ticket:
    needs: Needs
    admitted: asyncio.Event = field(default_factory=asyncio.Event)
    since: float = field(default_factory=time.monotonic)


@dataclass
class Line:
    slots: int
    memory: int
    slots_taken: int = 0
    memory_taken: int = 0
    waiting: OrderedDict[Ticket, None] = field(default_factory=OrderedDict)

    def enter(self, ticket: Ticket) -> None:
        self.waiting[ticket] = None
        self._admit()

    def leave(self, ticket: Ticket) -> None:
        if ticket.admitted.is_set():
            self.slots_taken -= self._slots_for(ticket.needs)
            self.memory_taken -= ticket.needs.memory
            ticket.admitted.clear()
        else:
            self.waiting.pop(ticket, None)
        self._admit()

    def longest_wait(self, now: float) -> float:
        return next((now - ticket.since for ticket in self.waiting), 0.0)

    def _admit(self) -> None:
        while (ticket := next(iter(self.waiting), None)) and self._fits(ticket.needs):
            del self.waiting[ticket]
            self.slots_taken += self._slots_for(ticket.needs)
            self.memory_taken += ticket.needs.memory
            ticket.admitted.set()

    def _fits(self, needs: Needs) -> bool:
        # A run accepted when the server had more memory must be refused in its turn, not wait on.
        has_memory = self.slots_taken == 0 or self.memory_taken + needs.memory <= self.memory
        return has_memory and self.slots_taken + self._slots_for(needs) <= self.slots

    def _slots_for(self, needs: Needs) -> int:
        return 1 if needs.remote else min(needs.threads, self.slots)


class Scheduler:
    """Runs on evaluators may wait for days, so they have a line of their own, and hold back no
    other run."""

    def __init__(self, cores: int, remote_runs: int, memory: int) -> None:
        self.lines = {False: Line(cores, memory), True: Line(remote_runs, memory)}  # by `remote`

    @property
    def queued(self) -> int:
        return sum(len(line.waiting) for line in self.lines.values())

    @property
    def remote_runs_wait(self) -> bool:
        return bool(self.lines[True].waiting)

    def enter(self, needs: Needs) -> Ticket:
        ticket = Ticket(needs)
        self.lines[needs.remote].enter(ticket)
        return ticket

    def leave(self, ticket: Ticket) -> None:
        """Does nothing if the ticket has left already."""
        self.lines[ticket.needs.remote].leave(ticket)
