"""One graph and one QUBO, in every form that people have them in."""

import io
import itertools
import re

import dimod
import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse
from dimod.serialization import coo

from ltga.engine import SpecError, load_problem

W = np.array([[0, 2, 0, -1.5], [2, 0, 3, 0], [0, 3, 0, 1], [-1.5, 0, 1, 0]])
Q = np.array([[-1, 5, 0, 0], [1, -3, 0.5, 0], [0, 0, 2, -4], [-2, 0, 0, 0]])
POINTS = [np.array(x) for x in itertools.product((0, 1), repeat=4)]
CUTS = [(x @ W @ (1 - x), 0) for x in POINTS]
ENERGIES = [(x @ Q @ x, 0) for x in POINTS]
SYMMETRIC = "4 7\n1 1 -1\n1 2 3\n2 2 -3\n3 2 0.25\n3 3 2\n3 4 -2\n1 4 -1\n"


def saved(write, value, **options):
    stream = io.BytesIO()
    write(stream, value, **options)
    return stream.getvalue()


def edges(row, names="1234"):
    return "".join(row.format(names[i], names[j], W[i, j]) for i, j in np.argwhere(np.triu(W)))


def matrix_files(matrix):
    frame = pd.DataFrame(matrix, list("abcd"), list("abcd"))
    sparse = scipy.sparse.coo_array(matrix)
    return [
        ("a.npy", saved(np.save, matrix), None),
        ("a.npy", saved(np.save, np.asfortranarray(matrix, ">f4")), None),
        ("a.mtx", saved(scipy.io.mmwrite, matrix), None),
        ("a.txt", saved(scipy.io.mmwrite, sparse), None),
        ("a.mtx", saved(scipy.io.mmwrite, sparse, symmetry="general"), None),
        ("a.txt", saved(np.savetxt, matrix, header="note"), "matrix"),
        ("a.csv", frame.to_csv(index_label="name"), "matrix"),
        ("a.csv", "sep=;\n" + frame.to_csv(sep=";", decimal=","), "matrix"),
        ("a.csv", frame.to_csv(index=False, sep=";"), "matrix"),
        ("a.csv", pd.DataFrame(matrix).to_csv(index=False), "matrix"),
        ("a.csv", pd.DataFrame(matrix).to_csv(), "matrix"),
    ]


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        *matrix_files(W),
        ("a.npy", saved(np.save, np.tril(W)), None),
        ("a.mtx", saved(scipy.io.mmwrite, scipy.sparse.coo_array(W)), "matrix-market"),
        ("a.col", "c note\np edge 4 4\nn 1 7\n" + edges("e {} {} {}\n"), None),
        ("a.col", "p col 4 8\n" + edges("e {0} {1} {2}\ne {1} {0} {2}\n"), "dimacs"),
        ("a.txt", edges("{} {} {}\n"), "pairs"),
        ("a.txt", edges("{0} {1} {2}\n{1} {0} {2}\n"), "pairs"),
        ("a.csv", edges("{0},{1},{2}\n{1},{0},{2}\n")[:-8] + "2,2,7\n", None),
        ("a.csv", edges("{},{},{}\n") + "1,3,5\n3,1,-5\n2,4,1\n4,2,1\n4,2,-2\n", None),
        ("a.txt", "% a, b\n# c\n" + edges("{}\t{}\t{}\n", "0123"), "pairs"),
        ("a.txt", edges("{:.3e} {:.3e} {}\n", [1, 5, 9, 10]), "pairs"),
        ("a.csv", "\ufeffsource,target,weight\r\n" + edges("{},{},{}\r\n,,\r\n"), None),
        ("a.csv", "Weight;Id;Source;Target\n" + edges("{2};7;{0};{1}\n"), None),
        ("a.csv", ",u,v,weight\n" + edges("0,{},{},{}\n"), None),
        ("a.csv", "home, away, goals\n" + edges("{}, {}, {}\n"), None),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_graph_in_each_format(read, landscape, name, content, format):
    problem = read("maxcut", content, name, format=format)
    assert problem.maximize
    assert list(landscape(problem).values()) == CUTS


@pytest.mark.parametrize(
    ("name", "content", "format"),
    [
        *matrix_files(Q),
        ("a.csv", saved(np.savetxt, Q, delimiter=","), None),
        ("a.csv", pd.DataFrame(Q).to_csv(), None),
        ("a.sparse", SYMMETRIC, None),
        ("a.txt", "# note\n" + SYMMETRIC, "symmetric"),
        ("a.txt", "1\n" + SYMMETRIC, "orlib"),
        ("a.coo", coo.dumps(dimod.BQM(Q, "BINARY")), None),
        ("a.txt", coo.dumps(dimod.BQM(Q, "BINARY"), vartype_header=True), None),
        (
            "a.csv",
            "i,j,value\n" + "".join(f"{i},{j},{Q[i, j]}\n" for i, j in np.argwhere(Q)),
            "coo",
        ),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_qubo_in_each_format(read, landscape, name, content, format):
    problem = read("qubo", content, name, format=format)
    assert problem.maximize == (format == "orlib")
    assert list(landscape(problem).values()) == ENERGIES


def test_one_of_or_librarys_problems(read, score):
    text = "2\n2 1\n1 1 3\n2 2\n1 2 2\n2 2 -1\n"
    found = [score(read("qubo", text, format="orlib", instance=k), [1, 0]) for k in (1, 2)]
    assert found == [(3, 0), (0, 0)]


@pytest.mark.parametrize(
    ("text", "format"),
    [
        ("c scale : 2.0\r\nc offset : 1e1\r\np qubo 0 1 1 0\r\n0 0 -3\r\n", None),
        ("\ufeff# offset : 10\n# scale : 2\n# scale: see the paper\n1 1\n1 1 -3\n", "symmetric"),
    ],
)
def test_a_scale_and_an_offset_in_comments(read, landscape, text, format):
    assert landscape(read("qubo", text, format=format)) == {(0,): (20, 0), (1,): (14, 0)}


def test_spins_as_dimod_has_them(read, landscape):
    model = dimod.BQM({1: 0.5, 2: 0, 3: -2}, {(1, 2): 1, (2, 3): -3}, 0, "SPIN")
    text = coo.dumps(model, vartype_header=True)
    signed = read("spin-glass", text, format="pairs", fields=True, sign="plus")
    for problem in (read("qubo", text), signed):
        for x, (energy, _) in landscape(problem).items():
            spins = problem.variables.values_of(x)
            assert energy == model.energy({int(name): spin for name, spin in spins.items()})


@pytest.mark.parametrize(
    ("content", "parameters", "names"),
    [
        ('"Cork, IE",cat\n#ai,cat\n# a comment\n', {"heading": False}, ["Cork, IE", "cat", "#ai"]),
        ("From,To\nb,a\n", {}, ["b", "a"]),
        ("b,a\na,c\n", {}, ["b", "a", "c"]),
        ("left,right\n10,9\n", {}, ["9", "10"]),
        ("x,y\nb,a\n", {"heading": True}, ["b", "a"]),
        ("007,7\n", {}, ["007", "7"]),
        (f"{2**60 + 1},{2**60}\n", {}, [str(2**60), str(2**60 + 1)]),
    ],
)
def test_vertices_keep_their_names(read, content, parameters, names):
    assert list(read("maxcut", content, "a.csv", **parameters).variables.named) == names


def test_a_first_edge_that_passes_for_a_header(read, landscape):
    text = "4 3\n1 2\n2 3\n1 4\n"
    best = {f: max(landscape(read("maxcut", text, format=f)).values()) for f in ("gset", "pairs")}
    assert best == {"gset": (3, 0), "pairs": (4, 0)}
    with pytest.raises(SpecError, match="-p format=gset or -p format=pairs"):
        read("maxcut", text)


MARKET = "%%MatrixMarket matrix coordinate real "
REFUSED = [
    ("maxcut", "a.txt", SYMMETRIC, None, "line 2: a loop suggests a QUBO"),
    ("maxcut", "a.sparse", "2 1\n1 2 1\n", None, "its extension suggests a QUBO"),
    ("maxcut", "a.txt", "1 2 1\n2 3 1\n", None, "-p format=pairs"),
    ("maxcut", "a.txt", "3 2\n3 4\n3 5\n1 2\n", None, "-p format=pairs"),
    ("maxcut", "a.csv", "1,2,1\n2,1,1\n1,3,1\n3,1,1\n2,3,1\n3,2,4\n", None, "line 5: the edge"),
    ("maxcut", "a.txt", "0 1\n1 2\n", None, "-p format=pairs"),
    ("maxcut", "a.csv", "0,1,1\n1,0,1\n1,1,0\n", None, "-p format=matrix"),
    ("maxcut", "a.csv", ",a,b\na,0,1\nb,1,0\n", None, "-p format="),
    ("maxcut", "a.csv", "x,y\nb,a\n", None, "-p heading=true"),
    ("maxcut", "a.csv", "source,target\n", None, "no edge follows"),
    ("maxcut", "a.csv", "a,b,1\nb,c\n", None, "line 2: expected 3 cells"),
    ("maxcut", "a.csv", "a,b,1\n,c,1\n", None, "line 2: expected 3 cells"),
    ("maxcut", "a.csv", "a;b;1\nb;c;1,500\n", None, "line 2: expected numbers, not '1,500'"),
    ("maxcut", "a.csv", "a;b;1,5\nb;c;1.200\n", None, "line 2: expected numbers"),
    ("qubo", "a.csv", "n/a,1\n2,3\n", None, "line 1: expected numbers, not 'n/a 1'"),
    ("maxcut", "a.csv", "a,b,NA\nb,c,1\n", None, "line 1: expected numbers, not 'NA'"),
    ("maxcut", "a.csv", 'a,b,1\n"b,c,1\n', None, "line 2: unexpected end"),
    ("maxcut", "a.csv", "source,target,cost,time\n1,2,3,4\n", None, "source, target and weight"),
    ("maxcut", "a.csv", "é,b,1\nè,b,1\n".encode("latin-1"), None, "not UTF-8"),
    ("maxcut", "a.col", "p edge 3 2\ne 1 2\n", None, "only 1 of the 2 edges"),
    ("maxcut", "a.col", "p edge 3 1\na 1 2\n", None, "line 2: expected an edge"),
    ("maxcut", "a.npy", saved(np.save, Q), None, "row 0, column 1: the edge weighs 5 one way"),
    ("maxcut", "a.mtx", MARKET + "skew-symmetric\n2 2 0\n", None, "general|symmetric"),
    ("maxcut", "a.mtx", MARKET + "general\n2 3 0\n", None, "must be square"),
    ("qubo", "a.mtx", MARKET + "general\n2 2 2\n1 1 1\n", None, "only 1 of the 2 entries"),
    ("qubo", "a.txt", SYMMETRIC, None, "-p format=symmetric|orlib|coo|matrix"),
    ("qubo", "a.sparse", "2 2\n1 2 3\n2 1 3\n", None, "line 2: this entry is listed on both"),
    ("qubo", "a.txt", f"2\n{SYMMETRIC}{SYMMETRIC}", "orlib", "-p instance=1 to 2"),
    ("qubo", "a.txt", f"1\n{SYMMETRIC}{SYMMETRIC}", "orlib", "line 10: more problems"),
    ("qubo", "a.coo", "0 1\n", None, "two variables and a weight"),
    ("qubo", "a.coo", "# vartype=INTEGER\n0 1 1\n", None, "BINARY or SPIN"),
    ("qubo", "a.csv", "i,j,q\n0,0,-1\n0,1,5\n1,1,-3\n", None, "-p format=coo"),
    ("qubo", "a.csv", "0,1,2\n0,0,-1\n0,2,5\n1,1,-3\n", None, "-p format=coo"),
    ("qubo", "a.csv", "1,2\n3,4\n5,6\n", None, "must be square, not 3 by 2"),
    ("qubo", "a.csv", ",a,b\nb,1,2\na,3,4\n", None, "line 2: expected rows named as the columns"),
    ("qubo", "a.csv", "a,a\n1,2\n3,4\n", None, "'a' appears twice"),
    ("qubo", "a.npy", saved(np.save, Q)[:-1], None, "not one whole .npy"),
    ("qubo", "a.npy", saved(np.save, Q.astype(object)), None, "not one whole .npy"),
    ("qubo", "a.npy", saved(np.save, Q * 1j), None, "real numbers"),
    ("qubo", "a.npy", saved(np.save, np.where(Q == 5, np.nan, Q)), None, "row 0, column 1"),
]


@pytest.mark.parametrize(
    ("plugin", "name", "content", "format", "message"), REFUSED, ids=lambda value: repr(value)[:24]
)
def test_what_is_unclear_or_damaged_is_refused(read, plugin, name, content, format, message):
    with pytest.raises(SpecError, match=re.escape(message)):
        read(plugin, content, name, format=format)


@pytest.mark.parametrize(
    "form",
    [
        np.array,
        np.ndarray.tolist,
        np.asfortranarray,
        pd.DataFrame,
        scipy.sparse.csr_array,
        scipy.sparse.lil_matrix,
    ],
)
def test_matrices_from_python(landscape, form):
    assert list(landscape(load_problem("qubo", form(Q))).values()) == ENERGIES
    assert list(landscape(load_problem("maxcut", form(W))).values()) == CUTS


@pytest.mark.parametrize("entry", [100, 200, 2**24 + 1, 0.1, True])
def test_a_matrix_loses_nothing_on_its_way(score, entry):
    assert score(load_problem("qubo", np.array([[0, entry], [entry, 0]])), [1, 1])[0] == 2 * entry


def test_results_come_under_a_graphs_own_labels(solve):
    graph = nx.MultiDiGraph([((0, 1), "a"), ("a", (0, 1)), ("a", 1), (1, "1"), ("1", "1")])
    graph.add_edge(1, (0, 1), weight=-0.5)
    graph.add_node(frozenset())
    result = solve(load_problem("maxcut", graph))
    sides = result.best_values
    assert list(sides) == list(graph)
    cut = sum(w for u, v, w in graph.edges(data="weight", default=1) if sides[u] != sides[v])
    assert cut == result.best_fitness == 4


def test_a_qubo_as_a_dict(solve):
    result = solve(load_problem("qubo", {("x", "x"): -1, (7, "x"): 5, (7, 7): -3}))
    assert (result.best_values, result.best_fitness) == ({"x": 0, 7: 1}, -3)


def test_a_client_takes_a_graph_in_place_of_a_file(client):
    graph = nx.Graph([(5, (1, 2), {"weight": -2})])
    for start in ({5: -1, (1, 2): 1}, [1, 0]):
        result = client.solve("spin-glass", graph, warm_start=[start], max_evaluations=1)
        assert (result.best_values, result.best_fitness) == ({5: -1, (1, 2): 1}, -2)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (np.ones((2, 3)), "the shape (2, 3)"),
        (3, "a square matrix or a graph, not 3"),
        ([[1, 2], [3]], "real numbers"),
        ([["a"]], "real numbers"),
        (np.ma.masked_equal(Q, 5), "masked"),
        (scipy.sparse.csr_array(Q * 1j), "real numbers"),
        (pd.DataFrame(Q, list("abcd"), list("abdc")), "labelled as its columns"),
        (nx.Graph(), "at least 1 variable"),
        (nx.Graph([(0, 1, {"weight": np.inf})]), "must be finite"),
        ({0: 1}, "each pair of labels"),
    ],
)
def test_what_is_no_matrix(given, message):
    with pytest.raises(SpecError, match=re.escape(message)):
        load_problem("qubo", given)
