"""How each measure grows with the size of each problem, as in the 2011 report's figures."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import NullLocator
from matplotlib.transforms import ScaledTranslation

from ltga.experiments.design import Design, Family
from ltga.experiments.pictures.canvas import (
    add_legend,
    canvas,
    label_logarithmic,
    line_style,
    plain,
)
from ltga.experiments.rows import Row
from ltga.experiments.statistics import MEASURES, Samples, fit, geometric_mean, samples_of

_TITLES = {"local_search_steps": "local search steps", "cpu_seconds": "CPU seconds"}


def draw_scaling(
    path: Path, design: Design, families: Sequence[Family], rows: Sequence[Row]
) -> None:
    labels = [method.label for method in design.methods]
    with canvas(path, 2.7 * len(MEASURES), 2.1 * len(families) + 0.8) as figure:
        grid = figure.subplots(len(families), len(MEASURES), squeeze=False)
        figure.suptitle(plain(design.title, 100))
        for family, panels in zip(families, grid, strict=True):
            panels[0].set_ylabel(plain(family.label), fontweight="bold")
            for measure, axes in zip(MEASURES, panels, strict=True):
                by_method = {
                    label: samples_of(rows, family.label, label, measure) for label in labels
                }
                _draw_panel(axes, family, by_method)
        for measure, axes in zip(MEASURES, grid[0], strict=True):
            axes.set_title(_TITLES.get(measure, measure))
        lines = [Line2D([], [], marker="o", **line_style(n)) for n in range(len(labels))]
        add_legend(figure, lines, labels, 4)


def _draw_panel(axes: Axes, family: Family, by_method: Mapping[str, Samples]) -> None:
    """Geometric means with their intervals, and the fit through them."""
    is_power, name = family.growth == "polynomial", plain(family.size_parameter)
    for number, samples in enumerate(by_method.values()):
        style = line_style(number)
        # Side by side, or one interval would hide another.
        aside = ScaledTranslation(
            (number - (len(by_method) - 1) / 2) / 36, 0, axes.figure.dpi_scale_trans
        )
        mark = {"color": style["color"], "transform": axes.transData + aside}
        for size, values in samples.items():
            mean, low, high = geometric_mean(list(values.values()))
            # As a bare artist, the vast interval of two instances does not stretch the axis.
            axes.add_artist(Line2D([size, size], [low, high], linewidth=0.8, **mark))
            axes.add_artist(Line2D([size], [mean], marker="o", markersize=3.5, **mark))
            axes.update_datalim([(size, mean)])
        if curve := fit(samples, family.growth):
            sizes, (a, b) = np.array(sorted(samples), float), (curve.a.value, curve.b.value)
            label = _power(name, f"{b:.2f}") if is_power else _power(f"{b:.2f}", name)
            values_at = a * sizes**b if is_power else a * b**sizes
            axes.plot(sizes, values_at, linewidth=1, label=label, **style)
    axes.set(xscale="log" if is_power else "linear", xlabel=name)
    if any(by_method.values()):
        axes.set_yscale("log")
        axes.set_ymargin(0.2)
        label_logarithmic(axes.yaxis)
    ticks = sorted(family.sizes)[:: 1 + len(family.sizes) // 7]
    axes.set_xticks(ticks, list(map(str, ticks)))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.tick_params(which="both", labelsize=7)
    if axes.get_legend_handles_labels()[0]:
        axes.legend(fontsize=8, handlelength=1, labelspacing=0.1, ncols=2, columnspacing=1)


def _power(base: str, exponent: str) -> str:
    """A user's name goes into a formula only if nothing in it could be taken for markup."""
    is_plain = re.fullmatch(r"[-.a-zA-Z0-9]+", exponent)
    return f"{base}$^{{{exponent}}}$" if is_plain else f"{base}^{exponent}"
