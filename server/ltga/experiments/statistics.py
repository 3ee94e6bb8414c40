"""Means and fits, on logarithms since run lengths have long tails. Intervals are of 95%.

The unit is the instance: its runs are averaged first.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from ltga.experiments.rows import Row

MEASURES = ("population", "evaluations", "local_search_steps", "cpu_seconds")

Numbers = NDArray[np.float64]
Samples = dict[int, dict[int, float]]  # by size, then by instance


class Estimate(NamedTuple):
    """The bounds are NaN if there are too few values for any."""

    value: float
    low: float
    high: float

    def exp(self) -> "Estimate":
        with np.errstate(over="ignore"):
            return Estimate(*np.exp(self).tolist())


UNKNOWN = Estimate(math.nan, math.nan, math.nan)


class Fit(NamedTuple):
    """a * size**b, or for exponential growth a * b**size."""

    a: Estimate
    b: Estimate


def samples_of(rows: Iterable[Row], problem: str, method: str, measure: str) -> Samples:
    """Leaves out a size at which any run failed: the rest of its runs would flatter the method."""
    values: dict[int, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    failed = set()
    for row in rows:
        if (row.problem, row.method) == (problem, method):
            values[row.size][row.instance].append(getattr(row, measure) or 0)
            if not row.success:
                failed.add(row.size)
    return {
        size: {instance: fmean(runs) for instance, runs in instances.items()}
        for size, instances in values.items()
        if size not in failed and all(map(any, instances.values()))
    }


def ratios(samples: Samples, baseline: Samples) -> Samples:
    """Instance by instance, which takes out how hard each is."""
    paired = {
        size: {i: value / baseline[size][i] for i, value in values.items() if i in baseline[size]}
        for size, values in samples.items()
        if size in baseline
    }
    return {size: values for size, values in paired.items() if values}


def geometric_mean(values: Sequence[float]) -> Estimate:
    logs = np.log(values)
    error = stats.sem(logs) if len(logs) > 1 else math.nan
    return _within(logs.mean(), error, len(logs) - 1).exp()


def fit(samples: Samples, growth: str) -> Fit | None:
    """Least squares, with a point for each instance. None for fewer than two sizes."""
    if len(samples) < 2:
        return None
    sizes, values = np.transpose([(n, v) for n in samples for v in samples[n].values()])
    is_power = growth == "polynomial"
    design = np.column_stack([np.ones(len(sizes)), np.log(sizes) if is_power else sizes])
    line, errors = _regress(design, np.log(values))
    intercept, slope = (_within(*pair, len(sizes) - 2) for pair in zip(line, errors, strict=True))
    return Fit(intercept.exp(), slope if is_power else slope.exp())


def growths(samples: Samples, growth: str) -> dict[str, Estimate]:
    """The fitted b over all sizes, and up to and from the middle one, which shows a bend."""
    sizes = sorted(samples)
    middle = len(sizes) // 2
    parts = {"b": sizes, "b_smaller": sizes[: middle + 1], "b_larger": sizes[middle:]}
    curves = {name: fit({n: samples[n] for n in part}, growth) for name, part in parts.items()}
    return {name: curve.b if curve else UNKNOWN for name, curve in curves.items()}


def _regress(design: Numbers, values: Numbers) -> tuple[Numbers, Numbers]:
    """Coefficients and their errors, which allow for a spread that differs by size (HC3)."""
    influence = np.linalg.pinv(design)
    line, leverage = influence @ values, np.einsum("ij,ji->i", design, influence)
    left_out = (values - design @ line) / np.where(leverage < 1 - 1e-9, 1 - leverage, np.nan)
    return line, np.linalg.norm(influence * left_out, axis=1)


def _within(value: float, error: float, freedom: int) -> Estimate:
    reach = stats.t.ppf(0.975, freedom) * error
    return Estimate(float(value), float(value - reach), float(value + reach))
