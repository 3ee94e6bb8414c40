"""How busy slow evaluators are kept: 32 that sleep 10 to 100 ms, beside one at parallelism 1.

The 32 are an executor's threads, which get a parallelism of 64 by default. Evaluators that join a
pool get 16, and `ltga solve --workers 32` sets 96.
"""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import click
import numpy as np
from harness.markdown import figure, print_table
from harness.server import warm_server

from ltga.client import Client


def sleepy_run(client: Client, evaluators: int, lanes: int, seed: int) -> list[float]:
    """The seconds and evaluations to a 100-bit trap's optimum, and the share of time at work."""
    chance, naps = random.Random(seed), []

    def trap(bits: Any) -> int:
        naps.append(nap := chance.uniform(0.01, 0.1))
        time.sleep(nap)
        ones = bits.reshape(-1, 5).sum(axis=1)
        return int(np.where(ones == 5, 5, 4 - ones).sum())

    with ThreadPoolExecutor(evaluators) as threads:
        settings = {"seed": seed, "parallelism": lanes, "target": 100}
        result = client.solve(trap, variables=100, executor=threads, **settings)
    assert result.best_fitness == 100
    # Calls that the run's end cut short count for nothing.
    busy = sum(naps[: result.evaluations]) / (evaluators * result.seconds)
    return [result.seconds, result.evaluations, busy]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--parallelism", "widths", multiple=True, default=[16, 64, 96])
@click.option("--seeds", default=11)
@click.option("--first-seed", default=1000)
def main(widths: list[int], seeds: int, first_seed: int) -> None:
    every_seed = range(first_seed, first_seed + seeds)
    with warm_server() as server, ThreadPoolExecutor(seeds) as side_by_side:
        client = server.client()
        # These sleep nearly all the time, so they can share the machine with each other.
        runs = {(1, 1): list(side_by_side.map(partial(sleepy_run, client, 1, 1), every_seed))}
        for lanes in widths:
            runs[32, lanes] = [sleepy_run(client, 32, lanes, seed) for seed in every_seed]
    medians = {shape: np.median(samples, axis=0) for shape, samples in runs.items()}
    sooner = {shape: medians[1, 1][0] / median[0] for shape, median in medians.items()}
    rows = [
        [*map(str, shape), figure(seconds), f"{count:,.0f}", f"{busy:.0%}", figure(sooner[shape])]
        for shape, (seconds, count, busy) in medians.items()
    ]
    header = ["evaluators", "parallelism", "seconds", "evaluations", "busy", "times sooner"]
    print_table("A 100-bit trap whose evaluations sleep 10 to 100 ms", header, rows)


if __name__ == "__main__":
    main()
