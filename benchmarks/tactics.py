"""What each tactic earns: the default, beside the default with that one tactic turned off.

A tactic is turned off by taking it from the engine's list, for which there is no setting. Only
those that apply to some row get a column; a dash marks a row to which one does not apply.
"""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
from harness.instances import instances_of
from harness.markdown import ABSENT, figure, print_table
from harness.ours import goal_of, problem_of
from harness.sums import evaluations_to_optimum, sum_named

from ltga.engine import Real, load_problem, solve
from ltga.engine.algorithms import portfolio
from ltga.engine.tactics.catalogue import TACTICS
from ltga.engine.tactics.tactic import Tactic

Measure = Callable[..., float]  # from a seed to a cost; infinity for a miss
LIMIT = 30_000  # evaluations of a black box
CUTOFF = 5  # with terms: times the default's median


@contextmanager
def without(left_out: type[Tactic] | None, black_box: bool) -> Iterator[set[type[Tactic]]]:
    """Gives the tactics that applied. A black box's learned terms are still searched with all."""
    applied: set[type[Tactic]] = set()
    begin = portfolio.Portfolio.begin

    def begin_without(search, starts):
        begun = begin(search, starts)
        if black_box == (search.objective is None):
            applied.update(map(type, begun.tactics))
            begun.tactics = [tactic for tactic in begun.tactics if type(tactic) is not left_out]
        return begun

    with patch.object(portfolio.Portfolio, "begin", begin_without):
        yield applied


def compare(title: str, rows: dict[str, Measure], seeds: range, black_box: bool) -> None:
    def median(measure: Measure, left_out: type[Tactic] | None) -> tuple[float, set]:
        costs = []
        with without(left_out, black_box) as applied:
            for seed in seeds:
                costs.append(measure(seed))
                if costs.count(math.inf) > len(seeds) / 2:  # The median is a miss already.
                    break
        return float(np.median(costs)), applied

    defaults = {row: median(measure, None) for row, measure in rows.items()}
    kinds = [kind for kind in TACTICS if any(kind in applied for _, applied in defaults.values())]

    def line(row: str) -> list[str]:
        (default, applied), measure = defaults[row], rows[row]
        if not black_box and default < math.inf:
            measure = partial(measure, limit=CUTOFF * default)
        others = [median(measure, kind)[0] if kind in applied else None for kind in kinds]
        return [row, *map(_cell, [default, *others])]

    header = ["problem", "default", *(f"no {kind.__name__}" for kind in kinds)]
    print_table(f"{title}, medians of {len(seeds)} seeds", header, map(line, rows))


def _cell(cost: float | None) -> str:
    return ABSENT if cost is None else "miss" if cost == math.inf else figure(cost)


def _sum(row: str, flaw: str, seed: int) -> float:
    return evaluations_to_optimum(sum_named(row, seed), flaw, seed, LIMIT)


def _to_target(function: Callable, variables, target: float, seed: int) -> float:
    result = solve(function, variables=variables, target=target, seed=seed, max_evaluations=LIMIT)
    return result.evaluations if result.stop_reason == "target" else math.inf


def _leading_ones(seed: int) -> float:
    rng = np.random.default_rng([seed, 1])
    order, shift = rng.permutation(100), rng.integers(2, size=100)
    return _to_target(lambda x: np.cumprod(x[order] ^ shift).sum(), 100, 100, seed)


def _nested_blocks(seed: int) -> float:
    """Hierarchical if-and-only-if: a block of any level scores its length if its bits agree."""
    rng = np.random.default_rng([seed, 1])
    order, shift = rng.permutation(64), rng.integers(2, size=64)

    def score(x: np.ndarray) -> int:
        bits = x[order] ^ shift
        return sum(w * (bits.reshape(-1, w).sum(1) % w == 0).sum() for w in (2, 4, 8, 16, 32, 64))

    return _to_target(score, 64, 6 * 64, seed)


def _ellipsoid(count: int, target: float, seed: int) -> float:
    centre = np.random.default_rng([seed, 1]).uniform(-1, 1, count)
    scales = np.geomspace(1, 100, count)
    space = {f"x{i}": Real(-2, 2) for i in range(count)}
    return _to_target(lambda v: -scales @ ([*v.values()] - centre) ** 2, space, -target, seed)


def _small_choices(seed: int) -> float:
    """Five variables of six values, to within the best 0.1% of the candidates."""
    rng = np.random.default_rng([seed, 1])
    grids = np.meshgrid(*rng.normal(size=(5, 6)))
    table = sum(grids) + grids[0] * grids[1] + np.abs(grids[2] - grids[3])
    return _to_target(lambda x: table[tuple(x)], [6] * 5, np.quantile(table, 0.999), seed)


BLACK_BOXES: dict[str, Measure] = {
    "trap-100": partial(_sum, "trap-100", "exact"),
    "trap7-140": partial(_sum, "trap7-140", "exact"),
    "nk-60": partial(_sum, "nk-60", "exact"),
    "glass-100": partial(_sum, "glass-100", "exact"),
    "trap-100-noisy": partial(_sum, "trap-100", "noise"),
    "leading-ones-100": _leading_ones,
    "nested-blocks-64": _nested_blocks,
    "choices-5": _small_choices,
    "ellipsoid-10": partial(_ellipsoid, 10, 1e-3),
}
TERMS = ["nk-640", "spin-784", "sat-100", "G43", "bqp1000"]
# The problem, its file, and the goal that hard.py has for it.
HARD = {
    "cover1000x5000": ("maxsat", "maxsat/cover1000x5000.wcnf.xz", 312),
    "sat5000": ("maxsat", "maxsat/sat5000.wcnf.xz", 20),
    "circuit3200": ("maxsat", "maxsat/circuit3200.wcnf.xz", 201),
    "satellite02ac": ("maxsat", "maxsat/satellite02ac.wcnf.xz", 1_761),
    "assignment25": ("qubo", "qubo/assignment25.qubo.xz", -26_886),
    "G70": ("maxcut", "maxcut/G70.txt.xz", 9_589),
}
_loaded = cache(load_problem)


@click.group(help=__doc__, context_settings={"show_default": True})
def main() -> None:
    pass


@main.command()
@click.option("--row", "rows", multiple=True, type=click.Choice(list(BLACK_BOXES)))
@click.option("--seeds", default=11)
@click.option("--first-seed", default=1000)
def black_box(rows, seeds, first_seed) -> None:
    """Evaluations of a Python function."""
    measures = {row: BLACK_BOXES[row] for row in rows or BLACK_BOXES}
    compare("Evaluations to the goal", measures, range(first_seed, first_seed + seeds), True)


@main.command()
@click.option("--row", "rows", multiple=True, default=[*TERMS, *HARD], help="Also compare.py's.")
@click.option("--shared", default="../shared", type=Path, help="Holds instances/ and hard/.")
@click.option("--timed", is_flag=True, help="Milliseconds instead, for an idle machine.")
@click.option("--seeds", default=11)
@click.option("--first-seed", default=1000)
def terms(rows, shared, timed, seeds, first_seed) -> None:
    """Passes over the terms, with those given."""

    def cost(row: str, seed: int, limit: float | None = None) -> float:
        if row in HARD:
            plugin, file, goal = HARD[row]
            problem, how = _loaded(plugin, shared / "hard" / file), {"target": goal, "seed": seed}
        else:
            found = instances_of(row, shared / "instances")
            instance = found[seed % len(found)]
            problem, how = problem_of(instance), goal_of(instance, seed, None)
        if limit:
            how |= {"max_seconds": limit / 1000} if timed else {"max_evaluations": int(limit)}
        result = solve(problem, **how)
        spent = 1000 * result.seconds if timed else result.evaluations
        return spent if result.stop_reason == "target" else math.inf

    measures = {row: partial(cost, row) for row in rows}
    title = f"{'Milliseconds' if timed else 'Passes'} to the goal"
    compare(title, measures, range(first_seed, first_seed + seeds), False)


if __name__ == "__main__":
    main()
