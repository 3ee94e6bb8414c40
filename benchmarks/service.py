"""What the server adds to a run, and how it answers under load.

\b
small     a tiny run from request to result, on a warm server
overhead  the same search embedded, with a checkpoint, and served and streamed
load      GetRun's latency and the server's memory, with many watchers and a long queue
"""

import asyncio
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.synchronize import Event
from pathlib import Path

import click
import numpy as np
import psutil
from harness.markdown import figure, print_table
from harness.processes import SPAWN
from harness.server import ENDLESS, SMALL, ServerProcess, wait_for_evaluations, warm_server

from ltga import engine
from ltga.client import Client, Endpoint
from ltga.v1 import optimizer_pb2, optimizer_pb2_grpc

SEARCHES = {
    "pyramid": {},
    "pyramid, black box": {"black_box": True},
    "ltga": {"algorithm": "ltga", "population": 2000},
}
SPINS = 2500
# Reports every generation, hundreds of times a second.
TALKATIVE = {"problem": "spin-glass", "n": 100, "algorithm": "ils", "max_seconds": 3600}
PROBE_SECONDS = 0.005


def seconds_of(call: Callable[..., object], *arguments: object, **keywords: object) -> float:
    began = time.perf_counter()
    call(*arguments, **keywords)
    return time.perf_counter() - began


def milliseconds(samples: list[float]) -> list[str]:
    return [figure(1000 * value) for value in np.percentile(samples, [50, 99])]


def small(count: int) -> Iterator[list[str]]:
    def embedded() -> None:
        engine.solve(engine.load_problem("trap", n=20, k=4), seed=1, target=20)

    embedded()
    yield ["embedded", *milliseconds([seconds_of(embedded) for _ in range(count)])]
    with warm_server() as server:
        solve = server.client().solve
        samples = [seconds_of(solve, **SMALL, on_update=id) for _ in range(count)]
    yield ["served, with updates", *milliseconds(samples)]


def overhead(client: Client, name: str, seconds: float, repeats: int) -> list[str]:
    """Each way gets the same seed and evaluations, so it does the same search."""
    problem = engine.load_problem("spin-glass", n=SPINS, instance=1)
    settings = SEARCHES[name] | {"seed": 1}
    client.solve(problem, **settings, max_seconds=0.1)
    settings["max_evaluations"] = engine.solve(problem, **settings, max_seconds=seconds).evaluations

    def saved() -> None:
        with tempfile.TemporaryDirectory() as folder:
            engine.solve(problem, **settings, checkpoint=Path(folder, "checkpoint"))

    ways = [
        lambda: engine.solve(problem, **settings),
        saved,
        lambda: client.solve(problem, **settings, on_update=id),
    ]
    rounds = [[seconds_of(way) for way in ways] for _ in range(repeats)]
    plain, *others = (statistics.median(times) for times in zip(*rounds, strict=True))
    return [name, figure(plain), *(f"{other / plain - 1:+.1%}" for other in others)]


def watch(address: str, run_id: str, count: int, watching: Event) -> None:
    """Each watcher has its own connection. The first never reads."""

    async def read(stream: object) -> None:
        async for _ in stream:
            pass

    async def watch_all() -> None:
        request = optimizer_pb2.WatchRunRequest(run_id=run_id)
        channels = [Endpoint(address).aio_channel() for _ in range(count)]
        streams = [optimizer_pb2_grpc.OptimizerServiceStub(c).WatchRun(request) for c in channels]
        await asyncio.gather(*(stream.initial_metadata() for stream in streams))
        watching.set()
        await asyncio.gather(*map(read, streams[1:]))

    asyncio.run(watch_all())


def probed(server: ServerProcess, run_id: str, phase: str, work: Callable[[], object]) -> list[str]:
    client, latencies = server.client(), []
    client.get(run_id)
    with ThreadPoolExecutor(1) as thread:
        began, working = time.perf_counter(), thread.submit(work)
        while not working.done():
            latencies.append(seconds_of(client.get, run_id))
            time.sleep(PROBE_SECONDS)
        working.result()
    memory = psutil.Process(server.process.pid).memory_info().rss / 2**20
    return [phase, figure(time.perf_counter() - began), *milliseconds(latencies), figure(memory)]


def load(watchers: int, queued: int, cycles: int) -> Iterator[list[str]]:
    """One core's run is watched throughout. The queue fills behind the other core's, and drains."""
    with warm_server(cores=2) as server:
        client = server.client()
        watched = client.submit(**TALKATIVE)
        wait_for_evaluations(client, watched)
        yield probed(server, watched, "no watchers", lambda: time.sleep(2))
        watching = SPAWN.Event()
        crowd = SPAWN.Process(target=watch, args=(server.address, watched, watchers, watching))
        crowd.start()
        watching.wait()
        yield probed(server, watched, f"{watchers} watchers", lambda: time.sleep(5))
        for _ in range(cycles):
            hog, last = client.submit(**ENDLESS), []

            def fill(last: list[str] = last) -> None:
                last[:] = [client.submit(**SMALL) for _ in range(queued)][-1:]

            yield probed(server, watched, f"and {queued:,} runs join the queue", fill)
            client.cancel(hog)
            yield probed(server, watched, "and they run", lambda last=last: client.result(*last))
        client.cancel(watched)
        crowd.join()


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(["small", "overhead", "load"]))
@click.option("--repeats", default=3, show_default=True, help="For medians, and cycles of load.")
@click.option("--scale", default=1.0, show_default=True, help="Shrinks durations and run counts.")
def main(parts: tuple[str, ...], repeats: int, scale: float) -> None:
    if not parts or "small" in parts:
        print_table("A small run: ms", ["", "median", "p99"], small(int(500 * scale)))
    if not parts or "overhead" in parts:
        header = ["search", "embedded, s", "with a checkpoint", "served, stored and streamed"]
        with warm_server() as server:
            for seconds in 5 * scale, 10 * scale:
                rows = (overhead(server.client(), name, seconds, repeats) for name in SEARCHES)
                print_table(f"Time added to a {seconds:g}-second run", header, rows)
    if not parts or "load" in parts:
        header = ["load", "seconds", "GetRun median, ms", "GetRun p99, ms", "server's memory, MB"]
        print_table("A server under load", header, load(200, int(1000 * scale), repeats))


if __name__ == "__main__":
    main()
