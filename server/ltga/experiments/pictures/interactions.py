"""Which variables interact, as a heat map ordered so that related ones lie together."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import cophenet, leaves_list
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.spatial.distance import squareform

from ltga.core.limits import check_limit
from ltga.core.update import Merge
from ltga.experiments.linkage_matrix import linkage_matrix
from ltga.experiments.pictures.canvas import MOST_NAMES, canvas, plain

MAX_VARIABLES = 3_000
_TOO_MANY = "variables in a heat map"


def draw_groups(
    path: Path, groups: Sequence[Sequence[int]], names: Sequence[str], title: str
) -> None:
    check_limit(_TOO_MANY, len(names), MAX_VARIABLES)
    shared = np.zeros((len(names), len(names)), np.float32)
    for group in groups:
        shared[np.ix_(group, group)] += 1
    order = reverse_cuthill_mckee(sparse.csr_matrix(shared), symmetric_mode=True)[::-1]
    scale = {"label": "learned groups that hold both", "ticks": MaxNLocator(integer=True)}
    _draw(path, shared, order, names, title, "Blues", scale)


def draw_distances(path: Path, tree: Sequence[Merge], names: Sequence[str], title: str) -> None:
    check_limit(_TOO_MANY, len(names), MAX_VARIABLES)
    matrix = linkage_matrix(tree)
    distances = squareform(cophenet(matrix).astype(np.float32))
    scale = {"label": "distance in the linkage tree"}
    _draw(path, distances, leaves_list(matrix), names, title, "Blues_r", scale)


def _draw(
    path: Path,
    values: NDArray[np.float32],
    order: NDArray[np.int32],
    names: Sequence[str],
    title: str,
    colours: str,
    scale: dict[str, Any],
) -> None:
    np.fill_diagonal(values, np.nan)
    is_named = len(order) <= MOST_NAMES
    labels = [plain(names[variable]) for variable in order] if is_named else []
    side = max(4.5, 0.11 * len(order)) + 0.07 * max(map(len, labels)) + 1 if is_named else 10
    with canvas(path, side + 0.8, side) as figure:
        axes = figure.subplots()
        image = axes.imshow(values[np.ix_(order, order)], colours, interpolation="auto")
        figure.colorbar(image, shrink=0.6, **scale)
        axes.set_facecolor("0.6")  # the diagonal
        axes.set_title(plain(title))
        axes.set_xticks(range(len(labels)), labels, rotation=90, fontsize=7)
        axes.set_yticks(range(len(labels)), labels, fontsize=7)
        if not is_named:
            axes.set_xlabel(f"{len(order):,} variables")
