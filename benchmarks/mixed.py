"""Mean ranks on spaces of real, integer and conditional variables, after few evaluations.

The tasks are the 24 functions of COCO's bbob-mixint in 10 dimensions, with another instance for
each seed, the pipeline and gcc examples, and a plain SVR. On each task and seed the optimizers are
ranked by their best value, so 1 is best. TPE and GP are Optuna's samplers, and CMA-ES is CMAwM of
`cmaes`. The GP needs PyTorch, takes seconds for each run, and is given only 50 evaluations.
"""

import click
import joblib
import numpy as np
from harness.markdown import ABSENT, print_table
from harness.mixed_optimizers import OPTIMIZERS
from harness.mixed_tasks import SUITES
from scipy.stats import rankdata

SHORT = 50
PEERS = [name for name in OPTIMIZERS if name != "ltga"]


def course(optimizer: str, suite: str, place: int, budget: int, seed: int) -> np.ndarray:
    """The best value after each evaluation."""
    task, answers = SUITES[suite][place](seed), []

    def function(point: dict) -> float:
        answers.append(task.function(point))
        return answers[-1]

    OPTIMIZERS[optimizer](function, task, budget, seed)
    return np.minimum.accumulate(answers)


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--row", "suites", multiple=True, type=click.Choice(list(SUITES)), default=SUITES)
@click.option("--peer", "peers", multiple=True, type=click.Choice(PEERS), default=PEERS)
@click.option("--budget", default=400)
@click.option("--seeds", default=11)
@click.option("--first-seed", default=1000)
@click.option("--runs", default=48, help="At most, in a row. Its tasks take the seeds in turn.")
@click.option("--keep", metavar="FOLDER", help="Keep the peers' runs here, and reuse them.")
def main(suites, peers, budget, seeds, first_seed, runs, keep) -> None:
    kept_course = joblib.Memory(keep, verbose=0).cache(course)
    budgets = {name: min(budget, SHORT) if name == "GP" else budget for name in ["ltga", *peers]}

    def rows(suite: str):
        tasks = len(SUITES[suite])
        cases = [
            (place, first_seed + (place + lap) % seeds)
            for lap in range(seeds)
            for place in range(tasks)
        ]
        courses = {
            name: [
                (course if name == "ltga" else kept_course)(name, suite, place, spent, seed)
                for place, seed in cases[:runs]
            ]
            for name, spent in budgets.items()
        }
        for after in sorted({min(SHORT, budget), budget}):
            names = [name for name in budgets if budgets[name] >= after]
            bests = [[run[:after][-1] for run in courses[name]] for name in names]
            ranks = dict(zip(names, rankdata(bests, axis=0).mean(axis=1), strict=True))
            cells = [f"{ranks[name]:.2f}" if name in ranks else ABSENT for name in budgets]
            yield [suite, str(after), *cells]

    print_table(
        f"Mean rank, {seeds} seeds from {first_seed}",
        ["task", "evaluations", *budgets],
        (row for suite in suites for row in rows(suite)),
    )


if __name__ == "__main__":
    main()
