import numba
import pytest

from ltga.engine import (
    RunError,
    load_problem,
    solve,
)


def test_updates_say_when_kernels_compile():
    updates = []
    result = solve(
        numba.njit(lambda x: x.sum()), variables=9, max_evaluations=50, on_update=updates.append
    )
    assert any("compiling" in update.notice for update in updates)
    assert result.evaluations == 50


def test_updates_carry_each_new_best_and_the_tree(glass):
    updates = []
    result = solve(
        glass, seed=1, max_evaluations=20_000, report_tree=True, on_update=updates.append
    )
    assert [update.sequence for update in updates] == list(range(1, len(updates) + 1))
    known = [update for update in updates if update.best_fitness is not None]
    for before, update in zip([None, *known], known, strict=False):
        improved = before is None or update.best_fitness < before.best_fitness
        assert (update.best_solution is not None) == improved
    assert [u.best_solution for u in known if u.best_solution][-1] == result.best_solution
    assert len([u.tree for u in updates if u.tree][-1]) == len(result.tree) == 899


def test_a_listener_that_raises_fails_the_run_with_its_best(glass):
    def listener(update):
        if update.best_fitness is not None:
            raise OSError("disk full")

    with pytest.raises(RunError, match="OSError: disk full") as failure:
        solve(glass, on_update=listener, threads=2, max_seconds=3600)
    assert len(failure.value.result.best_solution) == 900


@pytest.mark.parametrize("black_box", [False, True])
def test_a_run_that_never_mixed_still_gives_a_tree(black_box):
    problem = load_problem("trap", n=50)
    result = solve(problem, seed=1, target=50, black_box=black_box, report_tree=True)
    nodes = [{leaf} for leaf in range(50)]
    for merge in result.tree:
        nodes.append(nodes[merge.left] | nodes[merge.right])
    assert all(set(range(start, start + 5)) in nodes for start in range(0, 50, 5))


@pytest.mark.parametrize("black_box", [False, True])
def test_the_history_has_the_best_at_the_count_that_found_it(black_box):
    problem = load_problem("spin-glass", n=400)
    whole = solve(problem, seed=1, black_box=black_box, max_evaluations=40_000)
    stopped = solve(problem, seed=1, black_box=black_box, target=whole.best_fitness)
    first = next(entry for entry in whole.history if entry.best_fitness == whole.best_fitness)
    assert stopped.evaluations <= first.evaluations <= stopped.evaluations + 700 < 40_000
