import numpy as np
import pytest

from ltga.engine import Real, solve


@pytest.mark.parametrize(("variables", "budget"), [(12, 60), (200, 1000)])
@pytest.mark.parametrize("parallelism", [1, 16])
def test_shares_are_the_total_effects(variables, budget, parallelism):
    """Variables 5 and 9 have no effect on average, only together."""

    def function(x):
        return 4.0 * x[7] + 2.0 * (x[5] != x[9]) + 1.0 * x[0]

    how = {"seed": 1, "max_evaluations": budget, "parallelism": parallelism}
    shares = solve(function, variables=variables, **how).importance
    exact = dict.fromkeys(range(variables), 0.0) | {7: 16 / 25, 5: 4 / 25, 9: 4 / 25, 0: 1 / 25}
    assert shares == pytest.approx(exact, abs=0.07)
    assert list(shares.values()) == sorted(shares.values(), reverse=True)
    assert sum(shares.values()) == pytest.approx(1)


def test_named_variables_are_ranked_and_shown():
    def function(point):
        return 10 * (point["rate"] - 0.3) ** 2 + (point["kind"] == "b")

    space = {"unused": Real(0, 1), "kind": ["a", "b", "c"], "rate": Real(0, 1)}
    result = solve(function, variables=space, maximize=False, seed=1, max_evaluations=40)
    assert list(result.importance) == ["rate", "kind", "unused"]
    assert result.importance["unused"] < 0.005
    assert f"most important variables: rate ({result.importance['rate']:.0%}), kind" in str(result)
    assert "unused" not in str(result)


@pytest.mark.parametrize(
    ("function", "variables", "budget"),
    [(np.sum, 20, 25), (np.sum, 100, 100), (lambda x: 0.1, 8, 30), (lambda x: 0.1, 60, 100)],
)
def test_nothing_is_said_of_few_or_equal_answers(function, variables, budget):
    result = solve(function, variables=variables, seed=1, max_evaluations=budget)
    assert result.importance == {}
    assert "important" not in str(result)
