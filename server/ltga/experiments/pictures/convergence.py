"""The best fitness of runs, against their effort."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from ltga.core.update import Update
from ltga.experiments.pictures.canvas import add_legend, canvas, line_style


def draw_convergence(
    path: Path, histories: Mapping[str, Sequence[Update]], against: str, log: bool
) -> None:
    """`against` is a field of an update. A best that breaks a constraint is drawn faintly."""
    with canvas(path, 7, 4.2 + 0.1 * len(histories)) as figure:
        axes, lines = figure.subplots(), []
        for number, history in enumerate(histories.values()):
            effort = np.array([getattr(update, against) for update in history])
            best = np.array([update.best_fitness for update in history], float)
            feasible = np.array([not update.best_violation for update in history])
            style = line_style(number)
            style.update(drawstyle="steps-post", markersize=4)
            axes.plot(effort, best, alpha=0.25, marker="x", markevery=list(~feasible), **style)
            lines += axes.plot(
                effort, np.where(feasible, best, np.nan), marker="o", markevery=[-1], **style
            )
        infeasible = any(update.best_violation for run in histories.values() for update in run)
        axes.set_ylabel("best fitness" + (" (faint: infeasible)" if infeasible else ""))
        axes.set(xlabel=against, xscale="log" if log else "linear")
        axes.ticklabel_format(axis="y", useOffset=False)
        axes.grid(alpha=0.3)
        add_legend(figure, lines, list(histories), 2)
