from __future__ import annotations

import functools
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ltga.cli.connection import client_options
from ltga.cli.run_names import is_file, run_id_of
from ltga.cli.terminal import say, show
from ltga.core.errors import SpecError
from ltga.core.extras import require

if TYPE_CHECKING:
    from ltga.client import Client
    from ltga.experiments.saved_run import SavedRun

CONVERGED_DIVERSITY = 0.1
_NO_TREE = "that takes --report-tree, --json or --jsonl, and a run long enough to build one"
_OUT_HELP = "A .png, .svg or .pdf. Default: the picture's name, as PNG."


def _picture(draw: Callable[..., None]) -> Callable[..., None]:
    """Passes an open `client`, and the `path` to draw to, which is then printed."""

    @click.option("-o", "--out", metavar="FILE", help=_OUT_HELP)
    @client_options
    @functools.wraps(draw)
    def command(out: str | None, **given: Any) -> None:
        require("ltga plot", "matplotlib", "scipy")
        path = Path(out or f"{draw.__name__}.png")
        draw(path=path, **given)
        show(str(path))

    return command


@click.group(no_args_is_help=False)
def plot() -> None:
    """Draw a picture of runs.

    A RUN is a file that --json, --jsonl or --csv wrote, or the id or name of a run on a server.
    For convergence and front, it may also be a checkpoint.
    """


@plot.command()
@click.argument("sources", metavar="RUN...", nargs=-1, required=True)
@click.option(
    "--against",
    type=click.Choice(["evaluations", "seconds", "generation"]),
    default="evaluations",
    help="The horizontal axis. Default: evaluations.",
)
@click.option("--log", is_flag=True, help="Make that axis logarithmic.")
@_picture
def convergence(
    sources: tuple[str, ...], against: str, log: bool, path: Path, client: Client
) -> None:
    """The best fitness of one or several runs as they went, or their fronts' hypervolume."""
    from ltga.experiments.pictures.convergence import draw_convergence

    histories = {source: _load(source, client).history for source in sources}
    for source, history in histories.items():
        if not history:
            raise SpecError(f"{source} holds no update with a fitness")
    draw_convergence(path, histories, against, log)


@plot.command()
@click.argument("source", metavar="RUN")
@_picture
def tree(source: str, path: Path, client: Client) -> None:
    """The last linkage tree of a run with --report-tree, as a dendrogram."""
    from ltga.experiments.pictures.tree import draw_tree

    run = _load(source, client)
    if not run.tree:
        raise SpecError(f"{source} has no linkage tree: {_NO_TREE}")
    _warn_if_converged(run)
    draw_tree(path, run.tree, run.names, source)


@plot.command()
@click.argument("source", metavar="RUN")
@_picture
def interactions(source: str, path: Path, client: Client) -> None:
    """A heat map: what a run with --report-model learned, or else its tree's distances."""
    from ltga.experiments.pictures.interactions import draw_distances, draw_groups

    run = _load(source, client)
    if run.groups:
        draw_groups(path, run.groups, run.group_names, source)
    elif run.tree:
        _warn_if_converged(run)
        draw_distances(path, run.tree, run.names, source)
    else:
        raise SpecError(
            f"{source} has neither learned interactions (a black box's result, with "
            f"--report-model) nor a linkage tree: {_NO_TREE}"
        )


@plot.command()
@click.argument("sources", metavar="RUN...", nargs=-1, required=True)
@_picture
def front(sources: tuple[str, ...], path: Path, client: Client) -> None:
    """The Pareto front of one or several runs. A CSV file holds none."""
    from ltga.experiments.pictures.front import draw_fronts
    from ltga.experiments.saved_front import SavedFront

    fronts = {}
    for source in sources:
        try:
            if is_file(source):
                fronts[source] = SavedFront.read(source)
            else:
                run = client.get(run_id_of(client, source))
                fronts[source] = SavedFront.of_trials(
                    client.trials(run.id), run.settings.objectives
                )
        except SpecError as error:
            raise SpecError(f"{source}: {error}") from None
    draw_fronts(path, fronts)


def _warn_if_converged(run: SavedRun) -> None:
    diversity = run.history[-1].diversity if run.history else None
    if diversity is not None and diversity < CONVERGED_DIVERSITY:
        say(
            "warning: the population had nearly converged, so its last tree says little; "
            "stop the run sooner, as with --max-generations 2"
        )


def _load(source: str, client: Client) -> SavedRun:
    from ltga.experiments.saved_run import SavedRun

    if is_file(source):
        return SavedRun.read(source)
    run = client.get(run_id_of(client, source))
    if run.result:
        return SavedRun.of(run.result)
    updates = []
    for update in client.watch(run.id) if run.progress else ():
        updates.append(update)
        if run.progress and update.sequence >= run.progress.sequence:
            break
    return SavedRun.of(*updates)
