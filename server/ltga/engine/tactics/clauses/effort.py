"""What the tactics on clauses share: the price of a flip, the size of a step, and its course."""

from collections.abc import Callable

import numpy as np

from ltga.engine.search.lanes.terms import TermLane
from ltga.engine.tactics.clauses.formula import CLAUSE, Formula
from ltga.engine.tactics.clauses.walker import Walk, take_up, walker_for
from ltga.engine.tactics.tactic import Share

LEAD = 6.0  # on a problem that is all clauses, over the tactics for any terms
FLIP_TICKS = 6  # A flip that keeps the gains takes as long as so many partial evaluations.
FIRST_PASSES, STEP_SHARE, LONGEST_TICKS = 128, 0.25, 2**26
STRETCH_TICKS = 2**14  # after which a new best is reported


def flip_ticks(formula: Formula) -> int:
    """A flip goes through all the members of each of its tables."""
    lengths = np.diff(formula.starts)[formula.bases != CLAUSE].astype(np.float64)
    return FLIP_TICKS + int(2 * np.square(lengths).sum() / len(formula.members))


def step_ticks(share: Share, formula: Formula) -> int:
    first = FIRST_PASSES * len(formula.link_starts) // 3
    return int(max(first, min(STEP_SHARE * share.spent, LONGEST_TICKS)))


def run_walk(
    lane: TermLane,
    formula: Formula,
    walk: Walk,
    ticks: int,
    kernel: Callable[..., None],
    *arguments: object,
) -> None:
    """`kernel` takes a draft, a walker, the ticks to spend, and `arguments`."""
    walker, progress, end = walker_for(formula, walk), walk.progress, lane.effort + ticks
    reported = progress.best_flips
    take_up(walker)
    stretch = max(STRETCH_TICKS, FLIP_TICKS * len(walk.solution))
    while lane.effort < end:
        lane.perform(kernel, walker, stretch, *arguments)
        if progress.best_flips > reported:
            reported = progress.best_flips
            lane.evaluate(walk.best)
        if not progress.best_broken and not progress.best_cost:
            lane.discount(
                min(lane.effort - end, 0)
            )  # Nothing is left to gain, so others may go on.
