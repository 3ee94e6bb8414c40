"""The share of runs that have found the optimum, against their effort."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib import colormaps
from matplotlib.ticker import LogLocator, NullFormatter, PercentFormatter

from ltga.experiments.design import Design, Family
from ltga.experiments.pictures.canvas import add_legend, canvas, plain
from ltga.experiments.rows import Row

_EFFORTS = {"evaluations": "evaluations", "cpu_seconds": "CPU seconds"}
_DASHES = ("-", "--", ":", "-.")


def draw_success(
    path: Path, design: Design, families: Sequence[Family], rows: Sequence[Row]
) -> None:
    """At each problem's largest size. Methods of one algorithm share a dash."""
    methods = [method for method in design.methods if not method.is_bisected]
    algorithms = [method.settings.get("algorithm") for method in methods]
    colours = colormaps["turbo"].resampled(len(methods) + 2)
    with canvas(path, 9, 3.2 * len(families) + 1) as figure:
        figure.suptitle(plain(design.title, 100))
        grid = figure.subplots(len(families), len(_EFFORTS), squeeze=False, sharey=True)
        for family, panels in zip(families, grid, strict=True):
            size = max(row.size for row in rows if row.problem == family.label)
            place = f"{family.label}, {family.size_parameter} = {size}"
            panels[0].set_ylabel(f"{plain(place)}: runs at the optimum")
            for (effort, title), axes in zip(_EFFORTS.items(), panels, strict=True):
                for number, method in enumerate(methods):
                    wanted = family.label, method.label, size
                    runs = [row for row in rows if (row.problem, row.method, row.size) == wanted]
                    dash = _DASHES[[*dict.fromkeys(algorithms)].index(algorithms[number]) % 4]
                    axes.step(*_curve(runs, effort), dash, where="post", color=colours(number + 1))
                axes.set(xscale="log", xlabel=title, ylim=(-0.02, 1.02))
                axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
                axes.xaxis.set_major_formatter("{x:,.10g}")
                axes.xaxis.set_minor_formatter(NullFormatter())
                axes.yaxis.set_major_formatter(PercentFormatter(1))
                axes.grid(alpha=0.3)
        add_legend(figure, grid[0, 0].lines, [method.label for method in methods], 7)


def _curve(runs: Sequence[Row], effort: str) -> tuple[list[float], list[float]]:
    """It goes on to the longest run's end."""
    if not runs:
        return [], []
    spent = sorted(getattr(run, effort) for run in runs if run.success)
    ends = [getattr(run, effort) for run in runs]
    shares = [count / len(runs) for count in range(len(spent) + 1)]
    return [min(ends), *spent, max(ends)], [*shares, shares[-1]]
