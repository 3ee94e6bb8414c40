"""dimod's quadratic, constrained and discrete models, as tables over their variables' values."""

import itertools
import math
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.additive import Term, additive_problem
from ltga.core.errors import SpecError
from ltga.core.limits import MAX_ALPHABET
from ltga.core.matrix_objects import in_order
from ltga.core.problem import Problem
from ltga.core.variables import Variables

Alphabets = dict[Hashable, list[int]]
Doubles = NDArray[np.float64]

MOST_SUMS, MOST_COMBINATIONS = 2**22, 2**14  # in the table of one constraint
ROUNDING = 1e-9  # A constraint that misses by less than this is met.


def discrete_problem(model: Any) -> Problem:
    labels = in_order(model.variables)
    cases = {label: list(model.get_cases(label)) for label in labels}
    terms, done = [Term([], [model.offset])], set()
    for first in labels:
        done.add(first)
        terms.append(Term([first], model.get_linear(first)))
        for second in sorted(set(model.adj[first]) - done, key=model.variables.index):
            biases = model.get_quadratic(first, second)
            pairs = np.ndindex(len(cases[first]), len(cases[second]))
            terms.append(Term([first, second], [biases.get(pair, 0.0) for pair in pairs]))
    return additive_problem(cases, terms, maximize=False)


def constrained_problem(model: Any) -> Problem:
    """Also takes a QuadraticModel, which is all objective."""
    objective = getattr(model, "objective", model)
    constraints = list(getattr(model, "constraints", {}).values())
    alphabets = {label: _alphabet(model, label) for label in in_order(model.variables)}
    terms = list(_objective_terms(objective, alphabets))
    for constraint in constraints:
        term = _constraint_term(constraint, alphabets)
        if term is None:
            function = partial(_evaluate, model)
            return Problem(Variables.parse(alphabets), False, function=function, batch=True)
        terms.append(term)
    return additive_problem(alphabets, terms, maximize=False)


def _alphabet(model: Any, label: Hashable) -> list[int]:
    kind, low, high = model.vartype(label).name, model.lower_bound(label), model.upper_bound(label)
    if kind == "REAL" or not high - low < MAX_ALPHABET:
        raise SpecError(
            f"variable {label!r:.80} is {kind} from {low:g} to {high:g}; a model's variables "
            f"must be binary, spins, or integers with bounds that leave up to {MAX_ALPHABET} values"
        )
    return [-1, 1] if kind == "SPIN" else list(range(math.ceil(low), math.floor(high) + 1))


def _objective_terms(objective: Any, alphabets: Alphabets) -> Iterator[Term]:
    yield Term([], [objective.offset])
    for label, bias in objective.iter_linear():
        if bias:
            yield Term([label], np.multiply(alphabets[label], bias))
    for first, second, bias in objective.iter_quadratic():
        if first == second:
            yield Term([first], bias * np.square(alphabets[first], dtype=np.float64))
        else:
            yield Term(
                [first, second], np.outer(bias * np.array(alphabets[first]), alphabets[second])
            )


def _constraint_term(constraint: Any, alphabets: Alphabets) -> Term | None:
    """None if no table is small enough."""
    lhs = constraint.lhs
    labels = list(lhs.variables)
    axes = [alphabets[label] for label in labels]
    combinations = math.prod(map(len, axes))
    weights, sides = _sums(lhs, axes, min(combinations, MOST_SUMS))
    if sides is None:
        if combinations > MOST_COMBINATIONS:
            return None
        sides = lhs.energies((np.array(list(itertools.product(*axes))), labels))
    costs, violations = _judge(constraint, sides)
    return Term(labels, costs, violations, weights)


def _sums(lhs: Any, axes: list[list[int]], most: int) -> tuple[list[int] | None, Doubles | None]:
    """A linear side as whole weights of the values' positions, and its value at each sum."""
    if not lhs.is_linear():
        return None, None
    biases = [float(lhs.get_linear(label)) for label in lhs.variables]
    # By way of its digits, so that 0.1 is a tenth.
    steps = [
        Fraction(f"{bias:.15g}") * (axis[1] - axis[0] if axis[1:] else 0)
        for bias, axis in zip(biases, axes, strict=True)
    ]
    denominator = math.lcm(*(step.denominator for step in steps))
    unit = Fraction(math.gcd(*(int(step * denominator) for step in steps)) or 1, denominator)
    weights = [int(step / unit) for step in steps]
    count = 1 + sum(abs(w) * (len(axis) - 1) for w, axis in zip(weights, axes, strict=True))
    if count > most:
        return None, None
    lows = (min(b * axis[0], b * axis[-1]) for b, axis in zip(biases, axes, strict=True))
    return weights, math.fsum([lhs.offset, *lows]) + float(unit) * np.arange(
        count, dtype=np.float64
    )


def _judge(constraint: Any, sides: Doubles) -> tuple[Doubles, Doubles]:
    """What these left-hand sides add to the energy, and to the violation."""
    over = sides - constraint.rhs
    excess = {"<=": over, ">=": -over, "==": np.abs(over)}[constraint.sense.value]
    excess = np.where(excess > ROUNDING + 1e-14 * np.abs(sides), excess, 0.0)
    if not constraint.lhs.is_soft():
        return np.zeros(len(excess)), excess
    power = 2 if constraint.lhs.penalty() == "quadratic" else 1
    return constraint.lhs.weight() * excess**power, np.zeros(len(excess))


def _evaluate(model: Any, samples: Sequence[dict[Hashable, int]]) -> tuple[Doubles, Doubles]:
    table = np.array([list(sample.values()) for sample in samples]), list(samples[0])
    totals = np.array([model.objective.energies(table), np.zeros(len(samples))])
    for constraint in model.constraints.values():
        totals += _judge(constraint, constraint.lhs.energies(table))
    return totals[0], totals[1]
