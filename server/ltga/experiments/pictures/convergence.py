"""The best fitness of runs, or the hypervolume of their fronts, against their effort."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ltga.core.errors import SpecError
from ltga.core.update import Update
from ltga.experiments.pictures.canvas import add_legend, canvas, line_style


def draw_convergence(
    path: Path, histories: Mapping[str, Sequence[Update]], against: str, log: bool
) -> None:
    """`against` is a field of an update. A best that breaks a constraint is drawn faintly."""
    has_front = {history[-1].hypervolume is not None for history in histories.values()}
    if len(has_front) > 1:
        raise SpecError("runs with one objective and with several cannot share a picture")
    measure = "hypervolume" if has_front.pop() else "best_fitness"
    with canvas(path, 7, 4.2 + 0.1 * len(histories)) as figure:
        axes, lines = figure.subplots(), []
        for number, history in enumerate(histories.values()):
            effort = np.array([getattr(update, against) for update in history])
            best = np.array([getattr(update, measure) for update in history], float)
            feasible = np.array([not update.best_violation for update in history])
            style = line_style(number)
            style.update(drawstyle="steps-post", markersize=4)
            axes.plot(effort, best, alpha=0.25, marker="x", markevery=list(~feasible), **style)
            lines += axes.plot(
                effort, np.where(feasible, best, np.nan), marker="o", markevery=[-1], **style
            )
        infeasible = any(update.best_violation for run in histories.values() for update in run)
        axes.set_ylabel(measure.replace("_", " ") + (" (faint: infeasible)" if infeasible else ""))
        axes.set(xlabel=against, xscale="log" if log else "linear")
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.grid(alpha=0.3)
        add_legend(figure, lines, list(histories), 2)
