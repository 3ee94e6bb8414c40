"""The best value within a small budget of evaluations: ltga's defaults beside other optimizers.

The problems are the 25 PBO problems of `ioh` at 100 bits, shuffled and XOR-shifted, and the two
examples. Optimizers are ranked on each by their median over seeds. EA is the (1+1) EA, nevergrad
its DiscreteLenglerOnePlusOne, and optuna its NSGA-II.

The whole takes hours: nevergrad, optuna and feature-selection cost milliseconds an evaluation.
"""

import statistics
import time
from collections.abc import Sequence
from dataclasses import dataclass

import click
import joblib
import numpy as np
from harness.budgeted import LARGEST_BUDGET, OPTIMIZERS
from harness.markdown import ABSENT, figure, print_table
from harness.tasks import TASKS, Meter
from scipy.stats import mannwhitneyu, rankdata

SIGNIFICANCE = 0.01
PEERS = [name for name in OPTIMIZERS if name != "ltga"]


@dataclass(frozen=True)
class Outcome:
    best: float
    own_microseconds: float  # for each evaluation, outside the function


def spend(optimizer: str, task: str, budget: int, seed: int) -> Outcome:
    meter = Meter(TASKS[task](seed))
    began = time.perf_counter()
    OPTIMIZERS[optimizer](meter, budget, seed)
    own_seconds = time.perf_counter() - began - meter.seconds
    return Outcome(max(meter.answers[:budget]), 1e6 * own_seconds / len(meter.answers))


Outcomes = dict[str, dict[str, list[Outcome]]]  # by task, then optimizer


def print_values(budget: int, names: Sequence[str], outcomes: Outcomes) -> None:
    lines, ranks, lost = [], [], []
    for task, by_optimizer in outcomes.items():
        bests = {name: [outcome.best for outcome in by_optimizer[name]] for name in names}
        medians = np.median(list(bests.values()), axis=1)
        ranks.append(rankdata(-medians))
        p = ABSENT
        if "EA" in bests:
            chance = mannwhitneyu(bests["EA"], bests["ltga"], alternative="greater").pvalue
            lost += [task] * bool(chance < SIGNIFICANCE)
            p = f"{chance:.2g}"
        cells = [f"**{m:.5g}**" if m == medians.max() else f"{m:.5g}" for m in medians]
        lines.append([task, *cells, p])
    lines.append(["mean rank", *map(figure, np.mean(ranks, axis=0)), ""])
    print_table(f"Best of {budget:,} evaluations", ["problem", *names, "p, EA is better"], lines)
    if "EA" in names:
        verdict = ", ".join(lost) or "no problem"
        print(f"\nThe EA beats ltga (one-sided Mann-Whitney, p < {SIGNIFICANCE}) on: {verdict}.")


def print_costs(budget: int, names: Sequence[str], outcomes: Outcomes) -> None:
    lines = []
    for name in names:
        costs = {
            task: statistics.median(outcome.own_microseconds for outcome in by_optimizer[name])
            for task, by_optimizer in outcomes.items()
        }
        worst = max(costs, key=costs.get)
        typical = statistics.median(costs.values())
        lines.append([name, figure(typical), f"{figure(costs[worst])} ({worst})"])
    title = f"Own microseconds an evaluation, over {budget:,}"
    print_table(title, ["optimizer", "median problem", "worst problem"], lines)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--budget", "budgets", multiple=True, default=[300, 2000, 20_000])
@click.option("--row", "tasks", multiple=True, type=click.Choice(list(TASKS)), help="Default: all.")
@click.option("--skip", multiple=True, type=click.Choice(list(TASKS)), metavar="ROW")
@click.option("--peer", "peers", multiple=True, type=click.Choice(PEERS), default=PEERS)
@click.option("--seeds", default=11)
@click.option("--first-seed", default=1000)
@click.option("--keep", metavar="FOLDER", help="Keep the peers' outcomes here, and reuse them.")
def main(budgets, tasks, skip, peers, seeds, first_seed, keep) -> None:
    spend_as_peer = joblib.Memory(keep, verbose=0).cache(spend)
    print(f"Medians of {seeds} seeds from {first_seed}.")
    spend("ltga", "LABS", max(budgets), 0)  # so that no measured run loads or compiles
    for budget in budgets:
        names = ["ltga", *(peer for peer in peers if budget <= LARGEST_BUDGET.get(peer, budget))]
        outcomes = {
            task: {
                name: [
                    (spend if name == "ltga" else spend_as_peer)(name, task, budget, seed)
                    for seed in range(first_seed, first_seed + seeds)
                ]
                for name in names
            }
            for task in tasks or TASKS
            if task not in skip
        }
        print_values(budget, names, outcomes)
        print_costs(budget, names, outcomes)


if __name__ == "__main__":
    main()
