"""Several objectives before and after the search: declarations, answers, files and fronts."""

import itertools
import json
import math
import pickle
from collections import namedtuple

import numpy as np
import pandas
import pytest
from tests.support.fronts import GOALS, plain_front, points

from ltga.core.answers import read_answer
from ltga.core.as_problem import as_problem, with_objectives
from ltga.core.evaluator import Answer
from ltga.core.front_changes import FrontChanges
from ltga.core.function import UserFunction
from ltga.core.objectives import Objectives
from ltga.core.trials.entry import Entry, pack, unpack
from ltga.core.trials.front import front_of, measures
from ltga.core.trials.sequence import Trials
from ltga.core.trials.spool import Block, Spool
from ltga.engine import (
    Settings,
    SpecError,
    Term,
    Variables,
    additive_problem,
    read_space,
    read_tables,
    write_tables,
)

NAMES = tuple(GOALS)
Swapped = namedtuple("Swapped", "speed error")


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"objectives": ["a", "b"]}, "each name its direction"),
        ({"objectives": {"a": "minimize"}}, "two or more"),
        ({"objectives": dict.fromkeys("abcdef", "minimize")}, "at most 5, not 6"),
        ({"objectives": {"a": "minimize", "b": "up"}}, "'b' must be .*, not 'up'"),
        ({"objectives": {"a": "minimize", "b": True}}, "'b' must be"),
        ({"objectives": {"a": "minimize", 2: "minimize"}}, "printable characters, not 2"),
        ({"objectives": {"a": "minimize", "\x1b[2J": "minimize"}}, "printable"),
        ({"objectives": {"a": "minimize", "violation": "minimize"}}, "cannot be named"),
        ({"objectives": GOALS, "maximize": True}, "its own direction"),
        ({"objectives": GOALS, "target": 3}, "needs the reference"),
        ({"objectives": GOALS, "reference": [1]}, "each of error, speed"),
        ({"objectives": GOALS, "reference": {"error": 1, "sped": 2}}, "each of error, speed"),
        ({"objectives": GOALS, "reference": [1, math.inf]}, "finite"),
        ({"objectives": GOALS, "warm_start": [([0, 1], 3.0)]}, "warm_start 1: .* each of"),
        ({"reference": {"a": 1, "b": 2}}, "goes with objectives"),
        ({"reference": [1, 2]}, "goes with objectives"),
    ],
)
def test_a_wrong_declaration_is_refused_by_its_cause(keywords, message):
    with pytest.raises(SpecError, match=message):
        with_objectives(as_problem(sum, variables=2), Settings.from_keywords(**keywords))


@pytest.mark.parametrize(
    ("given", "violation"),
    [
        ((0.5, 3), 0),
        (np.array([[0.5, 3]], np.float32), 0),
        ([np.array([0.5]), np.int8(3)], 0),
        (Swapped(3, 0.5), 0),
        (pandas.Series({"speed": 3, "error": 0.5}), 0),
        ({"speed": 3, "error": 0.5, "extras": {"a": 1}}, 0),
        ({"speed": 3, "error": 0.5, "violation": [2, -1]}, 2),
        (((0.5, 3), 2), 2),
        (({"speed": 3, "error": 0.5}, 2), 2),
        ({"fitness": [0.5, 3], "violation": 2}, 2),
        ({"fitness": {"speed": 3, "error": 0.5}, "error": ""}, 0),
    ],
    ids=repr,
)
def test_the_forms_of_an_answer(given, violation):
    answer = read_answer(given, NAMES)
    assert (answer.fitness, answer.violation, answer.error) == ((0.5, 3.0), violation, "")


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        (math.nan, "the fitness was nan"),
        ((1, math.inf), "the fitness was inf"),
        ({"error": 1, "speed": None}, "the fitness was nan"),
        (np.ma.array([1, 2], mask=[0, 1]), "the fitness was nan"),
        ({"error": "no licence"}, "no licence"),
        (3.0, "a number for each of error, speed, not 3.0"),
        ((1, 2, 3), "a number for each of error, speed"),
        ({1, 2}, "a number for each of error, speed"),
        ("12", "a number for each of error, speed"),
        ({"error": 1}, "lacks the objective 'speed'"),
        ({"error": 1, "speed": 2, "violaton": 1}, "not 'violaton'"),
    ],
    ids=repr,
)
def test_a_failed_answer_says_why(given, cause):
    function = UserFunction(lambda x: given, Variables.parse(2), objectives=NAMES)
    answer = function.evaluate_one(np.zeros(2, np.uint8))
    assert answer.has_failed
    assert cause in answer.cause


@pytest.mark.parametrize("given", [(1, 2, 3), {"error": 0.1, "size": 3}, {"a": 1, "b": 2}])
def test_undeclared_objectives_are_recognized(given):
    with pytest.raises(TypeError, match="declare objectives="):
        read_answer(given)


BATCH_FORMS = {
    "rows": lambda a, b: np.column_stack([a, b]),
    "columns": lambda a, b: (a, b),
    "listed columns": lambda a, b: [a, b],
    "predictions": lambda a, b: (a[:, None], b[:, None]),
    "dict": lambda a, b: {"speed": b, "error": a},
    "frame": lambda a, b: pandas.DataFrame({"speed": b, "error": a}),
    "dicts": lambda a, b: [{"speed": y, "error": x} for x, y in zip(a, b, strict=True)],
    "violated rows": lambda a, b: (np.column_stack([a, b]), a + 5),
    "violated columns": lambda a, b: ((a, b), np.column_stack([a + 5, -b])),
    "violated dict": lambda a, b: {"speed": b, "error": a, "violation": a + 5},
}


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("form", BATCH_FORMS)
def test_a_batch_is_read_the_right_way_round_even_if_square(form, count):
    def function(rows):
        return BATCH_FORMS[form](rows[:, 0], np.where(rows[:, 0] == 2, math.nan, rows[:, 0] + 10))

    rows = np.arange(count, dtype=np.uint8)[:, None]
    user = UserFunction(function, Variables.parse([3]), True, NAMES)
    answers = user.evaluate(np.arange(count), rows).each()
    for at, answer in enumerate(answers[:2]):
        assert answer.fitness == (at, at + 10), answer.error
        assert answer.violation == (at + 5 if "violated" in form else 0)
    assert [answer.has_failed for answer in answers] == [False, False, True][:count]


def entries_of(values, violations=None):
    answers = map(Answer.of, values, violations or itertools.repeat(0.0))
    return [Entry(at, at.to_bytes(3), answer) for at, answer in enumerate(answers)]


def trials_of(entries, objectives):
    return Trials((Spool([Block.of(entries)]), []), objectives=objectives)


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_the_front_and_the_top_follow_their_definitions(count):
    chance = np.random.default_rng(count)
    directions = chance.choice(["minimize", "maximize"], count).tolist()
    objectives = Objectives(zip("abcde", directions, strict=False))
    values = [tuple(row) for row in chance.integers(-3, 4, (150, count)).astype(float).tolist()]
    violations = chance.choice([0, 0, -1, 1, 2], 150).tolist()
    entries = [*entries_of(values, violations), Entry(150, b"x", Answer.failure("why"))]
    assert unpack(pack(entries[:-1])) == entries[:-1]
    trials = pickle.loads(pickle.dumps(trials_of(entries, objectives)))

    feasible = [point for point, excess in zip(values, violations, strict=True) if excess <= 0]
    assert points(trials.front) == plain_front(feasible, directions)
    top = trials.top(1000)
    assert top[0] == trials.front[0]
    assert [trial.violation for trial in top] == sorted(max(one, 0) for one in violations)
    while feasible:
        layer = plain_front(feasible, directions)
        size = sum(point in layer for point in feasible)
        assert set(points(top[:size])) == set(layer)
        feasible, top = [point for point in feasible if point not in layer], top[size:]


def test_a_large_front_is_thinned_evenly_between_its_extremes():
    crowded = np.random.default_rng(1).random(20_000) ** 3
    values = [(x, 1000 * x) for x in crowded.tolist()]
    entries, objectives = entries_of(values), Objectives(GOALS)
    errors = [entry.answer.value for entry in front_of(entries, objectives)]
    assert (len(errors), errors[0], errors[-1]) == (1000, crowded.min(), crowded.max())
    assert 0.4 / 1000 < np.diff(errors).min() < np.diff(errors).max() < 2.2 / 1000
    first = [error for error, _ in points(trials_of(entries[:2500], objectives).top(3))]
    assert first == [crowded[:2500].min(), crowded[:2500].max(), pytest.approx(0.5, abs=0.01)]


def test_the_hypervolume_is_in_the_user_s_units():
    front, objectives = entries_of([(1.0, 2.0), (3.0, 12.0), (9.0, 13.0)]), Objectives(GOALS)
    given = measures(front, objectives, {"speed": 0, "error": 5})
    assert given == {"front_size": 3, "hypervolume": 2 * 2 + 2 * 12, "reference": (5, 0)}
    chosen = measures(front[:2], objectives, {}, worst=[11, 2])
    assert [*chosen["reference"], chosen["hypervolume"]] == pytest.approx([12, 1, 2 * 1 + 9 * 11])


def test_changes_add_up_to_the_front_and_are_sent_whole_now_and_then():
    chance, changes, held, wholes = np.random.default_rng(0), FrontChanges(), {}, 0
    for _ in range(200):
        every = entries_of(chance.integers(2, size=(30, 2)).tolist())
        front = [entry for entry in every if chance.random() < 0.5]
        change = changes.to(front)
        change.apply(held)
        wholes += change.whole
        assert held == {entry.id: entry.answer.values for entry in front}
        assert changes.to(front) is None
    assert 5 < wholes < 25


def test_a_front_is_a_table_with_a_column_for_each_objective():
    entries = [*entries_of([(1.0, 2.0), (2.0, 3.0)]), Entry(2, b"abc", Answer.failure("why"))]
    trials = trials_of(entries, Objectives(GOALS))
    table = pandas.DataFrame(trials.rows())
    assert list(table)[:5] == ["id", "fitness.error", "fitness.speed", "violation", "error"]
    assert table["fitness.speed"].isna().tolist() == [False, False, True]
    assert pandas.DataFrame(trials.front.rows())["fitness.speed"].tolist() == [2, 3]


OBJECTIVES = '[objectives]\nerror = "minimize"\nspeed = "maximize"\n'


@pytest.mark.parametrize(
    "text",
    [
        f"a = [1, 2]\n{OBJECTIVES}",
        f"{OBJECTIVES}[variables]\na = [1, 2]",
        f'variables.a = [1, 2]\n{OBJECTIVES}[[constraints]]\nvariables = ["a"]\nforbidden = [[1]]',
    ],
)
def test_a_file_of_variables_declares_objectives(text):
    space = read_space(text, "space.toml")
    assert (list(space.variables.names), space.objectives.names) == (["a"], NAMES)
    assert bool(space.constraints) == ("constraints" in text)


@pytest.mark.parametrize("domain", [["a", "b"], {"min": 1, "max": 3}, {"values": [1, 2]}, "bool"])
def test_a_variable_may_still_be_named_objectives(domain):
    space = read_space(json.dumps({"objectives": domain}))
    assert (list(space.variables.names), space.objectives) == (["objectives"], {})


def test_terms_keep_their_objectives_through_a_file():
    terms = [
        Term([0, 1], lambda a, b: (a + 2 * b, a * b), objective="speed"),
        Term([1], [5, 7], objective="error"),
        Term([0], violations=[3, 0]),
    ]
    written = write_tables(additive_problem(2, terms, objectives=GOALS))
    problem = read_tables(written)
    assert write_tables(problem) == written
    assert (problem.objectives, problem.maximize) == (GOALS, False)
    assert problem.other_terms[0].values.tolist() == [0, 2, 1, 3]
    assert (problem.terms.values.sum(), problem.terms.violations.sum()) == (12, 4)
    with pytest.raises(SpecError, match="objectives are error, speed, not a, b"):
        with_objectives(problem, Settings(objectives=dict.fromkeys("ab", "minimize")))


@pytest.mark.parametrize(
    ("head", "objective", "message"),
    [
        ({"objectives": GOALS}, None, r"terms\[0\]: its objective must be one of error, speed"),
        ({"objectives": GOALS}, "sped", "not 'sped'"),
        ({"objectives": GOALS}, "error", "no term adds to the objective 'speed'"),
        ({"objectives": GOALS, "sense": "minimize"}, "error", "leave out sense"),
        ({}, "error", "none are declared"),
    ],
)
def test_terms_that_do_not_match_their_objectives_are_refused(head, objective, message):
    term = {"variables": [0], "table": [0, 1], "objective": objective}
    with pytest.raises(SpecError, match=message):
        read_tables(json.dumps({**head, "variables": 1, "terms": [term]}).encode())


def test_a_problem_with_one_sum_takes_no_objectives():
    with pytest.raises(SpecError, match="terms for 1 objective, not for 2"):
        with_objectives(additive_problem(1, {0: [0, 1]}), Settings(objectives=GOALS))
