"""The server's numbers, for Prometheus. They are gathered when asked for, and cost nothing else."""

import time
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from aiohttp import web
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.exposition import choose_encoder
from prometheus_client.registry import Collector

from ltga.client.run import RunState
from ltga.core.dispatch.notice import PRIVATE_POOL
from ltga.server.execution import Facilities
from ltga.server.runs import Runs
from ltga.server.web.guard import Guard

_COUNTS = {
    "evaluations": "Calls of an objective, by all runs since the server started.",
    "failed_evaluations": "Those of them that gave no fitness.",
    "partial_evaluations": "Evaluations of only the terms that a change touched.",
}

Samples = Mapping[Any, float]  # by a tuple of the labels' values


def application(runs: Runs, facilities: Facilities, guard: Guard) -> web.Application:
    async def scrape(request: web.Request) -> web.Response:
        registry = CollectorRegistry()
        registry.register(_Scrape(runs, facilities, await facilities.store.count_by_state()))
        ProcessCollector(registry=registry)
        encode, content_type = choose_encoder(request.headers.get("Accept", ""))
        return web.Response(body=encode(registry), headers={"Content-Type": content_type})

    served = web.Application(middlewares=[guard.admit])
    served.add_routes([web.get("/metrics", scrape)])
    return served


@dataclass(eq=False)
class _Scrape(Collector):
    runs: Runs
    facilities: Facilities
    stored: Mapping[str, int]  # runs by state, with the running ones as queued

    def collect(self) -> Iterator[Metric]:
        yield from self._of_runs()
        yield from self._of_queues()
        yield from self._of_pools()

    def _of_runs(self) -> Iterator[Metric]:
        states = {(state.value,): self.stored.get(state, 0) for state in RunState}
        states["running",] = running = min(len(self.runs.running), states["queued",])
        states["queued",] -= running
        yield _gauge("runs", "Runs in the store.", ["state"], states)
        totals = self.runs.totals()
        for name, meaning in _COUNTS.items():
            yield CounterMetricFamily(f"ltga_{name}", meaning, totals[name])

    def _of_queues(self) -> Iterator[Metric]:
        scheduler, now = self.facilities.scheduler, time.monotonic()
        lines = {("local",): scheduler.lines[False], ("remote",): scheduler.lines[True]}
        for name, meaning, read in (
            ("length", "Runs that wait for their turn.", lambda line: len(line.waiting)),
            ("wait_seconds", "How long the first has waited.", lambda line: line.longest_wait(now)),
            ("slots", "Cores, or places for runs on evaluators.", lambda line: line.slots),
            ("slots_taken", "Those in use.", lambda line: line.slots_taken),
            ("memory_bytes", "Memory for runs.", lambda line: line.memory),
            ("memory_taken_bytes", "That which is set aside.", lambda line: line.memory_taken),
        ):
            samples = {queue: read(line) for queue, line in lines.items()}
            yield _gauge(f"queue_{name}", meaning, ["queue"], samples)

    def _of_pools(self) -> Iterator[Metric]:
        evaluators: Counter[tuple[str, ...]] = Counter()
        candidates: Counter[tuple[str, ...]] = Counter()
        for name, dispatcher in self.facilities.pools.dispatchers.items():
            # A series for the pool of each run would swamp Prometheus.
            pool = "(private)" if PRIVATE_POOL.fullmatch(name) else name
            busy = sum(worker.flight is not None for worker in dispatcher.workers)
            evaluators[pool, "busy"] += busy
            evaluators[pool, "idle"] += len(dispatcher.workers) - busy
            out = sum(len(work.ids) for job in dispatcher.jobs for work in job.out)
            candidates[pool, "out"] += out
            candidates[pool, "waiting"] += sum(job.unanswered for job in dispatcher.jobs) - out
        yield _gauge("evaluators", "Evaluators in a pool.", ["pool", "state"], evaluators)
        yield _gauge("candidates", "Those without an answer.", ["pool", "state"], candidates)


def _gauge(name: str, meaning: str, labels: list[str], samples: Samples) -> Metric:
    family = GaugeMetricFamily(f"ltga_{name}", meaning, labels=labels)
    for values, number in samples.items():
        family.add_metric(values, number)
    return family
