"""Progress for a person, on stderr: live on a terminal, and as plain lines elsewhere."""

import math
import sys
from collections.abc import Mapping
from typing import Any

from ltga.cli.terminal import fitness_text, say
from ltga.core.progress import Sink
from ltga.core.text import escaped
from ltga.core.update import Update

# How often a plain line is due, in the run's own seconds.
IMPROVED_SECONDS = 1
UNCHANGED_SECONDS = 30

# Once a run with no limit has lasted this long, its user may wonder whether it will end.
OPEN_END_SECONDS = 3
OPEN_END = "no budget was set: the run ends once it has long stopped improving"


def display_for(settings: Mapping[str, Any]) -> Sink:
    if sys.stderr.isatty():
        live = LiveDisplay(settings)
        if live.can_redraw:
            return live
        live.close()
    return PlainLines(settings)


class PlainLines(Sink):
    def __init__(self, settings: Mapping[str, Any]) -> None:
        self._settings = settings
        self._said_open_end = False
        self._shown = self._noticed = Update(seconds=-math.inf)

    def __call__(self, update: Update) -> None:
        recent = update.seconds < self._noticed.seconds + UNCHANGED_SECONDS
        if update.notice and not (recent and update.notice == self._noticed.notice):
            self._noticed = update
            say(update.notice)
        if not self._said_open_end and _is_open_ended(update, self._settings):
            self._said_open_end = True
            say(OPEN_END)
        improved = _best(update) != _best(self._shown)
        interval = IMPROVED_SECONDS if improved else UNCHANGED_SECONDS
        if _has_news(update) and update.seconds >= self._shown.seconds + interval:
            self._shown = update
            say(", ".join([*_best(update), *_effort(update), *_population(update)]))


class LiveDisplay(Sink):
    """Drawn by its own thread from the latest update, so the run never waits for the terminal."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner

        self._settings = settings
        self._latest = Update(notice="starting")
        console = Console(stderr=True)
        self.can_redraw = console.is_interactive
        self._spinner = Spinner("dots" if console.encoding.startswith("utf") else "line")
        self._live = Live(
            console=console,
            get_renderable=self._draw,
            refresh_per_second=8,
            transient=True,
            redirect_stdout=sys.stdout.isatty(),
        )
        self._live.start()

    def __call__(self, update: Update) -> None:
        self._latest = update

    def close(self) -> None:
        self._live.stop()

    def _draw(self) -> Any:
        from rich.progress_bar import ProgressBar
        from rich.table import Table
        from rich.text import Text

        update, target = self._latest, self._settings.get("target")
        lines: list[Any] = []
        if _has_news(update):
            goal = "" if target is None else f"  target {fitness_text(target)}"
            lines.append(Text.assemble(("  ".join(_best(update)), "bold"), goal))
            lines.append(Text("  ".join(_effort(update))))
            lines.append(Text("  ".join(_population(update)), "dim"))
            if (spent := _budget_spent(update, self._settings)) is not None:
                lines.append(ProgressBar(total=1, completed=spent, width=40))
            elif _is_open_ended(update, self._settings):
                lines.append(Text(OPEN_END, "dim"))
        if update.notice:
            lines.append(Text(escaped(update.notice), "yellow"))
        grid = Table.grid(padding=(0, 1))
        for number, line in enumerate(lines or [Text("searching")]):
            grid.add_row("" if number else self._spinner, line)
        return grid


def _budget_spent(update: Update, settings: Mapping[str, Any]) -> float | None:
    spent = {
        "max_evaluations": update.evaluations,
        "max_seconds": update.seconds,
        "max_generations": update.generation,
    }
    limits = {name: settings.get(name) for name in spent}
    return max((spent[name] / limit for name, limit in limits.items() if limit), default=None)


def _is_open_ended(update: Update, settings: Mapping[str, Any]) -> bool:
    return update.seconds >= OPEN_END_SECONDS and _budget_spent(update, settings) is None


def _has_news(update: Update) -> bool:
    return update.best_fitness is not None or update.failed_evaluations > 0


def _best(update: Update) -> list[str]:
    if update.front_size:
        return [f"front {update.front_size:,}", f"hypervolume {update.hypervolume or 0:.6g}"]
    violation = [f"infeasible by {update.best_violation:g}"] if update.best_violation else []
    return [f"best {fitness_text(update.best_fitness)}", *violation]


def _effort(update: Update) -> list[str]:
    failed = f" ({update.failed_evaluations:,} failed)" if update.failed_evaluations else ""
    return [f"evaluations {update.evaluations:,}{failed}", f"{update.seconds:,.1f} s"]


def _population(update: Update) -> list[str]:
    mean = [] if update.mean_fitness is None else [f"mean {update.mean_fitness:.6g}"]
    diversity = [] if update.diversity is None else [f"diversity {update.diversity:.2f}"]
    return [f"generation {update.generation:,}", *mean, *diversity]
