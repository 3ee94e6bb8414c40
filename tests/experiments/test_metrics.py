import json

import numpy as np
import pytest

from ltga.core.update import Merge
from ltga.engine import (
    Sample,
    SpecError,
    Structure,
    additive_problem,
    load_metric,
    load_problem,
    solve,
)
from ltga.experiments.learning import fit_model

AGREE = np.array([1.0, -1, -1, 1])
CHAIN = additive_problem(4, [([i, i + 1], AGREE) for i in range(3)])


def distances(name, problem, solutions=None, **parameters):
    sizes = problem.variables.sizes
    metric = load_metric(name).build(Structure(problem.variables, problem.terms), **parameters)
    pairs = np.array(np.triu_indices(len(sizes), 1), np.uint32)
    found = metric.distances(Sample(solutions, sizes), *pairs)
    return dict(zip(map(tuple, pairs.T.tolist()), found, strict=True))


def test_coupling_follows_strength_and_not_mere_membership():
    separable, cancelled = [0, 5, 7, 12], [([3, 4], AGREE), ([4, 3], -AGREE)]
    terms = [([0, 1], 9 * AGREE), ([1, 2], AGREE), ([2, 3], separable), *cancelled]
    found = distances("coupling", additive_problem(5, terms))
    assert found[0, 1] < found[1, 2] < found[0, 2] < found[2, 3] == found[3, 4] == 1


def test_frustration_weakens_a_coupling():
    def square(last):
        signs = {(0, 1): 1, (1, 2): 1, (2, 3): 1, (0, 3): last}
        return additive_problem(4, [(list(edge), sign * AGREE) for edge, sign in signs.items()])

    assert distances("coupling", square(1))[0, 1] < distances("coupling", square(-1))[0, 1] - 0.1


@pytest.mark.parametrize("k", [5, 8])
def test_coupling_finds_traps(k):
    found = distances("coupling", load_problem("trap", n=3 * k, k=k, shift=True))
    assert all((distance < 1) == (a // k == b // k) for (a, b), distance in found.items())


def test_coupling_takes_other_alphabets_and_no_pairs_at_all():
    found = distances("coupling", additive_problem([3, 1, 3], [([0, 2], np.eye(3).ravel())]))
    assert found[0, 2] < found[0, 1] == 1
    assert distances("coupling", additive_problem(2, [([0], [0, 1])])) == {(0, 1): 1}


def test_a_model_is_the_mean_height_by_terms_between():
    tree = [Merge(0, 1, 0.1), Merge(2, 3, 0.3), Merge(4, 5, 0.8)]
    assert json.loads(fit_model([(CHAIN, tree)])) == [0.4] + [0.8] * 7
    with pytest.raises(SpecError, match="report_tree"):
        fit_model([(CHAIN, None)])


def test_learned_blends_the_model_with_the_population():
    solutions = np.random.default_rng(0).integers(2, size=(20, 4), dtype=np.uint8)
    seen = distances("pairwise", CHAIN, solutions)
    found = distances("learned", CHAIN, solutions, model="[0.2, 0.6]", weight=0.25)
    for (a, b), distance in found.items():
        assert distance == pytest.approx(0.25 * (0.2 if b - a == 1 else 0.6) + 0.75 * seen[a, b])


def test_a_fitted_model_is_reused_on_a_larger_instance_through_a_server(client):
    small = [load_problem("trap", n=20, instance=i, shuffle=True) for i in range(2)]
    first = {"algorithm": "ltga", "seed": 0, "max_generations": 1, "report_tree": True}
    model = fit_model((problem, solve(problem, **first).tree) for problem in small)
    assert json.loads(model)[0] < json.loads(model)[-1]
    large = load_problem("trap", n=100, shuffle=True)
    learned = {"metric": "learned", "metric_parameters": {"model": model}}
    assert client.solve(large, algorithm="ltga", seed=0, target=100, **learned).best_fitness == 100


@pytest.mark.parametrize("model", ["model.json", "[]", "[-1]", "{}", "[1e300]"])
def test_a_model_is_text_and_never_a_path(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.json").write_text("[0.5]")
    with pytest.raises(SpecError, match="JSON list"):
        solve(CHAIN, metric="learned", metric_parameters={"model": model})


@pytest.mark.parametrize(("metric", "given"), [("coupling", {}), ("learned", {"model": "[1]"})])
def test_a_black_box_is_refused(metric, given):
    with pytest.raises(SpecError, match="needs a problem's terms"):
        solve(CHAIN, black_box=True, metric=metric, metric_parameters=given)
