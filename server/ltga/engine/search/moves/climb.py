"""Local search that knows nothing of terms."""

from ltga.engine.accounts.individual import Cohort
from ltga.engine.kernels.arrays import Indices
from ltga.engine.kernels.compile import inlined, kernel
from ltga.engine.kernels.random import random_below, shuffle
from ltga.engine.search.drafts.black_box import KEPT, BlackBoxDraft


@kernel
def evaluate(draft: BlackBoxDraft) -> None:
    draft.attempt()
    draft.keep()


@kernel
def evaluate_each(draft: BlackBoxDraft, cohort: Cohort) -> None:
    for member in range(len(cohort.solutions)):
        draft.load(cohort, member)
        evaluate(draft)
        draft.store(cohort, member)


@inlined
def improve_variable(draft: BlackBoxDraft, variable: int) -> bool:
    """Tries each other value once, keeping every improvement."""
    size, original = draft.sizes[variable], draft.solution[variable]
    offset = random_below(draft.meter, size - 1)
    improved = False
    for step in range(size - 1):
        draft.change(variable, (original + 1 + (offset + step) % (size - 1)) % size)
        if draft.attempt() > draft.kept():
            draft.keep()
            draft.meter.local_search_steps += 1
            improved = True
        else:
            draft.undo()
    return improved


@kernel
def climb(draft: BlackBoxDraft, order: Indices) -> None:
    """First improvement, until no variable has improved since its last turn."""
    count = len(order)
    for variable in range(count):
        order[variable] = variable
    shuffle(draft.meter, order, count)
    position, untried = 0, count
    while untried:
        untried = count - 1 if improve_variable(draft, order[position]) else untried - 1
        position = position + 1 if position + 1 < count else 0


@inlined
def _climb_steepest(draft: BlackBoxDraft) -> None:
    """Best improvement: each step makes the one change that gains most."""
    moved = -1
    while True:
        best, best_variable, best_value = draft.kept(), -1, 0
        for variable in range(len(draft.sizes)):
            for value in range(draft.sizes[variable]):
                if variable != moved and value != draft.solution[variable]:
                    draft.change(variable, value)
                    tried = draft.attempt()
                    draft.undo()
                    if tried > best:
                        best, best_variable, best_value = tried, variable, value
        if best_variable < 0:
            return
        draft.solution[best_variable] = best_value
        draft.set_row(KEPT, best)
        draft.meter.local_search_steps += 1
        moved = best_variable


@kernel
def climb_steepest(draft: BlackBoxDraft, cohort: Cohort) -> None:
    for member in range(len(cohort.solutions)):
        draft.load(cohort, member)
        _climb_steepest(draft)
        draft.store(cohort, member)
