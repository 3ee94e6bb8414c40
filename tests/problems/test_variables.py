"""Ranges, conditions and choices of any object, embedded and served."""

import csv
import enum
import json
import math
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import dimod
import numba
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.engine import quick

from ltga import engine
from ltga.client.evaluation.wire import read_batch, write_batch
from ltga.core.dispatch.batch import Batch
from ltga.core.dispatch.capacity import capacity_of
from ltga.core.progress import Csv, JsonLines
from ltga.engine import Choice, Integer, Real, SpecError, Variables
from ltga.v1 import evaluator_pb2

SPACE = {
    "degree": Integer(2, 5, when={"kernel": ["poly"]}),
    "kernel": ["rbf", "poly"],
    "C": Real(1e-3, 1e3, log=True),
    "trees": Integer(10, 5000, log=True),
    "shift": Real(-1, 1, when={"degree": [4, 5]}),
    "depth": Choice([2, 4, None]),
}


def loss(o):
    degree = abs(o.get("degree", 1) - 4) + o.get("shift", 1) ** 2
    return math.log(o["C"] / 7) ** 2 + abs(o["trees"] - 321) / 1000 + degree + bool(o["depth"])


class Mode(enum.StrEnum):
    SLOW = "slow"
    FAST = "fast"


class Colour(enum.Enum):
    RED = 1


OBJECTS = [
    None,
    (4, 3),
    [4, 3],
    1,
    1.0,
    True,
    Colour.RED,
    "RED",
    Mode.FAST,
    "fast",
    math.inf,
    2**70,
]
OBJECTS += [lambda: 1, lambda: 2, object(), object(), {"a": 1}, np.ones(2), int]

finite = st.floats(-1e300, 1e300)
positive = st.floats(1e-300, 1e300)
whole = st.integers(-(2**63), 2**63 - 1)


@quick
@given(
    st.lists(finite, min_size=3, max_size=3).map(sorted),
    st.lists(positive, min_size=3, max_size=3).map(sorted),
    st.lists(whole, min_size=3, max_size=3).map(sorted),
    st.lists(st.integers(1, 2**63 - 1), min_size=3, max_size=3).map(sorted),
)
def test_values_and_bounds_come_back_exactly(linear, logarithmic, integers, counts):
    triples = {"a": linear, "b": logarithmic, "c": integers, "d": counts}
    variables = Variables.parse(
        {
            name: (Real if name in "ab" else Integer)(low, high, log=name in "bd")
            for name, (low, _, high) in triples.items()
        }
    )
    codec, served = variables.codec, Variables.parse(json.loads(json.dumps(variables.plain())))
    for which in range(3):
        values = {name: triple[which] for name, triple in triples.items()}
        row = variables.solution_of(values)
        assert variables.values_of(row) == served.values_of(row) == values
        assert (codec.rows_at(codec.coordinates(row[None]), row[None]) == row).all()
        if which != 1:
            assert variables.values_of(codec.rows_at(np.full((1, 4), which / 2))[0]) == values


def test_a_changed_level_gives_a_value_of_that_level_and_changing_back_restores_it():
    variables = Variables.parse({"x": Real(0, 15), "n": Integer(1, 1000, log=True)})
    row = variables.solution_of({"x": 3.25, "n": 77})
    found = []
    for level in range(16):
        row[0] = level
        found.append(variables.values_of(variables.canonical(row))["x"])
    assert found == pytest.approx([0, 1, 2, 3.25, *range(4, 16)])


def test_steps_are_the_decimals_as_written():
    assert list(Real(0, 0.55, step=0.1)) == [0.0, 0.1, 0.2, 0.3, 0.4, 0.5]
    assert Real(0, 1, step=1 / 3)[3] == 1.0
    assert Real(0, 1000, step=0.001)[Real(0, 1000, step=0.001).position(123.456)] == 123.456


def test_a_logarithmic_range_is_sampled_by_decades():
    variables = Variables.parse({"x": Real(1e-6, 1, log=True), "n": Integer(1, 100, log=True)})
    rows = variables.codec.rows_at(np.random.default_rng(1).random((1000, 2)))
    medians = pd.DataFrame(map(variables.values_of, rows)).median()
    assert 5e-4 < medians["x"] < 2e-3
    assert 6 <= medians["n"] <= 9


def test_each_candidate_has_only_its_active_variables_and_comes_once(how):
    seen = []
    engine.solve(
        lambda o: seen.append(o) or -loss(o), variables=SPACE, max_evaluations=400, seed=1, **how
    )
    assert len({tuple(o.items()) for o in seen}) == len(seen) > 100
    for o in seen:
        assert ("degree" in o) == (o["kernel"] == "poly")
        assert ("shift" in o) == (o.get("degree", 0) >= 4)
        assert type(o["trees"]) is int and 10 <= o["trees"] <= 5000 and 1e-3 <= o["C"] <= 1e3


@pytest.mark.parametrize("parallelism", [1, 7])
def test_a_server_gives_the_same_result(client, parallelism):
    keywords = {"maximize": False, "max_evaluations": 120, "seed": 3, "parallelism": parallelism}
    here, there = (run(loss, variables=SPACE, **keywords) for run in (engine.solve, client.solve))
    assert (here.best_values, here.best_fitness) == (there.best_values, there.best_fitness)
    assert loss(there.best_values) == there.best_fitness
    assert len(there.best_solution) == len(SPACE)


def test_exhausted_counts_distinct_candidates(solve):
    space = {"kind": ["a", "b"], "n": Integer(1, 300, when={"kind": "b"})}
    result = solve(lambda o: o.get("n", 0) % 211, variables=space)
    assert (result.stop_reason, result.evaluations) == ("exhausted", 301)
    assert result.best_values == {"kind": "b", "n": 210}


def test_a_warm_start_is_evaluated_and_reported_exactly(solve):
    start = {"kernel": "rbf", "C": 0.001, "trees": 1234, "depth": None}
    from_a_table = start | {"degree": math.nan, "shift": None}
    result = solve(loss, variables=SPACE, warm_start=[from_a_table], max_evaluations=1)
    assert (result.best_values, result.best_fitness) == (start, loss(start))


def test_the_function_gets_the_very_objects_and_names(solve):
    seen, updates, name = [], [], ("a", 1)

    def last_is_best(o):
        assert list(o) == [name, 1, "1"]
        seen.append(id(o[name]))
        return o[name] is OBJECTS[-4]

    variables = {name: OBJECTS, 1: [Mode.SLOW], "1": [None]}
    start = {name: OBJECTS[8], 1: Mode.SLOW, "1": None}
    result = solve(last_is_best, variables=variables, warm_start=[start], on_update=updates.append)
    assert seen[0] == id(OBJECTS[8])
    assert sorted(seen) == sorted(map(id, OBJECTS))
    assert result.trials[0].values[name] is OBJECTS[8]
    for values in result.best_values, [u.best_values for u in updates if u.best_values][-1]:
        assert values[name] is OBJECTS[-4] and values[1] is Mode.SLOW


def test_other_languages_are_sent_the_values_within_the_limit_of_a_message():
    variables = Variables.parse(SPACE | {f"x{i}": Real(-1, 1) for i in range(1000)})
    count = capacity_of(variables).candidates
    rows = variables.codec.rows_at(np.random.default_rng(1).random((count, len(variables))))
    rows, message = variables.codec.canonical(rows), evaluator_pb2.EvaluateRequest()
    write_batch(Batch(np.arange(count), rows, variables), 1, message)
    assert count > 10 and message.ByteSize() < 2**22 and not message.candidates
    assert list(map(json.loads, message.candidates_json)) == list(map(variables.values_of, rows))
    assert (read_batch(message).candidates == rows).all()


def test_a_dimod_model_keeps_its_labels(solve):
    model = dimod.BQM({0: 1, (1, 2): -2}, {(0, (1, 2)): 3}, 0, "BINARY")
    assert model.energy(solve(model, warm_start=[{0: 1, (1, 2): 1}]).best_values) == -2
    constant = solve(dimod.BQM({}, {}, 2.5, "BINARY"))
    assert (constant.best_fitness, constant.best_values) == (2.5, {})


@pytest.mark.parametrize(
    ("values", "given", "position"),
    [
        (np.arange(0, 0.5, 0.1), 0.3, 3),
        (np.arange(-0.3, 0.3, 0.1), 0, 3),
        ([1, 2, 1.0], 1.0, 2),
        ([False, 0], 0, 1),
        (pd.Series(["a", "bb"]).unique(), "bb", 1),
        ([(5,), (4, 3)], [4, 3], 1),
        (Mode, "fast", 1),
    ],
)
def test_a_choice_is_found_as_users_write_it(values, given, position):
    assert Variables.parse({"x": values}).solution_of({"x": given}).tolist() == [position]


@pytest.mark.parametrize(
    ("function", "batch", "best"),
    [
        (lambda x: np.array([x.sum()]), False, 3),
        (lambda x: (x.sum(),), False, 3),
        (lambda x: (x.sum(), [x.sum() - 2, -1]), False, 2),
        (lambda rows: rows.sum(1, keepdims=True), True, 3),
        (lambda rows: np.ma.masked_greater(rows.sum(1), 2), True, 2),
        (lambda rows: list(np.ma.masked_greater(rows.sum(1), 2)), True, 2),
        (lambda rows: (rows.sum(1), np.ma.masked_less(-rows.sum(1), -2)), True, 2),
        (lambda rows: (rows.sum(1), np.stack([rows.sum(1) - 2, -rows[:, 0]], 1)), True, 2),
    ],
)
def test_answers_as_numpy_gives_them(function, batch, best):
    assert engine.solve(function, variables=3, batch=batch).best_fitness == best


@pytest.mark.parametrize(
    ("space", "message"),
    [
        (lambda: {"n": (1, 50, "uniform")}, "Real.*Integer"),
        (lambda: {"n": (np.int64(1), np.int64(50))}, "Real.*Integer"),
        (lambda: {"n": np.linspace(0, 1, 1001)}, "1 to 256 values.*Real"),
        (lambda: {"n": {"a", "b"}}, "no order"),
        (lambda: {"n": [(1, 2), (1, 2)]}, "twice"),
        (lambda: {"n": Real(0, 1, log=True)}, "above 0"),
        (lambda: {"n": Real(0, math.inf)}, "finite"),
        (lambda: {"n": Integer(3, 2)}, "lower bound"),
        (lambda: {"n": Integer(0, 2.5)}, "64-bit integer"),
        (lambda: {"n": {"min": 0, "max": 1, "lgo": True}}, "'n': expected min and max"),
        (lambda: {"n": Real(0, 1, when={"m": [1]})}, "no such variable"),
        (lambda: {"n": Real(0, 1, when={"m": [3]}), "m": [1, 2]}, "'m', which takes"),
        (lambda: {"n": Integer(0, 1, when={"n": [1]})}, "cycle"),
    ],
)
def test_a_bad_space_is_refused_with_its_cause(space, message):
    with pytest.raises(SpecError, match=message):
        Variables.parse(space())


@pytest.mark.parametrize("value", ["inf", "2024-01-02", str(2**63)])
def test_a_file_s_value_that_json_lacks_is_refused(read, value):
    with pytest.raises(SpecError, match="variable 'x': a file's values are"):
        read("remote", f"x = [1, {value}]", "space.toml")


def test_a_compiled_function_gets_numbers():
    @numba.njit
    def score(x):
        return x[0] if np.isnan(x[1]) else x[1] + x[2]

    space = {"kind": ["a", "b"], "n": Integer(5, 9, when={"kind": ["b"]}), "x": Real(-1, 0.5)}
    result = engine.solve(score, variables=space, target=9.5, seed=1)
    assert result.best_values == {"kind": "b", "n": 9, "x": 0.5}


def test_an_executor_s_processes_get_values_and_no_constraint():
    space = {"x": Real(0, 1), "y": Real(0, 1, when={"z": [None]}), "z": [None, 1]}
    below = engine.Term(["x"], violations=lambda x: x - 0.5)
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        result = engine.solve(len, variables=space, constraints=[below], executor=pool, target=3)
    assert result.best_fitness == 3


def test_progress_files_have_a_column_for_each_variable(tmp_path):
    space = {0: [Colour.RED, (1, 2)], "x": Real(0, 1, when={0: [(1, 2)]})}
    sinks = [Csv(tmp_path / "run.csv"), JsonLines(tmp_path / "run.jsonl")]
    start = [({0: Colour.RED}, -1.0)]
    engine.solve(lambda o: o["x"], variables=space, warm_start=start, on_update=sinks, target=1)
    rows = list(csv.DictReader((tmp_path / "run.csv").read_text().splitlines()))
    assert [(row["best_values.0"], row["best_values.x"]) for row in (rows[0], rows[-1])] == [
        ("RED", ""),
        ("[1, 2]", "1.0"),
    ]
    lines = map(json.loads, (tmp_path / "run.jsonl").read_text().splitlines())
    assert [line["best_values"] for line in lines if line["best_values"]][-1] == {
        "0": [1, 2],
        "x": 1.0,
    }
