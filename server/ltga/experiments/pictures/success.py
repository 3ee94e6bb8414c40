"""The share of runs that have found the optimum, against their effort."""

from collections.abc import Sequence
from itertools import cycle
from pathlib import Path
from typing import Any

from matplotlib import colormaps
from matplotlib.ticker import PercentFormatter

from ltga.experiments.design import Design, Family
from ltga.experiments.pictures.canvas import (
    COLOURS,
    DASHES,
    add_legend,
    canvas,
    label_logarithmic,
    line_style,
    plain,
)
from ltga.experiments.rows import Row

_EFFORTS = {"evaluations": "evaluations", "cpu_seconds": "CPU seconds"}


def draw_success(
    path: Path, design: Design, families: Sequence[Family], rows: Sequence[Row]
) -> None:
    """At each problem's largest size. Methods of one algorithm share a dash."""
    methods = [method for method in design.methods if not method.is_bisected]
    algorithms = dict.fromkeys(method.settings.get("algorithm") for method in methods)
    dashes = dict(zip(algorithms, cycle(DASHES)))
    colours = _colours(design)
    with canvas(path, 9, 3.2 * len(families) + 1) as figure:
        figure.suptitle(plain(design.title, 100))
        grid = figure.subplots(len(families), len(_EFFORTS), squeeze=False, sharey=True)
        for family, panels in zip(families, grid, strict=True):
            size = max(row.size for row in rows if row.problem == family.label)
            place = f"{family.label}, {family.size_parameter} = {size}"
            panels[0].set_ylabel(f"{plain(place)}: runs at the optimum")
            for (effort, title), axes in zip(_EFFORTS.items(), panels, strict=True):
                for method in methods:
                    wanted = family.label, method.label, size
                    runs = [row for row in rows if (row.problem, row.method, row.size) == wanted]
                    dash = dashes[method.settings.get("algorithm")]
                    axes.step(
                        *_curve(runs, effort), dash, where="post", color=colours[method.label]
                    )
                axes.set(xscale="log", xlabel=title, ylim=(-0.02, 1.02))
                label_logarithmic(axes.xaxis)
                axes.yaxis.set_major_formatter(PercentFormatter(1))
                axes.grid(alpha=0.3)
        add_legend(figure, grid[0, 0].lines, [method.label for method in methods], 7)


def _colours(design: Design) -> dict[str, Any]:
    """Those of the other figures, for as long as they do not repeat."""
    labels = [method.label for method in design.methods]
    if len(labels) <= COLOURS:
        return {label: line_style(number)["color"] for number, label in enumerate(labels)}
    spectrum = colormaps["turbo"].resampled(len(labels) + 2)
    return {label: spectrum(number) for number, label in enumerate(labels, 1)}


def _curve(runs: Sequence[Row], effort: str) -> tuple[list[float], list[float]]:
    """It goes on to the longest run's end."""
    if not runs:
        return [], []
    spent = sorted(getattr(run, effort) for run in runs if run.success)
    ends = [getattr(run, effort) for run in runs]
    shares = [count / len(runs) for count in range(len(spent) + 1)]
    return [min(ends), *spent, max(ends)], [*shares, shares[-1]]
