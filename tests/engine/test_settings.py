import numpy as np
import pytest

from ltga.engine import (
    LimitError,
    SpecError,
    solve,
)


@pytest.mark.parametrize(
    ("how", "error", "message"),
    [
        ({"population": 50}, SpecError, "population goes with the algorithm ltga or gom"),
        ({"metric": "nope"}, SpecError, "metric must be one of .*pairwise"),
        ({"metric_parameters": {"k": 1}}, SpecError, "pairwise has no parameter 'k'"),
        ({"variables": 40_000}, LimitError, "past the limit of 30,000"),
        ({"variables": 30_000, "algorithm": "gom", "population": 10**6}, LimitError, "GiB"),
    ],
)
def test_settings_that_cannot_work_are_refused(how, error, message):
    with pytest.raises(error, match=message):
        solve(sum, **{"variables": 10, **how})


@pytest.mark.parametrize("groups", [np.array([[0, 1], [1, 2]]), [{0, 1}], None])
def test_interactions_in_any_container(groups):
    assert solve(sum, variables=3, interactions=groups).best_fitness == 3


@pytest.mark.parametrize("values", [(0.0, 1.0), (1, 10), float])
def test_bounds_are_not_taken_for_two_values(values):
    with pytest.raises(SpecError, match="not bounds"):
        solve(sum, variables={"x": values})


def test_a_timeout_that_nothing_could_keep_is_refused():
    with pytest.raises(SpecError, match="needs an executor"):
        solve(sum, variables=3, evaluation_timeout=1)
