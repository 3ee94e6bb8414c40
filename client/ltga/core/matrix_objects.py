"""A matrix or a graph in memory, as the file that a plugin reads and a server can be sent.

That file is a .npy array: the dense matrix, or a record for each entry of a sparse one. A JSON list
of the variables' names may follow it. SciPy, NetworkX and pandas are never imported.
"""

import io
import json
from collections.abc import Hashable, Iterable, Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.errors import SpecError
from ltga.core.limits import MAX_INSTANCE_BYTES, MAX_VARIABLES, check_limit
from ltga.core.plain import plain_names

_ENTRY = np.dtype([("row", "<i4"), ("column", "<i4"), ("value", "<f8")])


def labels_of(given: Any) -> list[Hashable]:
    """What the user calls the variables, in their order. Empty if they have only positions."""
    if is_from("networkx", given):
        return in_order(given.nodes)
    if is_from("pandas", given):
        return list(getattr(given, "columns", ()))
    if isinstance(given, Mapping):
        if not all(isinstance(pair, tuple) and len(pair) == 2 for pair in given):
            raise SpecError("a dict must give a weight for each pair of labels, as {(u, v): w}")
        return in_order(dict.fromkeys(chain.from_iterable(given)))
    return []


def in_order(labels: Iterable[Hashable]) -> list[Hashable]:
    """As they come, except that the labels 0 to n - 1 are their own positions."""
    listed = list(labels)
    return list(range(len(listed))) if set(listed) == set(range(len(listed))) else listed


def as_file(given: Any) -> bytes:
    labels = labels_of(given)
    try:
        array = _as_array(given, labels)
    except SpecError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise SpecError(f"the weights must be real numbers: {error}") from None
    check_limit("bytes in the matrix", array.nbytes, MAX_INSTANCE_BYTES)
    stream = io.BytesIO()
    np.save(stream, array)
    if labels:
        stream.write(json.dumps(plain_names(labels)).encode())
    return stream.getvalue()


def is_from(package: str, given: object) -> bool:
    return any(kind.__module__.partition(".")[0] == package for kind in type(given).__mro__)


def _as_array(given: Any, labels: list[Hashable]) -> NDArray[Any]:
    if is_from("networkx", given):
        return _of_edges(given.edges(data="weight", default=1), labels)
    if isinstance(given, Mapping):
        return _of_edges(((*pair, weight) for pair, weight in given.items()), labels)
    shape = np.shape(given)
    if len(shape) != 2 or shape[0] != shape[1]:
        found = f"an array of the shape {shape}" if shape else f"{given!r:.80}"
        raise SpecError(f"expected a file's path, a square matrix or a graph, not {found}")
    if is_from("scipy", given):
        entries = given.tocoo()
        return _records(shape[0], entries.row, entries.col, entries.data)
    if labels and list(given.index) not in (labels, list(range(len(labels)))):
        raise SpecError("a DataFrame's rows must be labelled as its columns are, in their order")
    if np.ma.is_masked(given):
        raise SpecError("the matrix has masked entries; fill them first")
    return _narrowed(np.asarray(given))


def _of_edges(edges: Iterable[tuple[Any, Any, Any]], labels: list[Hashable]) -> NDArray[Any]:
    """Above the diagonal, so that all the edges between two vertices add up."""
    at = {label: position for position, label in enumerate(labels)}
    listed = np.fromiter(((at[u], at[v], float(weight)) for u, v, weight in edges), _ENTRY)
    ends = np.sort([listed["row"], listed["column"]], axis=0)
    return _records(len(labels), ends[0], ends[1], listed["value"])


def _records(
    n: int, rows: NDArray[Any], columns: NDArray[Any], values: NDArray[Any]
) -> NDArray[Any]:
    if not n:
        raise SpecError("a problem needs at least 1 variable")
    check_limit("variables", n, MAX_VARIABLES)
    records = np.empty(len(values) + 1, _ENTRY)
    records["row"][1:], records["column"][1:] = rows, columns
    records["value"][1:] = values.astype(np.float64, casting="same_kind")
    records[0] = n - 1, n - 1, 0.0  # It gives the size.
    return records


def _narrowed(matrix: NDArray[Any]) -> NDArray[Any]:
    """In the least type that loses nothing, since a copy is kept, and may be sent and stored."""
    if matrix.dtype.kind == "O":
        return _narrowed(matrix.astype(np.float64))
    if matrix.dtype.kind not in "biuf":
        raise TypeError(f"they are {matrix.dtype}")
    for kind in (np.int8, np.int16, np.float32):
        with np.errstate(all="ignore"):
            if all(np.array_equal(row.astype(kind), row) for row in matrix):
                return matrix.astype(kind)
    return matrix
