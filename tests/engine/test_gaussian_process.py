"""The model of a function's first evaluations, against textbook formulas and random search."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from scipy.stats import multivariate_normal
from threadpoolctl import threadpool_info, threadpool_limits

from ltga.core.variables import Variables
from ltga.engine import Integer, Real, Term, solve
from ltga.engine.model.gaussian import process as module
from ltga.engine.model.gaussian.process import Process
from ltga.engine.model.gaussian.proposer import Proposer
from ltga.engine.model.gaussian.sampling import latin_hypercube
from ltga.engine.model.gaussian.scores import scores

SPACE = {
    "kernel": ["linear", "rbf", "poly"],
    "cost": Real(1e-3, 1e3, log=True),
    "degree": Integer(1, 9, when={"kernel": ["poly"]}),
    "rate": Real(0, 1),
    "shrink": bool,
}
CODEC = Variables.parse(SPACE).codec


def loss(point):
    """Its least value is 0."""
    misfit = (point["degree"] - 3) ** 2 / 20 if point["kernel"] == "poly" else 1
    return misfit + (np.log10(point["cost"]) - 1) ** 2 / 4 + 4 * (point["rate"] - 0.3) ** 2


def sample(count):
    random = np.random.default_rng(0)
    points = CODEC.coordinates(latin_hypercube(CODEC, count, random))
    return points, np.sin(5 * points[:, 1]) + points[:, 0] + 0.1 * random.normal(size=count)


def covariance(process, logs, points):
    weights = process.medians * np.exp(logs[:-1]).reshape(3, -1)
    gaps = np.abs(points[:, np.newaxis] - points)
    reach = np.sqrt((gaps > 0) @ weights[0] + gaps @ weights[1] + gaps**2 @ weights[2])
    noise = module.NOISE * np.exp(logs[-1]) + module.LEAST_NOISE
    return (1 + reach) * np.exp(-reach), noise * np.eye(len(points))


def test_a_process_grown_in_steps_predicts_as_the_textbook_does():
    (points, targets), process = sample(40), Process.over(CODEC)
    for count in 30, 31, 33:
        process.learn(points[:count], targets[:count])
    signal, noise = covariance(process, process.logs, points)
    inverse = np.linalg.inv((signal + noise)[:33, :33])
    variance = targets[:33] @ inverse @ targets[:33] / 33
    for known, model in (33, process), (36, process.expecting(points[33:36])):
        across = signal[36:, :known]
        left = 1 - np.diag(across @ np.linalg.solve((signal + noise)[:known, :known], across.T))
        mean, deviation = model.predict(points[36:])
        assert mean == pytest.approx(signal[36:, :33] @ inverse @ targets[:33])
        assert deviation == pytest.approx(np.sqrt(variance * left))


def test_the_slopes_are_those_of_the_posterior():
    (points, targets), process = sample(25), Process.over(CODEC)
    applies = np.append(process.medians > 0, True)
    process.logs = np.random.default_rng(1).normal(size=len(applies)) * applies

    def posterior(logs):
        total = sum(covariance(process, logs, points))
        total *= targets @ np.linalg.solve(total, targets) / len(targets)
        weights = logs[applies][:-1]
        prior = module.OWN_SPREAD**2 * np.eye(len(weights)) + module.COMMON_SPREAD**2
        return (
            multivariate_normal(cov=total).logpdf(targets)
            + multivariate_normal(cov=prior).logpdf(weights)
            - (logs[-1] / module.NOISE_SPREAD) ** 2 / 2
        )

    nudges = 1e-5 * np.eye(len(applies))
    numeric = [
        (posterior(process.logs + by) - posterior(process.logs - by)) / 2e-5 for by in nudges
    ]
    assert process.slopes(points, targets) == pytest.approx(numeric, abs=1e-5)


@pytest.mark.parametrize("values", [[-1e308, 1, 2, 1e308], [0, 5e-324, 1e-323], [-1e9, 1, 1.001]])
def test_scores_keep_values_of_any_size_well_apart(values):
    assert (np.diff(scores(np.array(values, float))) > 0.1).all()


@pytest.mark.parametrize(("parallelism", "budget"), [(1, 50), (8, 90)])
def test_a_mixed_space_takes_few_evaluations(parallelism, budget):
    """One random point in 3,000 is this good."""
    how = {"maximize": False, "max_evaluations": budget, "parallelism": parallelism}
    results = [solve(loss, variables=SPACE, seed=seed, **how) for seed in range(3)]
    assert np.median([result.best_fitness for result in results]) < 0.02


def test_it_learns_where_a_function_fails():
    def mostly_invalid(x):
        return np.nan if x[0] or x[1] != x[2] or x[3] else x[4:] @ np.arange(1.0, 13)

    result = solve(mostly_invalid, variables=16, seed=1, max_evaluations=80)
    assert result.best_fitness == 78
    assert result.failed_evaluations < 50  # of 70 at random


def test_violations_lead_it_to_a_small_feasible_region():
    def in_a_ball(point):
        x = np.array(list(point.values()))
        return {"fitness": x.sum(), "violation": max(np.linalg.norm(x - 0.3) - 0.15, 0)}

    space = dict.fromkeys("abcd", Real(0, 1))
    result = solve(in_a_ball, variables=space, seed=1, max_evaluations=80)
    assert result.feasible
    assert result.best_fitness > 1.44  # of 1.5


def test_it_keeps_to_known_constraints():
    rule = Term(["kernel", "shrink"], violations=lambda kernel, shrink: kernel == "poly" and shrink)
    how = {"maximize": False, "seed": 1, "max_evaluations": 60, "constraints": [rule]}
    result = solve(lambda point: loss(point) - point["shrink"] / 2, variables=SPACE, **how)
    assert result.best_values["kernel"] == "poly"
    assert not result.best_values["shrink"]
    assert result.best_fitness < 0.05


def test_blas_threads_change_nothing():
    def trials(threads):
        with threadpool_limits(threads):
            result = solve(loss, variables=SPACE, maximize=False, seed=1, max_evaluations=140)
        return [trial.values for trial in result.trials], result.importance

    assert trials(1) == trials(4)


def test_searches_in_several_threads_leave_blas_as_it_was():
    def search(seed):
        return solve(loss, variables=SPACE, maximize=False, seed=seed, max_evaluations=25)

    with threadpool_limits(3), ThreadPoolExecutor(4) as pool:
        list(pool.map(search, range(4)))
        assert {library["num_threads"] for library in threadpool_info()} == {3}


@pytest.mark.parametrize(("variables", "most"), [(100, 0), (12, 160)])
def test_it_steps_aside_on_many_variables_and_without_gains(monkeypatch, variables, most):
    calls, propose = itertools.count(), Proposer.propose
    monkeypatch.setattr(Proposer, "propose", lambda *given: [next(calls), propose(*given)][1])
    solve(lambda x: 0.0, variables=variables, seed=1, max_evaluations=400)
    assert most / 2 <= next(calls) <= most
