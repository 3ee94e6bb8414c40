"""Finds candidates that meet the known constraints, however rare, with no evaluation.

It descends the violation by changing the variables of broken constraints. Where it sticks, those
weigh more from then on, as in Morris's breakout method (1993).
"""

import math

import numpy as np
from numpy.random import Generator

from ltga.core.constraints import Constraints
from ltga.core.errors import LtgaError
from ltga.engine.accounts.context import Context
from ltga.engine.fitness.candidates import all_candidates
from ltga.engine.fitness.external.cache import CAPACITY
from ltga.engine.kernels.arrays import Bytes, Doubles, Ints

NEIGHBOURS = 32  # tried in each round
CHANGES = np.array([1, 0.5, 0.2, 0.1])  # how often a neighbour has a first change, a second, ...
PATIENCE = 200  # rounds, in which the violation must fall by
PROGRESS = 0.01
FIRST_DESCENTS = 20
USUAL_ROUNDS = 8
BREAKOUT = 1.3
FINEST_STEP = 1e-17


class Repair:
    def __init__(self, context: Context, constraints: Constraints) -> None:
        self._context, self._constraints = context, constraints
        self._codec = context.variables.codec
        self._groups = [self._with_parents(group) for group in constraints.groups]
        self._constrained = np.unique(np.concatenate(self._groups))
        self._least = math.inf
        self._rounds = 0  # of the latest descent
        self.reset()

    def reset(self) -> None:
        """Forgets what a snapshot does not hold."""
        self._latest: Bytes | None = None
        # Where descents from afar are long or fail, they start nearer to a valid candidate.
        self._redrawn_share = 1.0

    def valid_solution(self, random: Generator) -> Bytes:
        if self._latest is None:
            if not (best := self._context.ledger.tally.best):
                self._latest = self._first(random)
                return self._latest
            self._latest = best.solution
        is_kept = np.zeros(len(self._codec.sizes), np.bool_)
        is_kept[self._constrained] = random.random(len(self._constrained)) >= self._redrawn_share
        start = np.where(is_kept[self._codec.owners], self._latest, self._draw(random))
        found = self._descend(start, random)
        change = 1.1 if self._rounds <= USUAL_ROUNDS else USUAL_ROUNDS / self._rounds
        self._redrawn_share = min(self._redrawn_share * change, 1.0)
        self._latest = self._latest if found is None else found
        return self._latest

    def _first(self, random: Generator) -> Bytes:
        for descent in range(FIRST_DESCENTS):
            if (found := self._descend(self._draw(random), random)) is not None:
                return found
            if not descent and (listed := all_candidates(self._context, CAPACITY)) is not None:
                if not len(listed):
                    raise LtgaError("no candidate meets all the constraints")
                chosen: Bytes = random.choice(listed)
                return chosen
        raise LtgaError(
            f"found no candidate that meets the constraints; the least violation was "
            f"{self._least:.6g}. Let violations say by how much they are missed, or give a "
            "valid warm_start"
        )

    def _draw(self, random: Generator) -> Bytes:
        row: Bytes = self._codec.rows_at(random.random((1, len(self._codec.sizes))))[0]
        return row

    def _descend(self, row: Bytes, random: Generator) -> Bytes | None:
        violations = self._violations(row[np.newaxis])[0]
        weights, mark, idle = np.ones(len(violations)), math.inf, 0
        self._rounds = 0
        while total := violations.sum():
            self._rounds += 1
            self._least = min(self._least, total)
            mark, idle = (total, 0) if total < mark * (1 - PROGRESS) else (mark, idle + 1)
            if idle > PATIENCE:
                return None
            self._context.clock.poll()
            neighbours = self._neighbours(row, violations, random)
            theirs = self._violations(neighbours)
            changes = ((theirs - violations) * weights).sum(axis=1)
            best = changes.argmin()
            if changes[best] >= 0:
                weights[violations > 0] *= BREAKOUT
                weights /= weights.max()
            if changes[best] <= 0:
                row, violations = neighbours[best], theirs[best]
        return row

    def _violations(self, rows: Bytes) -> Doubles:
        return self._constraints.violations_by_group(self._codec.canonical(rows))

    def _neighbours(self, row: Bytes, violations: Doubles, random: Generator) -> Bytes:
        codec, shape = self._codec, (NEIGHBOURS, len(CHANGES))
        broken = random.choice(np.flatnonzero(violations), NEIGHBOURS)
        variables = random.choice(self._constrained, shape)
        variables[:, 0] = [
            self._groups[group][int(share * len(self._groups[group]))]
            for group, share in zip(broken, random.random(NEIGHBOURS), strict=True)
        ]
        base = row[np.newaxis].repeat(NEIGHBOURS, axis=0)
        coordinates = codec.coordinates(base[:1]).repeat(NEIGHBOURS, axis=0)
        old, spacing = coordinates[0, variables], 1 / codec.counts[variables]
        # An ordered variable takes steps of every size, and any other goes to any other value.
        steps = np.maximum(spacing, FINEST_STEP) ** random.random(shape) ** 2
        stepped = old + steps * random.choice([-1, 1], shape)
        other = (old + spacing / 2 + random.random(shape) * (1 - spacing)) % 1
        is_made = random.random((NEIGHBOURS, 1)) < CHANGES
        new = np.where(codec.ordered[variables], stepped, other)
        coordinates[np.nonzero(is_made)[0], variables[is_made]] = new[is_made]
        return codec.rows_at(coordinates, base)

    def _with_parents(self, group: Ints) -> Ints:
        """Making a variable inactive lifts its constraints."""
        members = set(group.tolist())
        for child, parent, _ in reversed(self._codec.conditions):
            if child in members:
                members.add(parent)
        return np.array(sorted(members), np.int32)
