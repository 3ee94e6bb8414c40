import unittest

import dimod
import dimod.testing
import numpy as np
import pytest

from ltga.integrations.dimod import LtgaSampler

LABELS = [3, "3", ("a", 1), frozenset([1]), 0, 2.5, -1, "z"]


@dimod.testing.load_sampler_bqm_tests(LtgaSampler)
class TestDimodsOwnChecks(unittest.TestCase):
    def test_api(self):
        dimod.testing.assert_sampler_api(LtgaSampler())


@pytest.mark.parametrize("vartype", ["SPIN", "BINARY"])
def test_it_finds_the_ground_state_under_the_models_own_labels(vartype):
    model = dimod.generators.gnp_random_bqm(
        LABELS, 0.8, vartype, random_state=1, bias_generator=None
    )
    model.add_linear_from(zip(LABELS, np.linspace(-1, 1, 8), strict=True))
    found, exact = LtgaSampler().sample(model, seed=1), dimod.ExactSolver().sample(model)
    assert found.first.sample == exact.first.sample
    assert found.first.energy == pytest.approx(exact.first.energy)


def test_reads_differ_and_a_seed_repeats_them():
    model = dimod.generators.ran_r(1, 60, seed=1)
    sampler = LtgaSampler(max_evaluations=2, seed=5)
    first, again = (sampler.sample(model, num_reads=4) for _ in range(2))
    assert (first.record == again.record).all()
    assert len(first.aggregate()) == 4
    assert first.record.seed.tolist() == [5, 6, 7, 8]


def test_initial_states_may_be_of_the_other_vartype():
    model = dimod.generators.ran_r(1, 60, seed=1)
    start = dimod.SampleSet.from_samples({v: v % 2 for v in range(60)}, "BINARY", 0)
    found = LtgaSampler().sample(model, initial_states=start, max_evaluations=1)
    assert found.first.sample == {v: 2 * (v % 2) - 1 for v in range(60)}


def test_it_works_under_a_composite_and_warns_of_another_samplers_keyword():
    sampler = dimod.TruncateComposite(LtgaSampler(), 1)
    with pytest.warns(dimod.exceptions.SamplerUnknownArgWarning, match="num_sweeps"):
        found = sampler.sample_ising({"a": 1}, {("a", "b"): 1}, num_reads=2, num_sweeps=9)
    assert list(found.samples()) == [{"a": -1, "b": 1}]


def test_a_constrained_model():
    model = dimod.generators.random_knapsack(10, seed=1)
    found = LtgaSampler().sample_cqm(model, seed=1).first
    exact = dimod.ExactCQMSolver().sample_cqm(model).filter(lambda row: row.is_feasible).first
    assert (found.is_feasible, found.energy) == (True, exact.energy)


def test_a_discrete_model():
    model, rng = dimod.DQM(), np.random.default_rng(1)
    for label in "abc":
        model.set_linear(model.add_variable(4, label), rng.normal(size=4))
    model.set_quadratic("a", "c", rng.normal(size=(4, 4)))
    found = LtgaSampler().sample_dqm(model, seed=1).first
    exact = dimod.ExactDQMSolver().sample_dqm(model).first
    assert (found.sample, found.energy) == (exact.sample, pytest.approx(exact.energy))
