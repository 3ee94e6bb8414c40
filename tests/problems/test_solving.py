"""A user's problem is solved as it is: names, constraints, terms, models and files."""

import gzip
import itertools

import dimod
import numba
import numpy as np
import pytest

from ltga.core.additive import Term, additive_problem
from ltga.core.errors import SpecError
from ltga.engine import Problem, Variables, load_problem
from ltga.engine import solve as solve_here

OPTIONS = {"fast": bool, "codec": ["none", "lz4", "größe"], "level": range(2, 9, 3), "gain": [0.5]}


def test_names_and_values_go_in_and_come_back(solve):
    seen = []

    def score(options):
        seen.append(options)
        return options["level"] + len(options["codec"]) - options["fast"]

    result = solve(score, variables=OPTIONS)
    assert result.best_values == {"fast": False, "codec": "größe", "level": 8, "gain": 0.5}
    assert (result.best_solution, result.best_fitness) == ([0, 2, 2, 0], 13)
    for options in [*seen, result.best_values]:
        assert [type(options[name]) for name in OPTIONS] == [bool, str, int, float]


def test_variables_come_from_a_file(solve, tmp_path):
    (tmp_path / "v.toml").write_text('on = "bool"\nsize = { min = -4, max = 4, step = 4 }')
    result = solve(lambda x: x["size"] + x["on"], variables=tmp_path / "v.toml", maximize=False)
    assert result.best_values == {"on": False, "size": -4}


@pytest.mark.parametrize("maximize", [True, False])
def test_feasible_beats_any_fitness(solve, maximize):
    sign = 1 if maximize else -1
    result = solve(
        lambda x: (sign * 10.0 ** sum(x), max(0, sum(x) - 3) * 1e-9),
        variables=12,
        maximize=maximize,
        max_evaluations=300,
    )
    assert (result.feasible, result.best_violation, result.best_fitness) == (True, 0, sign * 1000)


def test_a_graded_violation_leads_to_the_one_feasible_solution(solve):
    result = solve(lambda x: (sum(x), sum(x)), variables=40, target=0, max_evaluations=2000)
    assert (result.feasible, result.best_solution) == (True, [0] * 40)
    assert result.stop_reason == "target"


def test_a_violation_below_zero_is_feasible_and_earns_nothing(solve):
    result = solve(lambda x: (sum(x), sum(x) - 3), variables=6)
    assert (result.feasible, result.best_violation, result.best_fitness) == (True, 0, 3)


def test_with_nothing_feasible_the_least_infeasible_wins(solve):
    result = solve(lambda x: (sum(x), 0.5 + sum(x[1:])), variables=8, target=0, max_evaluations=200)
    assert (result.feasible, result.best_violation) == (False, 0.5)
    assert result.best_solution == [1] + [0] * 7
    assert result.stop_reason != "target"


@pytest.mark.parametrize("black_box", [False, True])
def test_hard_clauses_outrank_any_soft_weight(solve, read, how, black_box):
    pairs = "".join(f"h {i} {i + 1} 0\n{2**48} -{i} 0\n{2**48 + 1} -{i + 1} 0\n" for i in (1, 3, 5))
    result = solve(read("maxsat", pairs), max_evaluations=2000, black_box=black_box, **how)
    assert (result.feasible, result.best_fitness) == (True, 3 * 2**48)
    assert result.best_solution == [1, 0] * 3


def test_contradictory_hard_clauses_give_the_fewest_broken(solve, read):
    result = solve(read("maxsat", "h 1 0\nh 1 0\nh -1 0\n7 -1 0\n2 2 0\n"))
    assert (result.feasible, result.best_violation) == (False, 1)
    assert (result.best_solution, result.best_fitness) == ([1, 1], 7)


def test_a_knapsack_from_terms(solve):
    random = np.random.default_rng(0)
    worth, mass = random.integers(1, 50, (2, 14))
    terms = [Term([i], [0, worth[i]]) for i in range(14)]
    terms.append(Term(range(14), violations=lambda total: total - 120, weights=mass))
    subsets = np.array(list(itertools.product((0, 1), repeat=14)))
    optimum = (subsets @ worth)[subsets @ mass <= 120].max()
    result = solve(additive_problem(14, terms), target=optimum, max_evaluations=50_000)
    assert (result.feasible, result.best_fitness) == (True, optimum)
    assert worth @ result.best_solution == optimum


def test_named_terms_in_their_own_direction(solve):
    terms = [
        Term(["level", "codec"], lambda level, codec: level - len(codec)),
        Term(["codec", "fast"], violations=lambda codec, fast: codec == "größe" and not fast),
        Term(["fast", "gain"], [0, 0.25]),
    ]
    result = solve(additive_problem(OPTIONS, terms, maximize=False))
    assert result.best_values == {"fast": True, "codec": "größe", "level": 2, "gain": 0.5}
    assert result.best_fitness == -2.75


@pytest.mark.parametrize("vartype", ["BINARY", "SPIN"])
def test_a_dimod_model_reaches_its_ground_state(solve, vartype):
    model = dimod.generators.gnp_random_bqm(list("qwertyuiop"), 0.5, vartype, random_state=1)
    model = 100 - model + dimod.BQM(dict.fromkeys("qwerty", 0.8), {}, 0, vartype)
    ground = dimod.ExactSolver().sample(model).first.energy
    result = solve(model, max_evaluations=5000)
    assert result.best_fitness == pytest.approx(ground)
    assert model.energy(result.best_values) == pytest.approx(ground)


@pytest.mark.parametrize(
    ("plugin", "text", "optimum"),
    [
        ("maxcut", "4 3\n1 2 1\n2 3 2.5\n1 3 -1\n", 3.5),
        ("maxcut", "3 0\n", 0),
        ("spin-glass", "3 3\n1 2 1\n2 3 1\n1 3 -1\n", -1),
        ("qubo", "p qubo 0 3 2 1\n0 0 -1\n2 2 -2\n0 2 4\n", -2),
        ("maxsat", "p cnf 2 5\n1 0 -1\n0 2 -2 0\n2 2 0 0\n%\n0\n", 2),
        ("maxsat", f"p wcnf 2 3 {2**63}\n{2**63} -1 0\n{2**52 + 1} 1 0\n1 2 0\n", 2**52 + 1),
        ("tables", '{"variables": [3], "terms": [{"variables": [0], "table": [1, 7, 2]}]}', 7),
    ],
)
def test_each_format_from_a_compressed_windows_file(solve, tmp_path, plugin, text, optimum):
    path = tmp_path / "instance.gz"
    path.write_bytes(gzip.compress(text.replace("\n", "\r\n").encode("utf-8-sig")))
    assert solve(load_problem(plugin, path)).best_fitness == optimum


@pytest.mark.parametrize(
    ("text", "message"),
    [("3 2\n1 2 1\n", "line 2: only 1 of the 2 edges"), ("1000000000 0", "line 1: .* the limit")],
)
def test_a_server_names_the_damage_in_a_file(client, tmp_path, text, message):
    (tmp_path / "graph.txt").write_text(text)
    with pytest.raises(SpecError, match=rf"graph\.txt: {message}"):
        client.solve("maxcut", tmp_path / "graph.txt")


def test_a_compiled_function_with_data():
    distance = numba.njit(
        lambda solution, integers, reals: abs(solution[0] - integers[0]) + reals[0]
    )
    data = {"integers": np.array([5]), "reals": np.array([0.5])}
    result = solve_here(Problem(Variables.parse([9]), False, function=distance, **data), target=0.5)
    assert (result.best_solution, result.best_fitness) == ([5], 0.5)


def test_known_interactions_give_the_structure_metric_its_tree(solve):
    names = list("abcdef")
    result = solve(
        lambda x: sum(x.values()),
        variables=dict.fromkeys(names, bool),
        algorithm="gom",
        population=12,
        metric="structure",
        interactions=[["a", "d"], ["b", "e"], [2, 5]],
        report_tree=True,
        max_generations=1,
    )
    pairs = [sorted((merge.left, merge.right)) for merge in result.tree]
    assert sorted(pair for pair in pairs if pair[1] < 6) == [[0, 3], [1, 4], [2, 5]]


@pytest.mark.parametrize(
    ("interactions", "message"), [([], "interactions"), ([[0, 9]], "9"), ([["a", 1]], "'a'")]
)
def test_interactions_that_are_missing_or_wrong(solve, interactions, message):
    with pytest.raises(SpecError, match=message):
        solve(sum, variables=4, metric="structure", interactions=interactions)
