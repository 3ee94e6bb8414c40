"""`gomea`, and simulated annealing from `dwave-samplers`."""

import tempfile
from functools import cache, partial
from pathlib import Path

import dimod
import gomea
import numpy as np
from dwave.samplers import SimulatedAnnealingSampler

from harness.instances import Instance
from harness.trial import MISS, Contender, Hit


def write_graph(path: Path, size: int, edges: np.ndarray, *more_header: int) -> None:
    header = " ".join(map(str, [size, len(edges), *more_header]))
    np.savetxt(path, np.add(edges, [1, 1, 0]), "%d", header=header, comments="")


def run_gomea(instance: Instance, seed: int, limit: float, *, black_box: bool) -> Hit:
    fitness = _gomea_fitness(instance, black_box)
    # Held in a variable because gomea keeps only a pointer to it.
    tree = (
        gomea.linkage.LinkageTree("NMI", True) if black_box else gomea.linkage.StaticLinkageTree()
    )
    search = gomea.DiscreteGOMEA(
        fitness=fitness,
        linkage_model=tree,
        random_seed=seed,
        max_number_of_seconds=float(limit),
        generational_statistics=False,
    )
    final = search.run().getFinalStatistics()
    target = instance.target if instance.plugin == "trap" else instance.as_max_cut()[1]
    return Hit(final["time"], final["evaluations"]) if final["best_obj_val"] >= target else MISS


def _gomea_fitness(instance: Instance, black_box: bool) -> gomea.fitness.FitnessFunction:
    built_in = gomea.fitness
    if instance.plugin == "trap":
        trap = built_in.DeceptiveTrapFunctionBBO if black_box else built_in.DeceptiveTrapFunction
        return trap(instance.size, instance.trap_size)
    edges, target = instance.as_max_cut()
    with tempfile.TemporaryDirectory() as folder:
        graph, goal = Path(folder, "graph"), Path(folder, "goal")
        write_graph(graph, instance.size, edges)
        goal.write_text(f"{target}\n")
        return (built_in.MaxCutBBO if black_box else built_in.MaxCut)(str(graph), str(goal))


def anneal(instance: Instance, seed: int, sweeps: int) -> tuple[float, float]:
    """The fitness reached, and the seconds in the sampler's C++ loop alone."""
    samples = SimulatedAnnealingSampler().sample(
        _energy_model(instance), num_reads=1, num_sweeps=sweeps, seed=seed
    )
    energy = samples.first.energy
    return -energy if instance.maximize else energy, samples.info["timing"]["sampling_ns"] / 1e9


def run_annealing(instance: Instance, seed: int, limit: float) -> Hit:
    """Restarts with half as many sweeps again, from 1,000."""
    rng = np.random.default_rng(seed)
    spent, sweeps = 0.0, 1000
    while spent < limit:
        fitness, seconds = anneal(instance, int(rng.integers(2**31)), sweeps)
        spent += seconds
        if instance.reached_by(fitness):
            return Hit(spent)
        sweeps += sweeps // 2
    return MISS


@cache
def _energy_model(instance: Instance) -> dimod.BinaryQuadraticModel:
    model = dimod.BinaryQuadraticModel("BINARY" if instance.plugin == "qubo" else "SPIN")
    for first, second, weight in instance.edges.tolist():
        if instance.plugin == "spin-glass":
            model.add_quadratic(first, second, -weight)
        elif instance.plugin == "maxcut":
            model.add_quadratic(first, second, weight / 2)
            model.offset -= weight / 2
        elif first == second:
            model.add_linear(first, -weight)
        else:
            model.add_quadratic(first, second, -weight)
    return model


_GOMEA_PLUGINS = ("trap", "spin-glass", "maxcut")
GOMEA_BLACK_BOX = Contender("gomea", _GOMEA_PLUGINS, partial(run_gomea, black_box=True))
GOMEA_WITH_TERMS = Contender("gomea", _GOMEA_PLUGINS, partial(run_gomea, black_box=False))
ANNEALING = Contender("annealing", ("spin-glass", "maxcut", "qubo"), run_annealing)
