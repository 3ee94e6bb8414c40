"""Specs that tests use again and again, and how they compare what comes of them."""

from dataclasses import replace
from itertools import pairwise

from tests.support.server import wait_until

SMALL = {"problem": "trap", "n": 20, "k": 4, "seed": 1, "target": 20}
# Goes on until it is cancelled.
ENDLESS = {"problem": "spin-glass", "n": 900, "seed": 1, "black_box": True, "max_seconds": 3600}


def outcome(result):
    """All of a result that does not depend on timing."""
    return replace(result, seconds=0.0, history=[])


def wait_for_evaluations(client, run_id, count=1):
    def reached():
        run = client.get(run_id)
        assert run.result is None, run.result
        return run.progress and run.progress.evaluations >= count and run.progress

    return wait_until(reached)


def assert_sound_history(updates, result):
    """Numbers rise, nothing goes backwards, and every improvement brings its solution."""
    sign = 1 if result.maximize else -1
    for earlier, later in pairwise(updates):
        assert later.sequence > earlier.sequence
        assert later.evaluations >= earlier.evaluations
        if later.best_fitness != earlier.best_fitness:
            assert later.best_solution is not None
            assert (
                earlier.best_fitness is None
                or sign * later.best_fitness > sign * earlier.best_fitness
            )
    assert [u for u in updates if u.best_solution][-1].best_fitness == result.best_fitness
