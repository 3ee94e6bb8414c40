"""The readers beside python-sat, dimod and plain NumPy, on the shared instances."""

import json

import dimod
import numpy as np
import pytest
from dimod.serialization import coo
from pysat.formula import CNF, WCNF

from ltga.engine import load_problem


def files(instances, folder):
    found = sorted((instances / folder).iterdir())
    assert found
    return found


def samples(problem):
    return np.random.default_rng(0).integers(2, size=(4, len(problem.variables)))


def falsified(clauses, x):
    return np.array([not any(x[abs(v) - 1] == (v > 0) for v in clause) for clause in clauses])


def test_cnf_agrees_with_python_sat(instances, score):
    for path in files(instances, "maxsat"):
        problem = load_problem("maxsat", path)
        formula = CNF(from_string=path.read_text().partition("%")[0])
        assert (len(problem.variables), len(problem.terms)) == (formula.nv, len(formula.clauses))
        for x in samples(problem):
            assert score(problem, x) == (falsified(formula.clauses, x).sum(), 0)


@pytest.mark.parametrize("form", ["legacy", "mse22"])
def test_wcnf_written_by_python_sat(score, tmp_path, form):
    random, formula = np.random.default_rng(1), WCNF()
    for number in range(300):
        clause = (random.integers(1, 31, 3) * random.choice([-1, 1], 3)).tolist()
        formula.append(clause, weight=int(random.integers(1, 2**40)) if number % 4 else None)
    formula.to_file(str(tmp_path / "f.wcnf.xz"), format=form)
    problem = load_problem("maxsat", tmp_path / "f.wcnf.xz")
    for x in samples(problem):
        cost = falsified(formula.soft, x) @ formula.wght
        assert score(problem, x) == (cost, falsified(formula.hard, x).sum())


def test_qubo_agrees_with_dimod(instances, score):
    for path in files(instances, "qubo"):
        problem, model = load_problem("qubo", path), coo.loads(path.read_text(), vartype="BINARY")
        for x in samples(problem):
            assert score(problem, x)[0] == model.energy({v: x[v] for v in model.variables})


@pytest.mark.parametrize("plugin", ["spin-glass", "maxcut"])
def test_graphs_agree_with_dimod(instances, score, plugin):
    for path in files(instances, plugin):
        problem, edges = load_problem(plugin, path), np.loadtxt(path, int, skiprows=1)
        couplings = (edges[:, 0] - 1, edges[:, 1] - 1, -edges[:, 2])
        model = dimod.BQM.from_numpy_vectors(np.zeros(len(problem.variables)), couplings, 0, "SPIN")
        for x in samples(problem):
            energy = model.energy(1 - 2 * x)
            cut = (edges[:, 2].sum() + energy) / 2
            assert score(problem, x)[0] == (cut if plugin == "maxcut" else energy)


def test_tables_agree_with_numpy(instances, score):
    for path in files(instances, "nk"):
        problem, terms = load_problem("tables", path), json.loads(path.read_text())["terms"]
        x = samples(problem)[0]
        picked = [np.reshape(t["table"], [2] * 5)[tuple(x[t["variables"]])] for t in terms]
        assert score(problem, x)[0] == pytest.approx(sum(picked))
