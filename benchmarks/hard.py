"""Dense, one-hot and hard-constrained problems: ltga's defaults beside specialists, on one thread.

\b
maxsat     beside NuWLS, on the files
generated  beside NuWLS, on generated MaxSAT families
dense      beside MQLib's MST2, on QUBOs with every weight uniform in -100..100
set-up     the time and memory that those take, from a NumPy matrix
one-hot    beside MST2, on QUBO files
wcsp       beside an earlier ltga
knapsack, gset, tour   to published or recorded values, each within its own time

A peer runs for --seconds, and the median of its values is the goal. Each side's time is the
median of when it got there. Every answer of ltga's is summed again outside the engine.
"""

import lzma
import math
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import click
import numpy as np
from harness import anytime_peers, formulas
from harness.anytime_peers import Curve
from harness.markdown import ABSENT, figure, print_table
from harness.ours import objective_of
from harness.processes import in_new_process, peak_mebibytes
from harness.trial import MISS, Hit, Trial, times_sooner

from ltga.engine import Problem, load_problem, solve

DENSE_SIZES = (1000, 2000, 4000, 7000)
# The problem, its file, a value, and the seconds allowed. Knapsacks and the tour have their best
# known values. Gset has those that version 0.1.0 reached in 40 s, and then G81's best known.
GOALS = {
    "knapsack": [
        ("tables", "knapsack/jeu_200_100_2.json.xz", 303_058, 1),
        ("tables", "knapsack/jeu_300_25_2.json.xz", 281_990, 1),
        ("tables", "knapsack/jeu_300_50_2.json.xz", 105_543, 1),
    ],
    "tour": [("qubo", "qubo/TSP48cities.qubo.xz", -785_519, 5)],
    "gset": [
        ("maxcut", "maxcut/G35.txt.xz", 7_683, 10),
        ("maxcut", "maxcut/G39.txt.xz", 2_406, 10),
        ("maxcut", "maxcut/G55.txt.xz", 10_293, 10),
        ("maxcut", "maxcut/G70.txt.xz", 9_589, 10),
        ("maxcut", "maxcut/G72.txt.xz", 7_008, 10),
        ("maxcut", "maxcut/G81.txt.xz", 14_058, 10),
        ("maxcut", "maxcut/G81.txt.xz", 14_060, 60),
    ],
}


@dataclass(frozen=True)
class Case:
    name: str
    problem: Problem
    value_of: Callable[[np.ndarray], float]  # the worst there is, for an infeasible solution
    peer_file: Path | None = None


@dataclass(frozen=True)
class Plan:
    folder: Path
    scratch: Path
    rows: tuple[str, ...]
    seeds: range
    seconds: float
    longest: float
    runs_on: bool

    def wants(self, name: str) -> bool:
        return not self.rows or name in self.rows

    def files(self, kind: str) -> list[Path]:
        return [path for path in sorted((self.folder / kind).iterdir()) if self.wants(stem(path))]

    def ours(self, case: Case, goal: float, limit: float) -> tuple[Trial, float]:
        """The times to the goal, and the median value at the end of those runs or of whole ones."""
        hits, values, sign = [], [], 1 if case.problem.maximize else -1
        for seed in self.seeds:
            run = partial(solve, case.problem, seed=seed, max_seconds=limit)
            result = run(target=goal if math.isfinite(goal) else None)
            value = case.value_of(np.array(result.best_solution))
            has_reached = math.isfinite(value) and sign * value >= sign * goal
            hits.append(Hit(result.seconds) if has_reached else MISS)
            if self.runs_on and result.stop_reason == "target":
                value = case.value_of(np.array(run().best_solution))
            values.append(sign * value)
        return Trial(hits, limit), sign * statistics.median_low(values)


def stem(path: Path) -> str:
    return path.name.partition(".")[0]


def file_case(plugin: str, path: Path, peer_file: Path | None = None) -> Case:
    problem = load_problem(plugin, path)
    terms, worst = problem.terms, -math.inf if problem.maximize else math.inf

    def value_of(solution: np.ndarray) -> float:
        violations = replace(terms, values=terms.violations)
        is_broken = len(terms.violations) and objective_of(violations)(solution)
        return worst if is_broken else objective_of(terms)(solution)

    return Case(stem(path), problem, value_of, peer_file or path)


def maxsat_cases(plan: Plan) -> Iterator[Case]:
    for path in plan.files("maxsat"):
        plain = plan.scratch / path.stem
        plain.write_bytes(lzma.decompress(path.read_bytes()))
        yield file_case("maxsat", plain)


def generated_cases(plan: Plan) -> Iterator[Case]:
    for name in filter(plan.wants, formulas.FAMILIES):
        path = plan.scratch / f"{name}.wcnf"
        path.write_text(
            formulas.wcnf(formulas.FAMILIES[name](np.random.default_rng(plan.seeds[0])))
        )
        yield file_case("maxsat", path)


def dense_matrix(size: int) -> np.ndarray:
    """A row at a time, so that the matrix is all the memory that this takes."""
    random, upper = np.random.default_rng(size), np.full((size, size), 0.0)
    for i, row in enumerate(upper):
        row[i:] = random.integers(-100, 101, size - i)
    return upper


def dense_sizes(plan: Plan) -> list[int]:
    return [int(row) for row in plan.rows if row.isdecimal()] if plan.rows else list(DENSE_SIZES)


def dense_cases(plan: Plan) -> Iterator[Case]:
    for size in dense_sizes(plan):
        upper = dense_matrix(size)
        path = anytime_peers.write_for_mqlib(upper, plan.scratch / "dense.txt")
        yield Case(str(size), load_problem("qubo", upper), lambda x, q=upper: x @ q @ x, path)


def one_hot_cases(plan: Plan) -> Iterator[Case]:
    for path in plan.files("qubo"):
        entries = np.loadtxt(path, comments=("c", "p"))
        ends = np.sort(entries[:, :2].astype(int))
        upper = np.zeros((ends.max() + 1,) * 2, np.float32)
        np.add.at(upper, tuple(ends.T), entries[:, 2])
        yield file_case("qubo", path, anytime_peers.write_for_mqlib(upper, plan.scratch / "q.txt"))


def wcsp_cases(plan: Plan) -> Iterator[Case]:
    return (file_case("tables", path) for path in plan.files("wcsp"))


def value_cell(value: float) -> str:
    return f"{value:,.0f}" if math.isfinite(value) else "infeasible"


def seconds_cell(trial: Trial) -> str:
    return trial.cell(trial.seconds, f">{figure(trial.limit)}")


def print_race(title: str, plan: Plan, cases: Iterable[Case], name: str, peer: Callable) -> None:
    ratios = []

    def line(case: Case) -> list[str]:
        curves: list[Curve] = [peer(case.peer_file, seed, plan.seconds) for seed in plan.seeds]
        goal = statistics.median_high(min([math.inf, *(v for _, v in c)]) for c in curves)
        times = [min([math.inf, *(at for at, value in c if value <= goal)]) for c in curves]
        theirs = Trial([Hit(at) if math.isfinite(at) else MISS for at in times], plan.seconds)
        own, value = plan.ours(case, goal, plan.seconds)
        cells = [case.name, value_cell(goal), value_cell(value)]
        if math.isinf(goal):
            return [*cells, ABSENT, ABSENT, ABSENT]
        ratios.append(theirs.seconds / own.seconds)
        return [*cells, figure(theirs.seconds), seconds_cell(own), times_sooner(own, [theirs])]

    own_value = "ltga's value" if plan.runs_on else "ltga stopped at"
    header = ["problem", f"{name}'s value", own_value, f"{name}, s", "ltga, s", "times sooner"]
    print_table(title, header, map(line, cases))
    if reached := [ratio for ratio in ratios if ratio]:
        mean = figure(statistics.geometric_mean(reached))
        print(f"\nReached {len(reached)} of {len(ratios)}; times sooner, geometric mean: {mean}")


def goal_lines(plan: Plan, family: str) -> Iterator[list[str]]:
    for plugin, file, goal, limit in GOALS[family]:
        if plan.wants(stem(Path(file))) and limit <= plan.longest:
            case = file_case(plugin, plan.folder / file)
            trial, value = plan.ours(case, goal, limit)
            yield [case.name, value_cell(goal), value_cell(value), str(limit), seconds_cell(trial)]


def set_up(size: int, seconds: float) -> list[str]:
    solve(load_problem("qubo", dense_matrix(100)), seed=0, max_generations=8)  # loads the kernels
    upper = dense_matrix(size)
    began = time.perf_counter()
    problem = load_problem("qubo", upper)
    solve(problem, seed=0, max_evaluations=1)
    first = time.perf_counter() - began
    solve(problem, seed=0, max_seconds=seconds)
    return [str(size), figure(first), figure(peak_mebibytes())]


RACES = {
    "maxsat": (maxsat_cases, "NuWLS", "nuwls", anytime_peers.nuwls),
    "generated": (generated_cases, "NuWLS", "nuwls", anytime_peers.nuwls),
    "dense": (dense_cases, "MST2", "mqlib", anytime_peers.mst2),
    "one-hot": (one_hot_cases, "MST2", "mqlib", anytime_peers.mst2),
    "wcsp": (wcsp_cases, "0.1.0", "released", anytime_peers.released),
}
PROGRAM = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("families", nargs=-1, required=True, type=click.Choice([*RACES, "set-up", *GOALS]))
@click.option("--row", "rows", multiple=True, help="A problem's name or size. Default: all.")
@click.option("--seeds", default=5, help="Runs of each optimizer on each row.")
@click.option("--first-seed", default=1000)
@click.option("--seconds", default=5.0, help="A run beside a peer.")
@click.option("--longest", default=60.0, help="Leave out the goals that allow more seconds.")
@click.option("--run-on", is_flag=True, help="Also run ltga for the whole time, for its value.")
@click.option("--files", type=Path, default="../shared/hard")
@click.option("--nuwls", type=PROGRAM, help="nuwls in filyouzicha/NuWLS.")
@click.option("--mqlib", type=PROGRAM, help="bin/MQLib in MQLib/MQLib.")
@click.option("--released", type=PROGRAM, help="A Python that has ltga 0.1.0.")
def main(families, rows, seeds, first_seed, seconds, longest, run_on, files, **programs) -> None:
    for family in set(families) & set(RACES):
        if not programs[option := RACES[family][2]]:
            raise click.UsageError(f"{family} needs --{option}")
    print(f"Medians of {seeds} seeds from {first_seed}.")
    with tempfile.TemporaryDirectory() as scratch:
        chosen = range(first_seed, first_seed + seeds)
        plan = Plan(files, Path(scratch), rows, chosen, seconds, longest, run_on)
        for family in families:
            if family in RACES:
                cases, name, option, peer = RACES[family]
                title = f"{family}: to {name}'s value after {seconds:g} s"
                print_race(
                    title, plan, cases(plan), name, partial(peer, programs[option].absolute())
                )
            elif family in GOALS:
                header = ["problem", "goal", "ltga's value", "allowed, s", "ltga, s"]
                print_table(family, header, goal_lines(plan, family))
            else:
                lines = (in_new_process(set_up, size, seconds) for size in dense_sizes(plan))
                header = ["variables", "to the first evaluation, s", "peak, MiB"]
                print_table("A dense QUBO from a NumPy matrix", header, lines)


if __name__ == "__main__":
    main()
