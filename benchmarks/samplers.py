"""LtgaSampler beside Optuna's own samplers, on define-by-run objectives whose minimum is 0."""

import math
import statistics
import time

import click
import optuna
from harness.markdown import figure, print_table

from ltga.integrations.optuna import LtgaSampler


def mixed(trial):
    rate = math.log10(trial.suggest_float("rate", 1e-6, 1, log=True))
    width = math.log2(trial.suggest_int("width", 8, 2048, log=True))
    share = trial.suggest_float("share", 0, 1, step=0.05)
    kind = trial.suggest_categorical("kind", list("abcde"))
    return (rate + width / 2) ** 2 + (width - 7) ** 2 / 4 + abs(share - 0.35) + (kind != "d")


def branches(trial):
    model = trial.suggest_categorical("model", ["linear", "forest", "kernel", "boosted"])
    floor, count = {"linear": (0.3, 1), "forest": (0.2, 2), "kernel": (0.1, 3)}.get(model, (0, 4))
    values = [trial.suggest_float(f"{model}_{i}", 0, 1) for i in range(count)]
    return floor + sum((value - 0.2 - 0.15 * i) ** 2 for i, value in enumerate(values))


def layers(trial):
    depth = trial.suggest_int("depth", 1, 5)
    widths = [trial.suggest_int(f"width_{i}", 4, 512, log=True) for i in range(depth)]
    misses = [math.log2(width) - 8 + i for i, width in enumerate(widths)]
    return abs(depth - 3) / 2 + statistics.fmean(miss**2 for miss in misses) / 4


def nested_range(trial):
    low = trial.suggest_float("low", 0, 1)
    middle = trial.suggest_float("middle", low, 2)
    high = trial.suggest_float("high", middle, 3)
    return (low - 0.6) ** 2 + (middle - 1.1) ** 2 + (high - 1.4) ** 2


def flags(trial):
    on = [trial.suggest_categorical(f"flag_{i}", [False, True]) for i in range(30)]
    return sum(on[i] == on[i + 1] for i in range(29)) + on[0]


def rastrigin(trial):
    values = [trial.suggest_float(f"x{i}", -4, 6) for i in range(5)]
    return sum(x**2 + 10 - 10 * math.cos(2 * math.pi * x) for x in values)


def pruned(trial):
    final = mixed(trial)
    for step in range(5):
        trial.report(final + 1 / (1 + step), step)
        if trial.should_prune():
            raise optuna.TrialPruned
    return final


OBJECTIVES = {
    f.__name__: f for f in (mixed, branches, layers, nested_range, flags, rastrigin, pruned)
}
SAMPLERS = {
    "ltga": LtgaSampler,
    "TPE": optuna.samplers.TPESampler,
    "random": optuna.samplers.RandomSampler,
}


def row(objective, trials, seeds):
    bests, costs = [], []
    for sampler in SAMPLERS.values():
        began = time.process_time()
        studies = [optuna.create_study(sampler=sampler(seed=seed)) for seed in range(seeds)]
        for study in studies:
            study.optimize(objective, trials)
        costs.append(1000 * (time.process_time() - began) / seeds / trials)
        bests.append(statistics.median(study.best_value for study in studies))
    return [objective.__name__, *map(figure, bests + costs)]


@click.command(help=__doc__)
@click.option("--trials", default=100)
@click.option("--seeds", default=15)
@click.option("--objective", "names", multiple=True, type=click.Choice(OBJECTIVES))
def main(trials, seeds, names):
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    optuna.create_study(sampler=LtgaSampler()).optimize(mixed, 20)  # loads the kernels
    print_table(
        f"Median best of {trials} trials, and CPU time for each",
        ["objective", *SAMPLERS, *(f"{name}, ms" for name in SAMPLERS)],
        (row(OBJECTIVES[name], trials, seeds) for name in names or OBJECTIVES),
    )


if __name__ == "__main__":
    main()
