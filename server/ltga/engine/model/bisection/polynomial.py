"""A polynomial in the departures from a base solution, kept as a trie.

A node is a set of departures (a variable with a value other than the base's), in rising order of
variable along its path. Every subset of a node is a node too, and the model is exact on each.
Nodes are only ever added, so the first so many are an earlier state of the model.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.engine.accounts.individual import FitnessPair, Individual
from ltga.engine.kernels.arrays import Bytes, Indices, Ints
from ltga.engine.kernels.compile import inlined_methods
from ltga.engine.model.bisection.precision import Precision
from ltga.engine.model.learned import LARGEST


def _layout(**fields: type) -> np.dtype[np.void]:
    return np.dtype(list(fields.items()), align=True)


# A number is complex only to carry both parts of a fitness: value + feasibility * 1j.
NODE = _layout(
    coefficient=np.complex128,
    parent=np.int32,
    child=np.int32,
    sibling=np.int32,
    variable=np.uint32,
    value=np.uint8,
    order=np.uint8,
)
_TOTALS = _layout(
    nodes=np.int64,
    magnitude=np.complex128,
    radix=np.int64,
    digits=np.int64,
    slips=np.int64,  # differences that were put down to the answers' last digit
)
ROUNDING = 1e-11  # Smaller differences, as a share of the largest fitness seen, are no term.
STEPS_PER_CHANGE = 2  # of that digit


@inlined_methods
class Model(NamedTuple):
    totals: NDArray[Any]
    nodes: NDArray[Any]  # Node 0 is the empty set, so 0 also stands for no node.
    base: Bytes
    single_starts: Indices
    singles: Ints  # the node of each single departure, by variable and then value

    def single(self, variable: int, value: int) -> int:
        return int(self.singles[self.single_starts[variable] + value])

    def below(self, node: int, variable: int, value: int) -> int:
        if node == 0:
            return self.single(variable, value)
        child = np.int64(self.nodes[node].child)
        while child and (
            self.nodes[child].variable != variable or self.nodes[child].value != value
        ):
            child = self.nodes[child].sibling
        return int(child)

    def add_node(self, parent: int, variable: int, value: int, coefficient: complex) -> None:
        number = self.totals[0].nodes
        self.totals[0].nodes += 1
        node = self.nodes[number]
        node.coefficient, node.parent = coefficient, parent
        node.variable, node.value, node.order = variable, value, self.nodes[parent].order + 1
        if parent == 0:
            self.singles[self.single_starts[variable] + value] = number
        else:
            node.sibling = self.nodes[parent].child
            self.nodes[parent].child = number

    def predict(self, solution: Bytes, variables: Indices, known: int) -> complex:
        """The sum over those of the first `known` nodes whose lowest variable is among these."""
        nodes, total = self.nodes, 0j
        for variable in variables:
            top = at = np.uint32(self.single(variable, solution[variable]))
            while at:
                node = nodes[at]
                if solution[node.variable] == node.value and at < known:
                    total += node.coefficient
                    if node.child:
                        at = np.uint32(node.child)
                        continue
                while at != top and not nodes[at].sibling:
                    at = np.uint32(nodes[at].parent)
                at = np.uint32(0 if at == top else nodes[at].sibling)
        return total

    def can_hold(self, fitness: FitnessPair) -> bool:
        feasibility, value = fitness
        return abs(value) - feasibility < LARGEST

    def residual(self, fitness: FitnessPair, predicted: complex, changes: int) -> complex:
        """What the fitness has beyond the base's and the prediction, less mere rounding."""
        totals, (feasibility, value) = self.totals[0], fitness
        largest = complex(
            max(totals.magnitude.real, abs(value)), max(totals.magnitude.imag, -feasibility)
        )
        totals.magnitude = largest
        rest = complex(value, feasibility) - self.nodes[0].coefficient - predicted
        return complex(
            self.beyond_rounding(rest.real, largest.real, changes),
            self.beyond_rounding(rest.imag, largest.imag, changes),
        )

    def beyond_rounding(self, rest: float, largest: float, changes: int) -> float:
        """A prediction adds up a few rounded answers for each changed variable.

        Short answers may still be exact, so the tolerance widens only as slips keep turning up.
        """
        totals = self.totals[0]
        if abs(rest) <= ROUNDING * largest:
            return 0.0
        if totals.digits and changes > 1 and largest:
            leading = math.floor(math.log(largest) / math.log(totals.radix))
            step = float(totals.radix) ** (leading + 1 - totals.digits)
            if abs(rest) <= step * min(STEPS_PER_CHANGE * changes, totals.slips + 1.5):
                totals.slips += 1
                return 0.0
        return rest


def empty_model(best: Individual, precision: Precision, sizes: Ints, capacity: int) -> Model:
    base, (feasibility, value) = best
    totals, nodes = np.zeros(1, _TOTALS), np.zeros(capacity, NODE)
    totals[0] = 1, complex(abs(value), -feasibility), *precision, 0
    nodes["coefficient"][0] = complex(value, feasibility)
    starts = (np.cumsum(sizes) - sizes).astype(np.uint32)
    return Model(totals, nodes, base, starts, np.zeros(sizes.sum(), np.int32))
