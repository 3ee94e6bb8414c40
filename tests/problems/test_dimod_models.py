"""dimod's constrained and discrete models, held against dimod's own sums."""

import dimod
import numpy as np
import pytest

from ltga.core.as_problem import as_problem
from ltga.engine import SpecError

X, Y, S = dimod.Binary("x"), dimod.Binary(("y", 1)), dimod.Spin(7)
K = dimod.Integer("k", lower_bound=-1, upper_bound=3)


def constrained(constraint, **softness):
    model = dimod.CQM()
    model.set_objective(2 * X * K - K * K + 0.5 * S * Y - Y + 10)
    model.add_constraint(constraint, **softness)
    return model


@pytest.mark.parametrize(
    "model",
    [
        constrained(X + Y == 1),
        constrained(0.1 * X + 0.2 * Y - 0.1 * K <= 0.3),
        constrained(4 * X - 2 * S + 6 * K + 1 >= 5),
        constrained(np.pi * X + K <= 3.5),
        constrained(X * K + S * Y >= 1),
        constrained(X - X >= 1),
        constrained(K + S <= 1, weight=2.5),
        constrained(X + Y + S <= 0, weight=3, penalty="quadratic"),
    ],
)
def test_a_constrained_model_keeps_its_energies_and_violations(landscape, model):
    problem = as_problem(model)
    for x, (energy, violation) in landscape(problem).items():
        sample = problem.variables.values_of(x)
        (expected,) = dimod.SampleSet.from_samples_cqm(sample, model).record
        excess = 0 if expected.is_feasible else sum(model.violations(sample).values())
        assert (energy, violation) == pytest.approx((expected.energy, excess))
        assert (violation == 0) == expected.is_feasible


def test_an_lp_file(solve):
    text = "Minimize\n -3 a - 2 n\nSubject To\n 2 a + n <= 4\n"
    text += "Bounds\n n <= 3\nBinary\n a\nGeneral\n n\nEnd"
    result = solve(dimod.lp.loads(text))
    assert (result.best_values, result.best_fitness) == ({"a": 1, "n": 2}, -7)


def test_a_constraint_too_wide_for_a_table(solve):
    bits = list(dimod.Binaries(range(16)))
    model = dimod.CQM()
    model.set_objective(-sum(bits))
    model.add_constraint(sum(np.sqrt(k + 1) * bit for k, bit in enumerate(bits)) <= 7)
    result = solve(model, target=-4, max_evaluations=20_000)
    assert model.check_feasible(result.best_values)
    assert result.best_fitness == model.objective.energy(result.best_values) == -4


def test_a_quadratic_model(solve):
    assert solve(K * K - 4 * K + X * K).best_values == {"k": 2, "x": 0}


def test_a_discrete_model(landscape):
    random, model = np.random.default_rng(1), dimod.DQM()
    for label, cases in (("a", 3), ((1, 2), 2), (0, 4)):
        model.set_linear(model.add_variable(cases, label), random.random(cases))
    model.set_quadratic(0, "a", random.random((4, 3)))
    model.set_quadratic_case("a", 2, (1, 2), 0, -5)
    model.offset = 2
    problem = as_problem(model)
    for x, (energy, _) in landscape(problem).items():
        assert energy == pytest.approx(model.energy(problem.variables.values_of(x)))


def test_a_discrete_model_with_named_cases(solve):
    model = dimod.CaseLabelDQM()
    for label in "ab":
        model.add_variable(["red", "green"], label, shared_labels=True)
    model.set_quadratic_case("a", "green", "b", "red", -2)
    assert solve(model).best_values == {"a": "green", "b": "red"}


@pytest.mark.parametrize("variable", [dimod.Real("r", upper_bound=1), dimod.Integer("r")])
def test_variables_that_cannot_be_listed(variable):
    with pytest.raises(SpecError, match=r"variable 'r' is \w+ from 0 to .* up to 256 values"):
        as_problem(variable + X)
