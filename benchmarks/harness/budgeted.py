"""Optimizers that spend a budget of evaluations on a Python function."""

import gomea
import nevergrad
import numpy as np
import optuna

from harness.tasks import Meter


def ltga(meter: Meter, budget: int, seed: int) -> None:
    from ltga.engine import solve

    solve(meter, variables=meter.sizes, max_evaluations=budget, seed=seed)


def one_plus_one(meter: Meter, budget: int, seed: int) -> None:
    """Changes each variable with probability 1/n, never wastes a call on a copy, accepts ties."""
    rng = np.random.default_rng(seed)
    sizes = np.array(meter.sizes)
    parent = rng.integers(sizes)
    fitness = meter(parent)
    while len(meter.answers) < budget:
        changed = np.flatnonzero(rng.random(len(sizes)) < 1 / len(sizes))
        if len(changed):
            child = parent.copy()
            child[changed] = (child[changed] + rng.integers(1, sizes[changed])) % sizes[changed]
            if (answer := meter(child)) >= fitness:
                parent, fitness = child, answer


def linkage_tree_gomea(meter: Meter, budget: int, seed: int) -> None:
    sizes = np.array(meter.sizes)

    # It has one alphabet for all variables, so smaller ones wrap around.
    class Fitness(gomea.fitness.BBOFitnessFunctionDiscrete):
        def objective_function(self, objective, variables):
            return meter(variables % sizes)

    tree = gomea.linkage.LinkageTree("NMI", True)
    gomea.DiscreteGOMEA(
        fitness=Fitness(len(sizes), alphabet_size=max(meter.sizes)),
        linkage_model=tree,
        random_seed=seed,
        max_number_of_evaluations=budget,
        generational_statistics=False,
    ).run()


def lengler(meter: Meter, budget: int, seed: int) -> None:
    sizes = np.array(meter.sizes)
    space = nevergrad.p.TransitionChoice(range(sizes.max()), repetitions=len(sizes), ordered=False)
    space.random_state = np.random.RandomState(seed)
    optimizer = nevergrad.optimizers.DiscreteLenglerOnePlusOne(space, budget)
    optimizer.minimize(lambda solution: -meter(solution % sizes))


def nsga_ii(meter: Meter, budget: int, seed: int) -> None:
    def objective(trial: optuna.Trial) -> float:
        choices = enumerate(meter.sizes)
        return meter([trial.suggest_categorical(str(i), range(size)) for i, size in choices])

    optuna.logging.set_verbosity(optuna.logging.WARNING)
    study = optuna.create_study(
        direction="maximize", sampler=optuna.samplers.NSGAIISampler(seed=seed)
    )
    study.optimize(objective, n_trials=budget)


OPTIMIZERS = {
    "ltga": ltga,
    "EA": one_plus_one,
    "gomea": linkage_tree_gomea,
    "nevergrad": lengler,
    "optuna": nsga_ii,
}
# These spend milliseconds of their own on an evaluation.
LARGEST_BUDGET = {"nevergrad": 2000, "optuna": 2000}
