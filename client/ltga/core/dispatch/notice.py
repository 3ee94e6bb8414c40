"""What a run's updates say about its evaluators. The texts hold still while their cause lasts."""

import re

from ltga.core.dispatch.dispatcher import Dispatcher
from ltga.core.dispatch.job import Job
from ltga.core.evaluator import LANES_PER_EVALUATOR
from ltga.core.limits import MAX_PARALLELISM

NOTICE_SECONDS = 5.0
IDLE_SHARE = 0.25
# The name of a pool that `Client` or `ltga solve` makes up for one run.
PRIVATE_POOL = re.compile(r"(client|solve)-[0-9a-f]{32}(-constraints)?")
_WAYS_BACK = {
    "client": "if its Python client has ended, use Client.evaluating",
    "solve": "if its command has ended, use: ltga continue RUN [--per-candidate] -- COMMAND",
}


def waiting_for_pool(pool: str) -> str:
    """Nobody else knows of a private pool, so its owner is told how to come back."""
    private = PRIVATE_POOL.fullmatch(pool)
    advice = f"; {_WAYS_BACK[private[1]]}" if private else ""
    return f"waiting for an evaluator to join the pool {pool!r}{advice}"


def notice(dispatcher: Dispatcher, job: Job, now: float, pool: str = "") -> str:
    workers = dispatcher.workers_of(job)
    if not workers:
        after = f" (the last fault: {job.last_fault})" if job.last_fault else ""
        if dispatcher.workers:
            after += "; those in it work only for other owners, or run another program"
        return waiting_for_pool(pool) + after
    if now < job.sampled_until:
        return f"an evaluator failed: {job.sampled_fault}"
    flights = (worker.flight for worker in workers if worker.flight and worker.flight.job is job)
    wait = max((now - flight.sent for flight in flights if flight.wanted), default=0.0)
    if wait > NOTICE_SECONDS and not job.pace.answered:
        return "waiting for the first answer from an evaluator"
    if wait > max(NOTICE_SECONDS, job.pace.patience):
        return "an evaluation is taking far longer than the others"
    if not wait and not any(worker.responsive(now) for worker in workers):
        return "waiting for an evaluator: all are still on earlier work that is overdue"
    if job.program and not all(worker.program for worker in workers):
        return f"some evaluators do not name their program, which may not be {job.program!r}"
    return _idle_notice(dispatcher, job, len(workers))


def _idle_notice(dispatcher: Dispatcher, job: Job, count: int) -> str:
    enough = min(LANES_PER_EVALUATOR * count, MAX_PARALLELISM)
    lanes = sum(other.parallelism or enough for other in dispatcher.jobs)
    if lanes < count or (count > 1 and lanes < enough and dispatcher.idle_share > IDLE_SHARE):
        return (
            f"evaluators sit idle: parallelism is {job.parallelism}, "
            f"and {count} evaluators need about {enough}"
        )
    return ""
