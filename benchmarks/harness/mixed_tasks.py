"""Functions of real, integer and conditional variables, all minimized."""

import runpy
import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import cocoex
from sklearn.datasets import load_diabetes
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVR

from ltga.core.variables_file import as_variables
from ltga.engine import Integer, Real

DIMENSIONS = 10
EXAMPLES = Path(__file__).parents[2] / "examples"
PENALTY = 0.1  # a little worse than always predicting the mean


@dataclass(frozen=True)
class Task:
    space: dict
    function: Callable[[dict], float]
    constraints: list | None = None  # Only ltga takes them. Its peers are answered with a penalty.


def _coco(number: int, seed: int) -> Task:
    """Each seed has another instance."""
    suite = cocoex.Suite("bbob-mixint", "instances: 1-15", f"dimensions: {DIMENSIONS}")
    problem = suite.get_problem_by_function_dimension_instance(number, DIMENSIONS, 1 + seed % 15)
    bounds = enumerate(zip(problem.lower_bounds, problem.upper_bounds, strict=True))
    space = {
        f"x{place}": Integer(int(low), int(high))
        if place < problem.number_of_integer_variables
        else Real(float(low), float(high))
        for place, (low, high) in bounds
    }
    # The problem lives only as long as its suite.
    return Task(space, lambda point, suite=suite: float(problem([point[name] for name in space])))


def _pipeline(seed: int) -> Task:
    example = runpy.run_path(str(EXAMPLES / "pipeline_tuning.py"))

    def loss(point: dict) -> float:
        is_steep = "degree" in point and point["C"] * point["gamma"] ** point["degree"] > 10
        return PENALTY if is_steep else -example["score"](point)

    return Task(example["VARIABLES"], loss, example["CONSTRAINTS"])


def _svr(seed: int) -> Task:
    data, targets = load_diabetes(return_X_y=True)
    space = {
        "kernel": ["linear", "rbf", "sigmoid"],
        "C": Real(1e-2, 1e4, log=True),
        "epsilon": Real(1e-2, 1e2, log=True),
        "gamma": Real(1e-3, 1e2, log=True, when={"kernel": ["rbf", "sigmoid"]}),
    }
    return Task(space, lambda point: -cross_val_score(SVR(**point), data, targets, cv=3).mean())


@cache
def _object_size(flags: tuple[str, ...]) -> float:
    return float(subprocess.check_output([EXAMPLES / "gcc/size.sh", *flags]))


def _gcc(seed: int) -> Task:
    def size(point: dict) -> float:
        forms = {"level": "-O{}", "inline_limit": "-finline-limit={}"}
        return _object_size(tuple(forms.get(name, "{}").format(point[name]) for name in point))

    return Task(as_variables(EXAMPLES / "gcc/flags.toml").named, size)


# Each makes its task from a seed.
SUITES = {
    "bbob-mixint": [partial(_coco, number) for number in range(1, 25)],
    "pipeline": [_pipeline],
    "gcc": [_gcc],
    "svr": [_svr],
}
