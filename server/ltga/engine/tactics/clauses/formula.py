"""Terms over bits as rules that are kept or broken. Violations are hard rules, and values soft.

A term that only one assignment of its variables makes worse is a clause, however it was written.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.core.term_arrays import offsets
from ltga.engine.fitness.terms.landscape import Landscape, reach
from ltga.engine.fitness.terms.objective import Objective
from ltga.engine.kernels.arrays import Indices, Ints, Longs
from ltga.engine.kernels.compile import inlined, kernel

HARD_LOSS = 16  # of a hard clause; in a table, of about one flip too many
CLAUSE = -1  # in place of a table's base
TABLES, LINK_KINDS = 2, 3  # A variable's tables are the last of its three lists.


class Formula(NamedTuple):
    """Rule `r` has the places `starts[r]` to `starts[r + 1]` in `members` and `strides`.

    A clause wants a member with the stride 1 on, or one with -1 off, and else loses its weight.
    A table loses its weight times `losses[base + strides @ x[members]]`.
    """

    hard: int  # So many rules, the first, are hard.
    starts: Indices
    members: Indices
    strides: Ints
    bases: Longs
    weights: Longs
    losses: Longs
    # For each variable in turn: the clauses that want it off, those that want it on, its tables.
    link_starts: Indices
    link_rules: Indices
    link_strides: Ints


class _Shapes(NamedTuple):
    """Of each term's entries."""

    lows: Longs
    highs: Longs
    least: Longs
    spreads: Longs
    are_clauses: NDArray[np.bool_]
    signs: Ints  # beside a clause's members


def formula_of(objective: Objective | None) -> Formula | None:
    """For bits under constraints, or with nothing but clauses, some of them longer than two."""
    return objective.derived(_build) if objective else None


def has_tables(formula: Formula) -> bool:
    return bool(len(formula.losses))


def _build(objective: Objective) -> Formula | None:
    land, scoring = objective.landscape, objective.scoring
    if objective.has_matrix or (land.sizes != 2).any():
        return None
    if objective.is_constrained:
        steps, losses = scoring.steps, -land.scores - scoring.steps * scoring.penalty
    elif np.diff(land.starts).max(initial=0) > 2:
        steps, losses = np.zeros(len(land.scores), np.int64), -land.scores
    else:
        return None
    soft = _shapes(land, losses)
    if not objective.is_constrained and (soft.spreads > 0)[~soft.are_clauses].any():
        return None
    first = _rules(land, _shapes(land, steps), steps, is_hard=True, base=0)
    second = _rules(land, soft, losses, is_hard=False, base=len(first[-1]))
    lengths, members, strides, bases, weights, losses = map(
        np.concatenate, zip(first, second, strict=True)
    )
    if not len(lengths):
        return None
    owners = np.repeat(np.arange(len(lengths), dtype=np.uint32), lengths)
    lists = LINK_KINDS * members + np.where(bases[owners] == CLAUSE, strides > 0, TABLES)
    links = _stable_order(lists)
    return Formula(
        len(first[0]),
        offsets(lengths).astype(np.uint32),
        members,
        strides,
        bases,
        weights,
        losses,
        offsets(np.bincount(lists, minlength=LINK_KINDS * len(land.sizes))).astype(np.uint32),
        owners[links],
        strides[links],
    )


def _stable_order(keys: NDArray[Any]) -> Longs:
    # NumPy sorts numbers several times as fast as it finds their order.
    return np.sort(keys.astype(np.int64) << 32 | np.arange(len(keys))) & (2**32 - 1)


def _rules(
    land: Landscape, shapes: _Shapes, entries: Longs, *, is_hard: bool, base: int
) -> tuple[NDArray[Any], ...]:
    """Lengths, members, strides, bases, weights and losses, for each term that is not constant."""
    varies, lengths = shapes.spreads > 0, np.diff(land.starts).astype(np.int64)
    places = np.repeat(varies, lengths)
    strides = np.where(np.repeat(shapes.are_clauses, lengths), shapes.signs, land.strides)
    tables = np.flatnonzero(varies & ~shapes.are_clauses)
    sizes = (shapes.highs - shapes.lows + 1)[tables]
    starts = offsets(sizes)
    shifts = starts[:-1] - shapes.lows[tables]
    losses = entries[np.arange(starts[-1]) - np.repeat(shifts, sizes)]
    losses -= np.repeat(shapes.least[tables], sizes)
    if is_hard and len(tables):
        # A flip moves a share 1 / length of the way along the table, or else to the next loss.
        gentlest = np.minimum.reduceat(np.where(losses, losses, losses.max()), starts[:-1])
        units = np.maximum(shapes.spreads[tables] / lengths[tables], gentlest)
        losses = np.ceil(losses * np.repeat(HARD_LOSS / units, sizes)).astype(np.int64)
    bases = np.full(len(lengths), CLAUSE)
    bases[tables] = base + land.bases[tables] + shifts
    weights = np.where(shapes.are_clauses, HARD_LOSS if is_hard else shapes.spreads, 1)
    members = land.members[places]
    return lengths[varies], members, strides[places], bases[varies], weights[varies], losses


def _shapes(land: Landscape, entries: Longs) -> _Shapes:
    lows, highs, least, spreads = np.empty((4, len(land.bases)), np.int64)
    signs = np.empty(len(land.members), np.int32)
    shapes = _Shapes(lows, highs, least, spreads, np.empty(len(lows), np.bool_), signs)
    _measure(land, entries, shapes)
    return shapes


@kernel
def _measure(land: Landscape, entries: Longs, shapes: _Shapes) -> None:
    for term in range(len(land.bases)):
        low, high = reach(land, term)
        least, worst, above = entries[low], low, 0
        for pick in range(low, high + 1):
            least = min(least, entries[pick])
            worst = pick if entries[pick] > entries[worst] else worst
        for pick in range(low, high + 1):
            above += entries[pick] > least
        shapes.lows[term], shapes.highs[term] = low, high
        shapes.least[term], shapes.spreads[term] = least, entries[worst] - least
        is_clause = above == 1 and _find_signs(land, term, worst - low, high - low, shapes.signs)
        shapes.are_clauses[term] = is_clause


@inlined
def _find_signs(land: Landscape, term: int, distance: int, span: int, signs: Ints) -> bool:
    """Whether just one assignment picks the entry at this distance from the term's first."""
    for place in range(land.starts[term], land.starts[term + 1]):
        stride = land.strides[place]
        span -= abs(stride)
        is_far = distance >= abs(stride)
        if is_far == (distance <= span):
            return False
        distance -= abs(stride) * is_far
        signs[place] = -1 if is_far == (stride > 0) else 1
    return True
