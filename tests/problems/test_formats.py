"""Files as their users save them give the problem that was meant."""

import bz2
import gzip
import itertools
import json
import lzma

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

CNF = "c note\np cnf 3 2\n1 -2 0\n2 3 0\n"
GRAPH = "# note\n3 2\n1 2 1.5\n2 3 -2\n"
SAMPLES = [
    ("maxsat", CNF),
    ("maxsat", "p wcnf 3 2 9\n9 1 -2 0\n4 2 3 0\n"),
    ("maxsat", "h 1 -2 0\n4 2 3 0\n"),
    ("maxcut", GRAPH),
    ("spin-glass", GRAPH),
    ("qubo", "c note\np qubo 0 3 1 1\n0 0 -1\n1 2 2.5\n"),
    ("tables", '{"variables": 2,\n "terms": [{"variables": [1], "table": [1, 2]}]}\n'),
]
SAVINGS = {
    "crlf": lambda data: data.replace(b"\n", b"\r\n"),
    "cr": lambda data: data.replace(b"\n", b"\r"),
    "bom": lambda data: b"\xef\xbb\xbf" + data,
    "blank-lines": lambda data: b"\n" + data.replace(b"\n", b" \n\n  "),
    "tabs": lambda data: data.replace(b" ", b"\t"),
    "no-last-newline": bytes.rstrip,
    "latin-1-comment": lambda data: data.replace(b"note", "Stützle".encode("latin-1")),
    "a.gz": gzip.compress,
    "a.bz2": bz2.compress,
    "a.XZ": lzma.compress,
}


@pytest.mark.parametrize(("plugin", "text"), SAMPLES)
def test_how_a_file_is_saved_changes_nothing(read, landscape, plugin, text):
    expected = landscape(read(plugin, text))
    assert len(set(expected.values())) > 1
    for name, save in SAVINGS.items():
        assert landscape(read(plugin, save(text.encode()), name)) == expected, name


@pytest.mark.parametrize(
    "text",
    [
        "p cnf 3 2\n1 -2 0 2 3 0",
        "p cnf 3 2\n1 -2 0\n2 3\n",
        "p cnf 3 2\n1\nc between\n-2\n0 2\n3 0\n",
        "p  cnf 3  2 \n 1 -2 0\n+2 3 0\n%\n0\n\n",
        "c{\np cnf 3 4\n1 1 -2 1 0\n2 3 0\n1 -1 0\n3 2 -3 0\n",
    ],
)
def test_cnf_layouts(read, landscape, text):
    assert landscape(read("maxsat", text)) == landscape(read("maxsat", CNF))


LITERALS = st.lists(st.integers(-4, 4).filter(bool), max_size=6)
CLAUSES = st.lists(st.tuples(st.none() | st.integers(0, 2**49), LITERALS), max_size=8)


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(clauses=CLAUSES, top=st.sampled_from([2**50, 2**63 - 1, 2**64 + 1, "h"]))
def test_wcnf_costs_are_exact(read, landscape, clauses, top):
    clauses = [*clauses, (1, [4])]
    lines = [" ".join(map(str, [top if w is None else w, *c, 0])) for w, c in clauses]
    header = "" if top == "h" else f"p wcnf 4 {len(clauses)} {top}\n"
    problem = read("maxsat", header + "\n".join(lines))
    assert not problem.maximize
    for x, found in landscape(problem).items():
        broken = [w for w, c in clauses if not any(x[abs(v) - 1] == (v > 0) for v in c)]
        assert found == (sum(filter(None, broken)), broken.count(None))


def test_wcnf_without_a_top_has_only_soft_clauses(read, landscape):
    problem = read("maxsat", "p wcnf 1 2\n1000000 1 0\n0.5 -1 0\n")
    assert landscape(problem) == {(0,): (1000000, 0), (1,): (0.5, 0)}


def test_a_clause_of_a_thousand_literals(read, score):
    problem = read("maxsat", f"p cnf 1000 1\n{' '.join(str(-v) for v in range(1, 1001))} 0")
    assert score(problem, [1] * 1000) == (1, 0)
    assert score(problem, [1] * 999 + [0]) == (0, 0)


def test_maxcut_adds_repeated_edges_and_keeps_isolated_vertices(read, landscape):
    text = "% a\nc b\n4 4\n1 2 1.5 # c\n2 1 1\n3 3 9\n2.0e0 3.0e0 -2.5e-1\n"
    problem = read("maxcut", text, format="gset")
    assert problem.maximize
    assert landscape(problem) == {
        x: (2.5 * (x[0] != x[1]) - 0.25 * (x[1] != x[2]), 0)
        for x in itertools.product((0, 1), repeat=4)
    }


def test_edges_without_weights_count_one(read, score):
    assert score(read("maxcut", "3 2\n1 2\n2 3\n"), [0, 1, 0]) == (2, 0)


@pytest.mark.parametrize(
    ("plugin", "text"), [("maxcut", "2 0"), ("maxsat", "p cnf 2 0"), ("qubo", "p qubo 0 2 0 0")]
)
def test_a_file_of_no_terms_is_a_constant(read, landscape, plugin, text):
    assert list(landscape(read(plugin, text)).values()) == [(0, 0)] * 4


def test_spin_glass_energy_with_fields(read, landscape):
    problem = read("spin-glass", "2 2\n1 2 3\n1 1 0.5\n", fields=True)
    for x, (energy, _) in landscape(problem).items():
        first, second = (1 - 2 * bit for bit in x)
        assert energy == -3 * first * second - 0.5 * first


def test_qubo_takes_couplers_in_either_order(read, landscape):
    problem = read("qubo", "p qubo unconstrained 3 1 2\n0 1 2\n1 1 -1\n1 0 0.5\n")
    assert not problem.maximize
    assert all(f == 2.5 * x[0] * x[1] - x[1] for x, (f, _) in landscape(problem).items())


def test_tables_are_in_c_order_over_any_alphabets(read, landscape):
    terms = [
        {"variables": [2, 0], "table": [0, 1, 2, 10, 11, 12]},
        {"variables": [], "table": [100]},
        {"variables": [0, 1, 2], "weights": [1, 7, -2], "violations": [0, 0, 0, 1, 2]},
    ]
    text = json.dumps({"sense": "minimize", "variables": [3, 1, 2], "terms": terms})
    problem = read("tables", text)
    assert not problem.maximize
    for (a, _, c), found in landscape(problem).items():
        assert found == (100 + 10 * c + a, max(0, a - 2 * c))


@pytest.mark.parametrize(
    ("given", "sizes"),
    [("3", [2, 2, 2]), ("2, 5,3", [2, 5, 3]), ("[7]", [7]), ('{"a": "bool", "b": [1]}', [2, 1])],
)
def test_remote_variables_as_a_parameter(read, given, sizes):
    problem = read("remote", None, variables=given, pool="lab")
    assert (problem.variables.sizes.tolist(), problem.pool) == (sizes, "lab")


def test_remote_variables_as_a_file(read):
    toml = '\ufeffon = "bool"\r\ncodec = ["a", "ß"]\r\n[size]\r\nmin = 2\r\nmax = 9\r\nstep = 3\r\n'
    named = {"on": [False, True], "codec": ["a", "ß"], "size": [2, 5, 8]}
    assert read("remote", toml, "v.toml").variables.plain() == named
    assert read("remote", gzip.compress(toml.encode()), "v.TOML.gz").variables.plain() == named
    assert read("remote", json.dumps(named), "v.json").variables.plain() == named
