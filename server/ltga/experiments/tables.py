"""The tables that sum up an experiment's rows."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from statistics import fmean
from typing import Any

from ltga.experiments.design import Design
from ltga.experiments.rows import Row
from ltga.experiments.statistics import (
    MEASURES,
    Estimate,
    Samples,
    fit,
    geometric_mean,
    growths,
    ratios,
    samples_of,
)

Record = dict[str, Any]


def summary(rows: Sequence[Row]) -> Iterator[Record]:
    """Plain means over all runs, and what a success costs if a failed run is started again."""
    groups: dict[tuple[str, int, str], list[Row]] = defaultdict(list)
    for row in rows:
        groups[row.problem, row.size, row.method].append(row)
    for (problem, size, method), runs in groups.items():
        successes = sum(run.success for run in runs)
        means = {name: fmean(getattr(run, name) or 0 for run in runs) for name in MEASURES}
        yield {
            "problem": problem,
            "size": size,
            "method": method,
            "instances": len({run.instance for run in runs}),
            "runs": len(runs),
            "successes": successes,
            **means,
            "evaluations_per_success": (
                means["evaluations"] * len(runs) / successes if successes else math.inf
            ),
            "at_best_cutoff": _cost_at_best_cutoff(runs),
        }


def fits(design: Design, rows: Sequence[Row]) -> Iterator[Record]:
    for family in design.problems:
        for method in design.methods:
            for measure in MEASURES:
                samples = samples_of(rows, family.label, method.label, measure)
                if curve := fit(samples, family.growth):
                    yield {
                        "problem": family.label,
                        "method": method.label,
                        "measure": measure,
                        "growth": family.growth,
                        "smallest": min(samples),
                        "largest": max(samples),
                        **_columns("a", curve.a),
                        **_growth_columns("", samples, family.growth),
                    }


def comparisons(design: Design, rows: Sequence[Row]) -> Iterator[Record]:
    """Each method against each earlier one, at the sizes where neither failed in any run."""
    labels = [method.label for method in design.methods]
    for family in design.problems:
        for measure in MEASURES:
            samples = {label: samples_of(rows, family.label, label, measure) for label in labels}
            for method, baseline in ((m, b) for i, m in enumerate(labels) for b in labels[:i]):
                if paired := ratios(samples[method], samples[baseline]):
                    yield {
                        "problem": family.label,
                        "method": method,
                        "baseline": baseline,
                        "measure": measure,
                        "size": max(paired),
                        **_columns("ratio", geometric_mean([*paired[max(paired)].values()])),
                        **_growth_columns("ratio_", paired, family.growth),
                    }


def _cost_at_best_cutoff(runs: Sequence[Row]) -> float:
    """The evaluations for a success, had every run been given up at the most favourable count."""
    least, spent, successes = math.inf, 0, 0
    for done, run in enumerate(sorted(runs, key=lambda run: run.evaluations), 1):
        spent, successes = spent + run.evaluations, successes + run.success
        if run.success:
            least = min(least, (spent + (len(runs) - done) * run.evaluations) / successes)
    return least


def _growth_columns(prefix: str, samples: Samples, growth: str) -> Record:
    record: Record = {}
    for name, estimate in growths(samples, growth).items():
        record |= _columns(prefix + name, estimate)
    return record


def _columns(name: str, estimate: Estimate) -> Record:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate, strict=True))
