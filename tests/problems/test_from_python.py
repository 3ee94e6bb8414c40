"""Additive problems, dimod models and named variables, and their way to a server."""

import json
import math
import subprocess
import sys

import dimod
import numpy as np
import pytest

from ltga.core.additive import Term, additive_problem
from ltga.core.as_problem import as_problem, spec_of
from ltga.core.errors import SpecError
from ltga.core.problem import Problem
from ltga.core.tables_json import write_tables
from ltga.core.variables import Variables
from ltga.engine import build_problem, load_problem

NAMED = {"fast": bool, "codec": ["none", "lz4", "zstd"], "level": range(2, 9, 3), "fixed": [7]}


def named_problem():
    terms = [
        Term(["level", "fast"], lambda level, fast: level * (2 if fast else -1)),
        Term("codec", [0.5, 1.5, 2.5]),
        (["fixed", 1], lambda fixed, codec: (fixed, codec == "none")),
        Term(["fast", "level"], violations=lambda fast, level: fast * level - 4),
        Term(["codec", "fast"], lambda total: total**2, weights=[3, -1]),
    ]
    return additive_problem(NAMED, terms, maximize=False)


def test_terms_by_name_get_the_values(landscape):
    problem = named_problem()
    for x, found in landscape(problem).items():
        fast, codec, level, _ = problem.variables.values_of(x).values()
        fitness = level * (2 if fast else -1) + x[1] + 0.5 + 7 + (3 * x[1] - fast) ** 2
        assert found == (fitness, (codec == "none") + max(0, fast * level - 4))


def test_terms_by_position_take_arrays_and_mappings(landscape):
    table = np.arange(6).reshape(3, 2)
    for terms in ([(np.array([1, 0]), table)], {(1, 0): lambda b, a: table[b, a]}):
        assert all(
            f == table[b, a]
            for (a, b), (f, _) in landscape(additive_problem([2, 3], terms)).items()
        )


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (([0, 1], np.zeros((3, 2))), r"shape \(2, 3\), not \(3, 2\)"),
        (([0], [1, 2, 3]), "table needs 2 entries, not 3"),
        (([0], [1, math.nan]), "finite"),
        (([0], lambda a: -math.inf), "finite"),
        (([0], None, lambda a: math.nan), "finite"),
        (([0], lambda a: 1 / a), r"failed on \(0,\): ZeroDivisionError"),
        (([0], lambda a: None), "expected a fitness"),
        (([0], lambda a: (0, 1), [0, 1]), "cannot have violations too"),
        (([0.5], [1, 2]), "no variable named 0.5"),
        (({0, 1}, [0] * 6), "depends on their order"),
        ((range(2, 27), lambda *x: 0), "33,554,432 is past the limit"),
        (7, "not variables with a table"),
    ],
)
def test_a_bad_term_is_named(term, message):
    with pytest.raises(SpecError, match=rf"^terms\[1\].*{message}"):
        additive_problem([2, 3] + [2] * 25, [([0], [0, 1]), term])


@pytest.mark.parametrize("vartype", ["BINARY", "SPIN"])
@pytest.mark.parametrize("labels", [["b", ("x", 1), 7, "a"], [2, 0, 3, 1]])
@pytest.mark.parametrize("dtype", [np.float64, np.float32, object])
def test_a_dimod_model_keeps_its_energies(landscape, vartype, labels, dtype):
    a, b, c, d = labels
    linear, quadratic = {a: 1.5, b: -2, c: 0, d: 0}, {(a, b): 3, (c, a): -0.25}
    model = dimod.BQM(linear, quadratic, 10, vartype, dtype=dtype)
    problem = as_problem(model)
    assert not problem.maximize
    for x, (energy, _) in landscape(problem).items():
        values = problem.variables.values_of(x)
        assert energy == model.energy({label: values[label] for label in labels})


def test_labels_from_zero_are_positions(score):
    model = dimod.BQM.from_qubo({(2, 0): 5, (1, 1): -1})
    assert score(as_problem(model), [1, 0, 1])[0] == model.energy([1, 0, 1]) == 5


@pytest.mark.parametrize(
    ("given", "keywords", "message"),
    [
        (dimod.BinaryPolynomial({}, "SPIN"), {}, "not BinaryPolynomial"),
        (dimod.Binary("a"), {"variables": 3}, "has its own"),
        (sum, {}, "a function needs variables"),
        (sum, {"variables": "absent.toml"}, "cannot read absent.toml"),
        ("trap", {}, "expected a problem"),
    ],
)
def test_what_is_no_problem(given, keywords, message):
    with pytest.raises(SpecError, match=message):
        as_problem(given, **keywords)


def test_variables_from_a_path(tmp_path):
    path = tmp_path / "v.toml"
    path.write_text('a = "bool"\nb = { min = 1, max = 3 }\n', "utf-8-sig")
    assert as_problem(sum, variables=path).variables.plain() == {"a": [False, True], "b": [1, 2, 3]}
    path.write_text('a = "bool"\nb = \n')
    with pytest.raises(SpecError, match=r"v\.toml: not valid TOML: .*line 2"):
        as_problem(sum, variables=str(path))


def test_any_terms_survive_being_written(read, landscape):
    for problem in (
        named_problem(),
        as_problem(dimod.generators.ran_r(3, 4, seed=1)),
        load_problem("nk", n=5, k=2, shift=True),
        load_problem("trap", n=6, k=3, shift=True, shuffle=True),
        read("maxsat", "h 1 -2 0\n3 -1 -3 2 0\n2 0\n"),
        additive_problem(2, []),
    ):
        copy = read("tables", write_tables(problem))
        assert landscape(copy) == landscape(problem)
        assert (copy.maximize, copy.variables.plain()) == (
            problem.maximize,
            problem.variables.plain(),
        )


def test_written_tables_do_not_depend_on_the_order_of_keys(read, score):
    problem = named_problem()
    resorted = read("tables", json.dumps(json.loads(write_tables(problem)), sort_keys=True))
    values = {"fast": True, "codec": "none", "level": 8, "fixed": 7}
    scores = [score(p, p.variables.solution_of(values)) for p in (problem, resorted)]
    assert scores == [(24.5, 5)] * 2


def test_each_kind_of_problem_has_a_spec(landscape):
    assert spec_of(load_problem("trap", n=np.int64(10))).parameters == {"n": 10}
    assert landscape(build_problem(spec_of(named_problem()))) == landscape(named_problem())
    pooled = build_problem(spec_of(Problem(Variables.parse(NAMED), pool="lab")))
    assert (pooled.pool, pooled.variables.plain()) == ("lab", Variables.parse(NAMED).plain())


def test_a_client_builds_problems_without_numba_or_dimod():
    script = "import sys, ltga.core.additive; print({'numba', 'dimod'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
