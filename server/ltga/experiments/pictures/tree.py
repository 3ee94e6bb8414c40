"""A linkage tree as a dendrogram."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.collections import LineCollection
from scipy.cluster.hierarchy import leaves_list

from ltga.core.update import Merge
from ltga.experiments.linkage_matrix import linkage_matrix
from ltga.experiments.pictures.canvas import MOST_NAMES, canvas, plain


def draw_tree(path: Path, tree: Sequence[Merge], names: Sequence[str], title: str) -> None:
    # Not scipy's dendrogram, whose recursion a deep tree overflows.
    leaves = leaves_list(linkage_matrix(tree))
    heights = [merge.distance for merge in tree]
    stem = min(heights) - 0.04 * (np.ptp(heights) or 1)  # where the leaves begin
    points = [(stem, float(row)) for row in np.argsort(leaves)]
    brackets = []
    for merge in tree:
        left, right = points[merge.left], points[merge.right]
        brackets.append([left, (merge.distance, left[1]), (merge.distance, right[1]), right])
        points.append((merge.distance, (left[1] + right[1]) / 2))
    is_named = len(leaves) <= MOST_NAMES
    with canvas(path, 7, 1.4 + 0.14 * len(leaves) if is_named else 10) as figure:
        axes = figure.subplots()
        axes.add_collection(LineCollection(brackets, linewidths=1 if is_named else 0.4))
        axes.autoscale()
        axes.set_xlim(left=stem)
        axes.set(ylim=(len(leaves), -1), xlabel="distance at which they are linked")
        axes.set_title(plain(title))
        axes.spines["left"].set_visible(False)
        axes.tick_params("y", length=0, labelsize=8)
        if is_named:
            axes.set_yticks(range(len(leaves)), [plain(names[leaf]) for leaf in leaves])
        else:
            axes.set(yticks=[], ylabel=f"{len(leaves):,} variables")
