"""A linkage tree in the form that scipy.cluster.hierarchy takes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ltga.core.errors import SpecError
from ltga.core.update import Merge


def linkage_matrix(tree: Sequence[Merge]) -> NDArray[np.float64]:
    leaves = len(tree) + 1
    sizes = dict.fromkeys(range(leaves), 1)  # of the nodes that have no parent yet
    rows = []
    for node, merge in enumerate(tree, leaves):
        are_free = merge.left in sizes and merge.right in sizes and merge.left != merge.right
        if not (are_free and 0 <= merge.distance < np.inf):
            raise SpecError(f"{merge} does not fit into a linkage tree")
        sizes[node] = sizes.pop(merge.left) + sizes.pop(merge.right)
        rows.append((merge.left, merge.right, merge.distance, sizes[node]))
    return np.array(rows, np.float64)
