"""The rank of the best point found on measured landscapes, after few evaluations.

A landscape is an .npz of every point's measured value, with NaN where a point is invalid. Asking
for such a point costs an evaluation. Rank 1 is the optimum; figures are geometric means over seeds.
"""

import json
import time
from pathlib import Path

import click
import numpy as np
from harness.markdown import figure, print_table
from scipy.stats import gmean

from ltga.engine import solve

FOLDER = Path(__file__).parents[2] / "shared/landscapes"
BUDGETS = (50, 100, 200)


class Landscape:
    def __init__(self, path: Path) -> None:
        stored = np.load(path)
        self.variables = json.loads(str(stored["variables"]))
        direction, *_ = json.loads(str(stored["objectives"])).values()
        self.values = stored["values"][0] * (1 if direction == "maximize" else -1)

    def ranks(self, seed: int, parallelism: int) -> list[int]:
        answers = []

        def look_up(point: dict) -> float:
            place = tuple(listed.index(point[name]) for name, listed in self.variables.items())
            answers.append(float(self.values[place]))
            return answers[-1]

        solve(
            look_up,
            variables=self.variables,
            seed=seed,
            parallelism=parallelism,
            max_evaluations=max(BUDGETS),
        )
        bests = np.maximum.accumulate(np.nan_to_num(answers, nan=-np.inf))
        return [1 + int((self.values > bests[budget - 1]).sum()) for budget in BUDGETS]


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--folder", type=click.Path(exists=True, path_type=Path), default=FOLDER)
@click.option("--parallelism", "widths", multiple=True, default=[1, 16])
@click.option("--seeds", default=21)
@click.option("--first-seed", default=1000)
def main(folder, widths, seeds, first_seed) -> None:
    landscapes = {path.stem: Landscape(path) for path in sorted(folder.glob("*.npz"))}
    next(iter(landscapes.values())).ranks(0, 1)  # so that no measured run loads or compiles
    for parallelism in widths:
        began = time.process_time()
        ranks = {
            name: gmean([each.ranks(first_seed + run, parallelism) for run in range(seeds)])
            for name, each in landscapes.items()
        }
        cost = (time.process_time() - began) / (len(ranks) * seeds * max(BUDGETS))
        ranks["all"] = gmean(list(ranks.values()))
        print_table(
            f"Rank at parallelism {parallelism}, {seeds} seeds from {first_seed}",
            ["landscape", *map(str, BUDGETS)],
            ([name, *map(figure, row)] for name, row in ranks.items()),
        )
        print(f"\n{figure(1000 * cost)} ms of processor time an evaluation.")


if __name__ == "__main__":
    main()
