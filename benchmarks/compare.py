"""Time and evaluations to a target: ltga's defaults beside other optimizers, on one thread.

\b
black-box    to the optimum, with the terms hidden
terms        to the optimum, with the terms known
annealing    to the value that annealing reaches in 20,000 sweeps
evaluations  calls of a Python function to the optimum, beside the peers' recorded counts

Every figure is a median over seeds, each on the row's next instance.
"""

import math
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import click
from harness import cpp_peers, ours, pypi_peers
from harness.instances import Instance, instances_of
from harness.markdown import ABSENT, figure, print_table
from harness.trial import Contender, Hit, Trial, run_trial, times_sooner

# Median evaluations to the optimum, which no machine changes: of P3, and of the best of the peers.
# No peer finished nk-640 in 20 s; its count is that of a plain pyramid written in numba.
RECORDED_EVALUATIONS = {
    "trap5-200": (28_660, 16_030),
    "trap5-1000": (213_986, 135_277),
    "trap7-420": (329_268, 126_560),
    "nk-160": (384_168, 235_943),
    "nk-640": (None, 3_418_516),
    "spin-324": (104_551, 92_236),
    "spin-784": (599_658, 599_658),
    "torus-784": (None, 138_048),
    "sat-100": (None, 59_993),
}
BLACK_BOX_ROWS = list(RECORDED_EVALUATIONS)
TERMS_ROWS = [*(row for row in BLACK_BOX_ROWS if row != "sat-100"), "G11", "G32", "G43"]
ANNEALING_ROWS = ["G32", "G57", "G67", "G14", "G22", "G43", "bqp1000"]
SWEEPS = 20_000
PEERS = ["P3", "gray-box-P3", "GOMEA-P3", "CGOMEA-P3", "gomea", "annealing"]


@dataclass(frozen=True)
class Plan:
    folder: Path
    rows: Sequence[str]
    seeds: range
    limit: float
    cutoff: float | None

    def chosen(self, rows: Sequence[str]) -> list[str]:
        return [row for row in rows if not self.rows or row in self.rows]

    def cases(self, row: str) -> list[tuple[Instance, int]]:
        instances = instances_of(row, self.folder)
        return [(instances[seed % len(instances)], seed) for seed in self.seeds]

    def run(self, contender: Contender, cases: Sequence[tuple[Instance, int]]) -> Trial:
        return run_trial(contender, cases, self.limit, hurry=self.cutoff is not None)

    def race(self, row: str, us: Contender, peers: Sequence[Contender]) -> dict[str, Trial]:
        cases = self.cases(row)
        trials = {us.name: self.run(us, cases)}
        limit = min(self.limit, (self.cutoff or math.inf) * trials[us.name].seconds)
        for peer in peers:
            if cases[0][0].plugin in peer.plugins:
                trials[peer.name] = replace(self, limit=limit).run(peer, cases)
                if self.cutoff:
                    limit = min(limit, trials[peer.name].seconds)
        return trials


def seconds_cell(trial: Trial | None) -> str:
    return trial.cell(trial.seconds, f">{figure(trial.limit)}") if trial else ABSENT


def evaluations_cell(trial: Trial | None) -> str:
    return trial.cell(trial.evaluations, "unknown") if trial else ABSENT


def print_seconds(
    title: str, plan: Plan, rows: Sequence[str], us: Contender, peers: Sequence[Contender]
) -> dict[str, dict[str, Trial]]:
    names = [contender.name for contender in (us, *peers)]
    races = {}

    def lines() -> Iterator[list[str]]:
        for row in plan.chosen(rows):
            trials = races[row] = plan.race(row, us, peers)
            own, *others = trials.values()
            ratio = times_sooner(own, others) if others else ABSENT
            yield [row, *(seconds_cell(trials.get(name)) for name in names), ratio]

    print_table(title, ["problem", *names, "times sooner"], lines())
    return races


def print_evaluations(title: str, races: dict[str, dict[str, Trial]], peers: list[str]) -> None:
    names = ["ltga", *peers]
    lines, savings = [], []
    for row, trials in races.items():
        p3, best = RECORDED_EVALUATIONS[row]
        spent = trials["ltga"].evaluations
        savings.append(best / spent)
        measured = [evaluations_cell(trials.get(name)) for name in names]
        against_p3 = figure(spent / p3) if p3 and math.isfinite(spent) else ABSENT
        fewer = figure(best / spent) if math.isfinite(spent) else ABSENT
        lines.append([row, *measured, against_p3, figure(best), fewer])
    header = ["problem", *names, "ltga / P3, recorded", "best peer, recorded", "times fewer"]
    print_table(title, header, lines)
    if savings and all(savings):
        print(f"\nTimes fewer, in geometric mean: {figure(statistics.geometric_mean(savings))}")


def annealing_line(plan: Plan, row: str) -> list[str]:
    cases = plan.cases(row)
    values, seconds = zip(*(pypi_peers.anneal(*case, SWEEPS) for case in cases), strict=True)
    value = statistics.median_high(values)
    annealing = Trial([Hit(spent) for spent in seconds], math.inf)
    if plan.cutoff:
        plan = replace(plan, limit=min(plan.limit, 2 * annealing.seconds))
    own = plan.run(ours.WITH_TERMS, [(replace(case, target=value), seed) for case, seed in cases])
    times = seconds_cell(own), seconds_cell(annealing), times_sooner(own, [annealing])
    return [row, figure(value), *times]


PROGRAM = click.Path(exists=True, dir_okay=False, resolve_path=True, path_type=Path)
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)
TABLES = ["black-box", "terms", "annealing", "evaluations"]
ROWS = list(dict.fromkeys(BLACK_BOX_ROWS + TERMS_ROWS + ANNEALING_ROWS))


@click.command(help=__doc__, context_settings={"show_default": True})
@click.argument("tables", nargs=-1, required=True, type=click.Choice(TABLES))
@click.option("--row", "rows", multiple=True, type=click.Choice(ROWS), help="Default: all.")
@click.option("--peer", "peers", multiple=True, type=click.Choice([*PEERS, "none"]), default=PEERS)
@click.option("--seeds", default=7, help="Runs of each optimizer on each row.")
@click.option("--first-seed", default=1000)
@click.option("--limit", default=20.0, help="Seconds a run.")
@click.option(
    "--cutoff",
    type=float,
    help="The short form: stop a peer at this many times ltga's median, or at a faster peer's, "
    "and end a row's runs once most have missed.",
)
@click.option("--instances", type=FOLDER, default="../shared/instances")
@click.option("--p3", type=PROGRAM, help="Release/P3 in brianwgoldman/FastEfficientP3.")
@click.option("--gray-box-p3", type=PROGRAM, help="Release/GBO in his GrayBoxOptimization.")
@click.option("--binary-gomea", type=PROGRAM, help="GOMEA in ArkadiyD/BinaryGOMEA.")
def main(tables, rows, peers, seeds, first_seed, limit, cutoff, instances, **programs) -> None:
    plan = Plan(instances, rows, range(first_seed, first_seed + seeds), limit, cutoff)
    black_box, with_terms = [pypi_peers.GOMEA_BLACK_BOX], [pypi_peers.GOMEA_WITH_TERMS]
    # The peer that is usually fastest goes first, to shorten the short form.
    if program := programs["binary_gomea"]:
        black_box[:0] = [cpp_peers.binary_gomea(program, conditional=on) for on in (False, True)]
    if program := programs["p3"]:
        black_box.insert(0, cpp_peers.p3(program))
        with_terms.insert(0, cpp_peers.p3(program))
    if program := programs["gray_box_p3"]:
        with_terms.insert(0, cpp_peers.gray_box_p3(program))
    with_terms = [peer for peer in (pypi_peers.ANNEALING, *with_terms) if peer.name in peers]
    black_box = [peer for peer in black_box if peer.name in peers]

    print(f"Medians of {seeds} seeds from {first_seed}, at most {limit:g} s a run.")
    if "black-box" in tables:
        races = print_seconds("Black box: seconds", plan, BLACK_BOX_ROWS, ours.BLACK_BOX, black_box)
        print_evaluations("Black box: evaluations", races, [peer.name for peer in black_box])
    if "terms" in tables:
        print_seconds("With terms: seconds", plan, TERMS_ROWS, ours.WITH_TERMS, with_terms)
    if "annealing" in tables:
        print_table(
            f"Seconds to the value of {SWEEPS:,} sweeps of annealing",
            ["problem", "value", "ltga", "annealing", "times sooner"],
            (annealing_line(plan, row) for row in plan.chosen(ANNEALING_ROWS)),
        )
    if "evaluations" in tables:
        races = {row: plan.race(row, ours.COUNTED, []) for row in plan.chosen(BLACK_BOX_ROWS)}
        print_evaluations("Calls of a Python function", races, [])


if __name__ == "__main__":
    main()
