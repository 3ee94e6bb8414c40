"""Terms as choices, with a weight for each pair of options, so that every gain can be kept.

A *choice* is a variable, or a one-hot group of bits. Its *options* are its values but the first,
which is worth nothing: all bits off, for a group. Terms over more than two choices stay *side*
terms, and are looked up.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from ltga.core.matrix_terms import MatrixTerms
from ltga.core.term_arrays import offsets, ranges, slice_sums
from ltga.core.terms import Terms
from ltga.engine.kernels.arrays import Bytes, Doubles, Ints, Longs
from ltga.engine.tactics.reassigning.rows import (
    PlacedTerms,
    Rows,
    add_matrix,
    add_terms,
    mark_neighbours,
)

SPARSE = 2 / 3  # Below this share of all pairs, choices have neighbourhoods.
SAMPLED_VALUES = 4096
WALL = 2.0**20  # what a forbidden option costs, in the largest values


class Sides(NamedTuple):
    link_starts: Longs  # by option
    link_terms: Longs
    link_steps: Longs  # how far the option moves the term's pick
    bases: Longs
    values: Doubles
    violations: Doubles


class Model:
    def __init__(self, terms: Terms, sizes: Ints, sign: float, groups: list[Longs]) -> None:
        self._matrix, extremes = np.empty((0, 0)), [0.0]
        if isinstance(terms, MatrixTerms):
            self._matrix, extremes = terms.pairs, list(terms.extremes)
            terms = terms.rest
        grouped = np.concatenate([np.empty(0, np.int64), *groups])
        alone = np.setdiff1d(np.arange(len(sizes)), grouped)
        order = np.concatenate([grouped, alone])
        lengths = np.concatenate([list(map(len, groups)), np.ones(len(alone))]).astype(np.int64)
        places = offsets(sizes[order] - 1)
        options, owners = np.empty((2, len(sizes)), np.int64)
        options[order], owners[order] = places[:-1], np.arange(len(lengths)).repeat(lengths)
        self.firsts = places[offsets(lengths)]
        self._variables = order.repeat(sizes[order] - 1)  # of each option
        self._terms, self._sign = terms, sign
        self._placed = PlacedTerms(
            terms.starts,
            terms.members,
            terms.strides,
            terms.bases,
            sizes,
            options,
            owners,
            np.full(len(terms.members), -1),
        )
        arities = np.diff(terms.starts)
        choices = owners[terms.members]
        is_apart = choices != choices[terms.starts[:-1].repeat(arities)]
        is_joint = slice_sums(is_apart, terms.starts) > 0
        self._inner = np.flatnonzero(~is_joint)
        self.pairs = np.flatnonzero(is_joint & (arities == 2))
        self.wide = np.flatnonzero(is_joint & (arities > 2))
        extremes += terms.values.min(initial=0), terms.values.max(initial=0)
        self.wall = WALL * (max(map(abs, extremes)) or 1.0)
        values = self._matrix.ravel() if self._matrix.size else terms.values
        sample = np.abs(values[:: len(values) // SAMPLED_VALUES | 1])
        sample = sample[sample > 0] if sample.any() else np.array([self.wall / WALL])
        self.typical_value, self._small_value = float(sample.mean()), float(sample.min())
        self.has_pair_constraints = bool(broken_entries(terms, sizes)[self.pairs].any())
        self._layout = self._lay_out()
        self.weight_count = int(self._layout.starts[-1])
        self.is_sparse = len(lengths) < len(self._layout.neighbours) < SPARSE * len(lengths) ** 2

    def encode(self, solution: Bytes) -> Longs:
        """Each choice's value. Of several bits that are on in a group, one is kept."""
        on = np.flatnonzero(solution)
        owners = self._placed.owners[on]
        values = np.zeros(len(self.firsts) - 1, np.int64)
        values[owners] = self._placed.options[on] + solution[on] - self.firsts[owners]
        return values

    def decode(self, values: Longs) -> Bytes:
        options = (self.firsts[:-1] + values - 1)[values > 0]
        variables = self._variables[options]
        solution = np.zeros(len(self._placed.sizes), np.uint8)
        solution[variables] = options - self._placed.options[variables] + 1
        return solution

    def rows(self, strictness: float) -> Rows:
        """A broken constraint on a pair costs so many typical values."""
        return self._filled(strictness) if self.has_pair_constraints else self._constant_rows

    @cached_property
    def _constant_rows(self) -> Rows:
        return self._filled(0.0)

    def _lay_out(self) -> Rows:
        """Rows without their weights."""
        count, widths = len(self.firsts) - 1, np.diff(self.firsts)
        at = self._terms.starts[self.pairs, None] + np.arange(2)
        ends = self._placed.owners[self._terms.members[at]]
        keys = (ends * count + ends[:, ::-1]).ravel()
        interact = np.zeros((count, count) if self._matrix.size else (0, 0), np.uint8)
        if self._matrix.size:
            mark_neighbours(self._matrix, self._placed.owners, interact)
            np.fill_diagonal(interact, 0)
        blocks = np.sort(np.concatenate([keys, np.flatnonzero(interact)]))
        blocks = blocks[np.diff(blocks, prepend=-1) > 0]
        if len(blocks) > count**2 / 8 and widths.max() == 1:
            # One long run is quicker than many short ones.
            blocks = np.flatnonzero(~np.eye(count, dtype=np.bool_))
        owners, others = np.divmod(blocks, count)
        bounds = np.searchsorted(owners, np.arange(count + 1))
        running = offsets(widths[others])
        within = running[:-1] - running[bounds[owners]]
        starts = offsets(np.diff(running[bounds]).repeat(widths))
        self._placed.places[at.ravel()] = within[np.searchsorted(blocks, keys)]
        heads = np.flatnonzero((np.diff(blocks, prepend=-2) != 1) | (others == 0))
        lengths = np.diff(running[np.append(heads, len(blocks))])
        runs = np.column_stack([self.firsts[others[heads]], lengths])
        run_starts = np.searchsorted(heads, bounds)
        return Rows(self.firsts, bounds, others, starts, run_starts, runs, np.empty(0), np.empty(0))

    def _filled(self, strictness: float) -> Rows:
        rows, terms, penalty = self._layout, self._terms, strictness * self.typical_value
        values = inner = paired = terms.values * self._sign
        if len(terms.violations):
            is_broken = terms.violations > 0
            inner = values - is_broken * max(self.wall, WALL * penalty)
            paired = values - is_broken * penalty
        # Single precision halves the memory to read, and will do unless scales differ widely.
        largest = max(self.wall / WALL, penalty)
        is_narrow = 1e-20 < largest < min(2**21 * self._small_value, 1e20)
        weights = np.zeros(rows.starts[-1], np.float32 if is_narrow else np.float64)
        rows = rows._replace(weights=weights, biases=np.zeros(self.firsts[-1]))
        add_terms(self._placed, self._inner, inner, rows)
        add_terms(self._placed, self.pairs, paired, rows)
        if self._matrix.size:
            add_matrix(self._matrix, self._sign, self._variables, rows)
        return rows

    @cached_property
    def sides(self) -> Sides:
        terms, placed = self._terms, self._placed
        numbers = np.full(len(terms), -1)
        numbers[self.wide] = np.arange(len(self.wide))
        numbers = numbers.repeat(np.diff(terms.starts))
        places = np.flatnonzero(numbers >= 0)
        counts = placed.sizes[terms.members[places]] - 1
        places = places.repeat(counts)
        values = ranges(np.ones_like(counts), counts)
        options = placed.options[terms.members[places]] + values - 1
        order = np.argsort(options, kind="stable")
        tables = terms.values[: len(terms.values) if len(places) else 0] * self._sign
        return Sides(
            np.searchsorted(options[order], np.arange(self.firsts[-1] + 1)),
            numbers[places][order],
            (terms.strides[places] * values)[order],
            terms.bases[self.wide].astype(np.int64),
            tables,
            terms.violations if len(terms.violations) else np.zeros(len(tables)),
        )


def table_ends(terms: Terms, sizes: Ints) -> tuple[Longs, Longs]:
    """The first and the last entry of each term."""
    spans = terms.strides * (sizes[terms.members] - 1)
    below, above = (slice_sums(part, terms.starts) for part in (spans.clip(max=0), spans.clip(0)))
    return terms.bases + below, terms.bases + above


def broken_entries(terms: Terms, sizes: Ints) -> Longs:
    """How many of each term's entries have a violation."""
    if not len(terms.violations):
        return np.zeros(len(terms), np.int64)
    (firsts, lasts), running = table_ends(terms, sizes), offsets(terms.violations > 0)
    counts: Longs = running[lasts + 1] - running[firsts]
    return counts
