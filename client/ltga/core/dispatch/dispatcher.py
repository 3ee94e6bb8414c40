"""Shares a pool's workers among its jobs, and hands on the work of those that fail."""

from __future__ import annotations

from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ltga.core.dispatch.batch import Batch, Blame, Fault, too_slow
from ltga.core.dispatch.job import Job, Work
from ltga.core.evaluator import Answers

TICK_SECONDS = 0.025
MAX_CREDIT_SECONDS = 1.0  # how much of its unused share a job may claim later


@dataclass(eq=False)
class Flight:
    """Work in one worker's hands."""

    job: Job
    work: Work
    sent: float
    charged: float
    expired: bool = False

    @property
    def wanted(self) -> bool:
        return not self.expired and self.work in self.job.out


@dataclass(eq=False)
class Worker:
    """An evaluator that takes one batch at a time. `send` must neither wait nor call back."""

    send: Callable[[Batch], None]
    keeps_deadline: bool = False
    origin: str = ""  # workers of one origin may well freeze together
    program: str = ""  # what it says that it evaluates
    name: str = ""  # of the token that it came with
    only_for: str | None = None  # the one owner whose jobs it takes, if it does not take all
    proven: bool = False  # it has answered, and has not broken down since
    flight: Flight | None = None
    answered: int = 0  # candidates

    def serves(self, job: Job) -> bool:
        is_other_program = self.program and job.program and self.program != job.program
        return self.only_for in (None, job.owner) and not is_other_program

    def responsive(self, now: float) -> bool:
        flight = self.flight
        return not flight or (not flight.expired and now - flight.sent < flight.job.pace.patience)


class Dispatcher:
    """Its driver reports events, then calls `dispatch`, and calls `tick` every TICK_SECONDS.

    Without `second_opinions`, work is never given to another worker for being slow.
    """

    def __init__(self, *, second_opinions: bool = True) -> None:
        self.jobs: list[Job] = []
        self.workers: set[Worker] = set()
        self.idle_share = 0.0  # of the workers, over the last second or so
        self._second_opinions = second_opinions
        # Last is the latest to answer, the likeliest alive.
        self._idle: OrderedDict[Worker, None] = OrderedDict()
        self._counts: Counter[str | None] = Counter()  # of workers, by `only_for`
        self._fair_usage = 0.0

    def open(self, job: Job) -> None:
        job.used = self._fair_usage
        self.jobs.append(job)

    def close(self, job: Job) -> None:
        job.abandon()
        self.jobs.remove(job)

    def submit(self, job: Job, ids: NDArray[np.int64], candidates: NDArray[np.uint8]) -> None:
        job.used = max(job.used, self._fair_usage - MAX_CREDIT_SECONDS)
        job.add(ids, candidates)

    def join(self, worker: Worker) -> None:
        self.workers.add(worker)
        self._counts[worker.only_for] += 1
        self._rest_unproven(worker)

    def count_for(self, owner: str) -> int:
        return self._counts[None] + self._counts[owner]

    def workers_of(self, job: Job) -> list[Worker]:
        return [worker for worker in self.workers if worker.serves(job)]

    def programs(self, name: str) -> set[str]:
        """Those that its workers name, and that its jobs have had answers from.

        A program that is run for one owner alone binds nobody of another name.
        """
        named = {(worker.program, worker.only_for) for worker in self.workers}
        named |= {(job.program, job.program_for) for job in self.jobs}
        return {program for program, only_for in named if program and only_for in (None, name)}

    def decline(self, worker: Worker, now: float) -> None:
        """Takes back what the worker holds, through no fault of the candidates."""
        if (flight := worker.flight) and flight.wanted:
            flight.job.used -= flight.charged
            flight.work.holders.remove(worker.origin)
            if not flight.work.holders:
                flight.job.requeue(flight.work, flight.work.blame, now)
            flight.expired = True

    def leave(self, worker: Worker, fault: Fault, now: float) -> None:
        if worker.flight:
            self.fail(worker, fault, now)
        self.workers.remove(worker)
        self._counts[worker.only_for] -= 1
        del self._idle[worker]

    def answer(self, worker: Worker, answers: Answers, now: float) -> None:
        self._check_deadline(worker, now)
        if worker.flight and not worker.serves(worker.flight.job):
            self.decline(worker, now)  # another program has answered the job in the meantime
        flight, worker.flight = worker.flight, None
        worker.proven = True
        worker.answered += len(answers.ids)
        self._idle[worker] = None
        if flight and flight.wanted:
            flight.job.used += now - flight.sent - flight.charged
            flight.job.pace.record(len(answers.ids), now - flight.sent)
            if answers.durations is None:
                answers = answers.timed(now - flight.sent)
            if worker.program and not flight.job.program and np.isfinite(answers.values).any():
                flight.job.program, flight.job.program_for = worker.program, worker.only_for
            flight.job.finish(flight.work, answers)

    def fail(self, worker: Worker, fault: Fault, now: float) -> None:
        if worker.flight and worker.flight.wanted:
            self._take_back(worker, worker.flight, fault, now)
        worker.flight = None
        self._rest_unproven(worker)

    def tick(self, now: float) -> None:
        for worker in self.workers:
            self._check_deadline(worker, now)
        self.dispatch(now)
        idle = len(self._idle) / len(self.workers) if self.workers else 0.0
        self.idle_share += TICK_SECONDS * (idle - self.idle_share)

    def dispatch(self, now: float) -> None:
        while self._idle and self._dispatch_one(now):
            pass

    def _rest_unproven(self, worker: Worker) -> None:
        worker.proven = False
        self._idle[worker] = None
        self._idle.move_to_end(worker, last=False)

    def _dispatch_one(self, now: float) -> bool:
        for job in sorted(self.jobs, key=lambda job: job.used):
            likeliest = next(self._idle_for(job), None)
            if likeliest and (work := self._next_work(job, likeliest, now)):
                elsewhere = (
                    each for each in self._idle_for(job) if each.origin not in work.holders
                )
                self._send(next(elsewhere, likeliest), job, work, now)
                return True
        return False

    def _idle_for(self, job: Job) -> Iterator[Worker]:
        return (worker for worker in reversed(self._idle) if worker.serves(job))

    def _next_work(self, job: Job, worker: Worker, now: float) -> Work | None:
        def trusted(work: Work) -> bool:
            # A broken evaluator is always free. It must not use up a candidate's tries.
            if not work.suspect or worker.proven:
                return True
            return not any(each.proven and each.responsive(now) for each in self.workers_of(job))

        if self._second_opinions and (work := job.overdue(now)) and trusted(work):
            return work
        return job.take_retry(now, trusted) or job.take_fresh(self.count_for(job.owner))

    def _send(self, worker: Worker, job: Job, work: Work, now: float) -> None:
        del self._idle[worker]
        expected = job.pace.seconds_each * len(work.ids)
        self._fair_usage = max(self._fair_usage, job.used)
        job.used += expected
        job.mark_sent(work, worker.origin, now)
        worker.flight = Flight(job, work, now, expected)
        worker.send(Batch(work.ids, work.candidates, job.variables, job.timeout, job.objectives))

    def _check_deadline(self, worker: Worker, now: float) -> None:
        flight = worker.flight
        if not flight or worker.keeps_deadline or not (timeout := flight.job.timeout):
            return
        if flight.wanted and now - flight.sent > timeout:
            self._take_back(worker, flight, Fault(too_slow(timeout), Blame.LATE), now)
            flight.expired = True

    def _take_back(self, worker: Worker, flight: Flight, fault: Fault, now: float) -> None:
        flight.job.used += now - flight.sent - flight.charged
        flight.work.holders.remove(worker.origin)
        others = (
            other is not worker and other.serves(flight.job) and other.responsive(now)
            for other in self.workers
        )
        last_chance = fault.blame is Blame.LATE and not (self._second_opinions and any(others))
        flight.job.retry(flight.work, fault, now, last_chance=last_chance)
