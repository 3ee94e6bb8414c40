"""How soon the page answers with many runs and trials, and how long gRPC calls wait meanwhile.

The store is filled directly. Its newest run has the trials: of eight variables, among them real
and conditional ones, each with an extra, and one in a hundred failed.
"""

import asyncio
import contextlib
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import click
import msgspec
import numpy as np
from harness.markdown import figure, print_table
from harness.server import ServerProcess, Site

from ltga.core.evaluator import Answer
from ltga.core.log.file import CheckpointFile
from ltga.core.log.log import Log
from ltga.core.log.records import Edition
from ltga.core.settings import Settings
from ltga.core.trials.entry import Entry
from ltga.engine import Integer, Real, Variables
from ltga.server import summaries
from ltga.server.store import Store
from ltga.server.workers.protocol import Needs, Plan, Progress
from ltga.v1 import run_pb2, spec_pb2

VARIABLES = Variables.parse(
    {
        "kernel": ["rbf", "poly", "linear"],
        "C": Real(1e-3, 1e3, log=True),
        "gamma": Real(1e-5, 1, log=True, when={"kernel": ["rbf", "poly"]}),
        "degree": Integer(2, 5, when={"kernel": ["poly"]}),
        "trees": Integer(10, 5000),
        **dict.fromkeys(("scale", "shrink", "balance"), bool),
    }
)


async def add_runs(store: Store, count: int) -> str:
    """Gives the id of the newest."""
    plan = Plan(b"", Needs(1, 0, remote=True), None, None)
    for number in range(count):
        problem = spec_pb2.ProblemSpec(plugin="remote")
        run = summaries.created(problem, b"", f"tuning #{number}#", f"user{number % 7}")
        result = run_pb2.Result(stop_reason=run_pb2.STOP_REASON_TARGET, best_fitness=number)
        await store.add(run, "", "", b"", plan)
        await store.finish(run.id, Progress([], b""), result)
    return run.id


def add_trials(path: Path, count: int) -> None:
    random, codec = np.random.default_rng(0), VARIABLES.codec
    rows = codec.canonical(codec.rows_at(random.random((count, len(VARIABLES)))))
    answers = (
        Answer(value, 0.0, "", f'{{"size":{value * 7919 % 1000:.0f}}}', value % 1)
        if id_ % 100
        else Answer.failure(f"error {id_ % 700}")
        for id_, value in enumerate(random.normal(size=count).tolist())
    )
    with CheckpointFile(path) as file:
        file.write({"editions": msgspec.msgpack.encode([Edition.of(VARIABLES, Settings())])})
        Log(file).extend(map(Entry, range(count), map(bytes, rows), answers), VARIABLES.width)


def measure(server: ServerProcess, run_id: str) -> Iterator[list[str]]:
    site, client, run = Site.of(server), server.client(), f"runs/{run_id}"

    def timed(name: str, request: Callable[[], object]) -> list[str]:
        with ThreadPoolExecutor(1) as browser:
            began, longest = time.perf_counter(), 0.0
            answer = browser.submit(lambda: (request(), time.perf_counter())[1])
            while not (longest and answer.done()):
                called = time.perf_counter()
                client.get(run_id)
                longest = max(longest, time.perf_counter() - called)
                time.sleep(0.01)
        return [name, figure(1000 * (answer.result() - began)), figure(1000 * longest)]

    client.get(run_id)
    site.get(f"runs/{site.get('runs')['runs'][1]['id']}/errors")  # starts the reading process
    yield timed("a page of runs", lambda: site.get("runs"))
    yield timed("a search through all runs", lambda: site.get("runs", search="#0#"))
    yield timed("the first look at the trials", lambda: site.get(f"{run}/curves"))
    yield timed("convergence", lambda: site.get(f"{run}/curves"))
    yield timed("the latest errors", lambda: site.get(f"{run}/errors"))
    yield timed("sorted by fitness", lambda: site.get(f"{run}/trials"))
    yield timed("sorted by a real variable", lambda: site.get(f"{run}/trials", sort="value.2"))
    yield timed("sorted by an extra", lambda: site.get(f"{run}/trials", sort="extra.size"))
    yield timed("the next page", lambda: site.get(f"{run}/trials", sort="extra.size", page=1))
    yield timed("the whole download", lambda: site.request("POST", f"/api/{run}/download"))


@click.command(help=__doc__)
@click.option("--runs", default=10_000, type=click.IntRange(2))
@click.option("--trials", default=1_000_000)
def main(runs: int, trials: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with contextlib.closing(Store(Path(folder, "data"))) as store:
            run_id = asyncio.run(add_runs(store, runs))
            add_trials(store.checkpoint(run_id), trials)
        with ServerProcess(folder, web="127.0.0.1:0") as server:
            header = ["request", "ms", "slowest `GetRun` meanwhile, ms"]
            print_table(f"{runs:,} runs, {trials:,} trials", header, measure(server, run_id))


if __name__ == "__main__":
    main()
