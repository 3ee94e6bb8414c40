"""Whole evaluation of terms: a compiled function like any plugin's."""

import numpy as np

from ltga.core.terms import Terms
from ltga.engine.kernels.arrays import Bytes, Doubles, Longs
from ltga.engine.kernels.compile import inlined, kernel


def pack(terms: Terms) -> tuple[Longs, Doubles]:
    """The data of `sum_terms`: where violations begin, then each term's head and members.

    A head holds the base above the member count, and a member the stride above the variable.
    """
    heads = terms.starts[:-1] + np.arange(1, len(terms) + 1)
    program = np.empty(1 + len(terms) + len(terms.members), np.int64)
    is_member = np.ones(len(program), np.bool_)
    is_member[0] = is_member[heads] = False
    program[0] = len(terms.violations)
    program[heads] = terms.bases.astype(np.int64) << 32 | np.diff(terms.starts)
    program[is_member] = terms.strides.astype(np.int64) << 32 | terms.members
    if len(terms.violations):
        return program, np.concatenate([terms.values, terms.violations])
    return program, terms.values


@inlined
def _offset(solution: Bytes, member: int) -> int:
    return int((member >> 32) * solution[np.uint32(member)])


@kernel
def sum_terms(solution: Bytes, program: Longs, entries: Doubles) -> tuple[float, float]:
    value = violation = 0.0
    violations_at = program[0]
    at = 1
    while at < len(program):
        head = program[np.uint64(at)]
        count, pick = head & 0xFFFFFFFF, head >> 32
        end = at + count
        if count >= 2:  # Unrolled, since a loop costs as much as the smallest terms themselves.
            pick += _offset(solution, program[np.uint64(at + 1)])
            pick += _offset(solution, program[np.uint64(at + 2)])
            at += 2
            if count >= 3:
                at += 1
                pick += _offset(solution, program[np.uint64(at)])
        while at < end:
            at += 1
            pick += _offset(solution, program[np.uint64(at)])
        at += 1
        value += entries[np.uint64(pick)]
        if violations_at:
            violation += entries[violations_at + pick]
    return value, violation


@kernel
def sum_pairs(solution: Bytes, pairs: Doubles, columns: Doubles) -> float:
    """Of a matrix. `columns` are zeros: adding whole rows to them lets vectors do the work."""
    total = 0.0
    for bit in range(len(solution)):
        if solution[bit]:
            total += columns[bit]
            later, row = columns[bit + 1 :], pairs[bit, bit + 1 :]
            for i in range(len(later)):
                later[i] += row[i]
    return total


@kernel
def sum_each(solutions: Bytes, program: Longs, entries: Doubles, sums: Doubles) -> None:
    for row in range(len(solutions)):
        sums[row, 0], sums[row, 1] = sum_terms(solutions[row], program, entries)
