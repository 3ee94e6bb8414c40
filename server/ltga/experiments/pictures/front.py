"""Pareto fronts: as points for two or three objectives, and as lines across more."""

from collections.abc import Mapping
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from ltga.core.errors import SpecError
from ltga.experiments.pictures.canvas import add_legend, canvas, line_style, plain
from ltga.experiments.saved_front import SavedFront

WIDTHS = {2: 6.5, 3: 12.0, 4: 8.0, 5: 9.0}  # in inches, by the count of objectives
TICKS = 5  # on each of the parallel axes
GREY = "0.8"


def draw_fronts(path: Path, fronts: Mapping[str, SavedFront]) -> None:
    objectives = _shared_objectives(fronts)
    labels = [
        plain(name) + (direction and f" ({direction})") for name, direction in objectives.items()
    ]
    listed = list(fronts.values())
    with canvas(path, WIDTHS[len(labels)], 4.6 + 0.1 * len(fronts)) as figure:
        if len(labels) == 2:
            _draw_plane(figure.subplots(), listed, labels, objectives)
        elif len(labels) == 3:
            _draw_pairs(figure, listed, labels)
        else:
            _draw_parallel(figure.subplots(), listed, objectives)
        keys = [_key(line_style(number)["color"]) for number in range(len(listed))]
        titles = [f"{name} ({len(front.points):,})" for name, front in fronts.items()]
        if len(labels) == 2 and len(listed) == 1 and len(listed[0].behind):
            keys, titles = [*keys, _key(GREY)], [*titles, "other trials"]
        elif len(listed) == 1:
            keys = [_key("none")]
        add_legend(figure, keys, titles, 2)


def _shared_objectives(fronts: Mapping[str, SavedFront]) -> dict[str, str]:
    """A front from updates names none, and goes with any of as many."""
    each = [front.objectives for front in fronts.values()]
    named = [objectives for objectives in each if all(objectives.values())]
    if len(set(map(len, each))) > 1 or len({tuple(one.items()) for one in named}) > 1:
        raise SpecError("runs with different objectives cannot share a picture")
    if len(each[0]) not in WIDTHS:
        raise SpecError(f"a front has 2 to {max(WIDTHS)} objectives, not {len(each[0])}")
    return (named or each)[0]


def _key(colour: str) -> Line2D:
    return Line2D([], [], color=colour, marker="o", linestyle="")


def _size(front: SavedFront) -> float:
    return float(np.clip(2000 / len(front.points), 4, 24))


def _draw_plane(
    axes: Axes, fronts: list[SavedFront], labels: list[str], objectives: dict[str, str]
) -> None:
    """The steps bound what the front dominates. The view is of the fronts, whatever lies behind."""
    direction = next(iter(objectives.values()))
    for number, front in enumerate(fronts):
        x, y = front.points[front.points[:, 0].argsort()].T
        colour = line_style(number)["color"]
        if direction:
            where: Any = "post" if direction == "minimize" else "pre"
            axes.step(x, y, where=where, color=colour, linewidth=0.8, alpha=0.6)
        axes.scatter(x, y, _size(front), color=colour, zorder=3)
    axes.margins(0.08)
    axes.set(xlim=axes.get_xlim(), ylim=axes.get_ylim())
    if len(fronts) == 1:
        x, y = fronts[0].behind.T
        axes.scatter(x, y, 5, color=GREY, linewidths=0, zorder=0)
    _label(axes, *labels)


def _draw_pairs(figure: Figure, fronts: list[SavedFront], labels: list[str]) -> None:
    """A lone front is coloured by the objective that a panel leaves out."""
    for axes, (across, up) in zip(figure.subplots(1, 3), combinations(range(3), 2), strict=True):
        third = 3 - across - up
        for number, front in enumerate(fronts):
            x, y, rest = front.points.T[[across, up, third]]
            if len(fronts) == 1:
                dots = axes.scatter(x, y, _size(front), rest)
                figure.colorbar(dots, location="top", label=labels[third], aspect=30)
            else:
                axes.scatter(x, y, _size(front), color=line_style(number)["color"], alpha=0.7)
        _label(axes, labels[across], labels[up])


def _label(axes: Axes, across: str, up: str) -> None:
    axes.set(xlabel=across, ylabel=up)
    axes.ticklabel_format(useOffset=False)
    axes.grid(alpha=0.3)
    axes.set_axisbelow(True)


def _draw_parallel(axes: Axes, fronts: list[SavedFront], objectives: dict[str, str]) -> None:
    """An axis for each objective, with its best value on top, and a line for each point."""
    every = np.concatenate([front.points for front in fronts])
    is_lowered = np.array([direction == "minimize" for direction in objectives.values()])
    top = np.where(is_lowered, every.min(axis=0), every.max(axis=0))
    bottom = np.where(is_lowered, every.max(axis=0), every.min(axis=0))
    places, spans = np.arange(len(objectives)), top - bottom
    for number, front in enumerate(fronts):
        heights = np.where(spans, (front.points - bottom) / np.where(spans, spans, 1), 0.5)
        segments: Any = np.stack([np.broadcast_to(places, heights.shape), heights], axis=2)
        lines = LineCollection(segments, linewidths=0.9, alpha=np.clip(60 / len(every), 0.2, 0.9))
        if len(fronts) == 1:
            lines.set_array(heights[:, 0])
        else:
            lines.set_color(line_style(number)["color"])
        axes.add_collection(lines)
    backing = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}
    for place in places.tolist():
        axes.axvline(place, color="0.2", linewidth=0.8)
        for height in np.linspace(0, 1, TICKS) if spans[place] else [0.5]:
            value = bottom[place] + height * spans[place]
            axes.text(place + 0.03, height, f"{value:.5g}", va="center", bbox=backing)
    names = [f"{plain(name, 24)}\n{direction}" for name, direction in objectives.items()]
    axes.set_xticks(places, names)
    axes.set(xlim=(-0.1, len(places) - 0.6), ylim=(-0.04, 1.04), yticks=[])
    axes.set_ylabel("better \N{RIGHTWARDS ARROW}" if all(objectives.values()) else "")
    axes.spines[:].set_visible(False)
