import csv
import io
import json
import math
from dataclasses import asdict, fields

import pandas
import pytest
from tensorboard.backend.event_processing.event_file_loader import EventFileLoader
from tensorboard.util.tensor_util import make_ndarray

from ltga.core.objectives import Fitness
from ltga.core.progress import Csv, JsonLines, TensorBoard
from ltga.core.progress.sink import FRONT_MEASURES, MEASURES
from ltga.core.update import Merge, Update
from ltga.engine import solve


def strict_json(line):
    return json.loads(line, parse_constant=pytest.fail)


def test_measures_are_the_numbers_of_an_update():
    numbers = [
        f.name for f in fields(Update) if f.type in (int, float, float | None, Fitness | None)
    ]
    assert [*MEASURES, *FRONT_MEASURES] == numbers


def test_json_lines_can_be_read_while_open(tmp_path):
    update = Update(1, best_solution=[1, 0], tree=[Merge(0, 1, 0.5)], notice="NaN\n\x9b\ud800é")
    with JsonLines(tmp_path / "log") as sink:
        sink(update)
        text = (tmp_path / "log").read_text()
    assert text.isascii()
    assert list(map(strict_json, text.splitlines())) == [asdict(update) | {"reference": []}]


@pytest.mark.parametrize("number", [math.nan, math.inf, -math.inf])
def test_a_number_that_json_lacks_is_null(number):
    stream = io.StringIO()
    with JsonLines(stream) as sink:
        sink(Update(mean_fitness=number))
    assert strict_json(stream.getvalue())["mean_fitness"] is None


def test_csv_keeps_formulas_as_text_and_numbers_as_numbers(tmp_path):
    values = {"=name": "=1+1", "b": " @SUM(A1)", "c": "\t-2", "d": -2, "e": 'x,"y"\n=z'}
    with Csv(tmp_path / "log") as sink:
        sink(Update(1, notice="compiling"))
        sink(Update(2, best_fitness=-1.5, best_values=values))
        sink(Update(3, best_fitness=-1.5, notice="+waiting"))
        first, second = csv.DictReader(io.StringIO((tmp_path / "log").read_text()))
    cells = [first[f"best_values.{name}"] for name in values]
    assert cells == ["'=1+1", "' @SUM(A1)", "\\t-2", "-2", 'x,"y"\\n=z']
    assert first["best_fitness"] == "-1.5"
    assert second == first | {"sequence": "3", "notice": "'+waiting"}


@pytest.mark.parametrize("kind", [Csv, JsonLines])
def test_a_file_is_replaced_only_once_a_run_reports(kind, tmp_path):
    path = tmp_path / "log"
    path.write_text("earlier run\n" * 100)
    kind(path).close()
    assert path.read_text() == "earlier run\n" * 100
    with kind(path) as sink:
        sink(Update(1))
    assert "earlier" not in path.read_text()
    assert "\0" not in path.read_text()


def test_appended_rows_follow_the_columns_of_the_earlier_ones(tmp_path):
    for values, inactive in [({"a": 1}, ["b"]), ({"b": 2}, ["a"])]:
        with Csv(tmp_path / "log", append=True) as sink:
            sink(Update(best_fitness=0, best_values=values, inactive=inactive))
    rows = csv.DictReader(io.StringIO((tmp_path / "log").read_text()))
    assert [(row["best_values.a"], row["best_values.b"]) for row in rows] == [("1", ""), ("", "2")]


def test_every_format_and_the_history_agree_with_the_result(tmp_path):
    with (
        JsonLines(tmp_path / "log.jsonl") as lines,
        Csv(tmp_path / "log.csv") as rows,
        TensorBoard(tmp_path / "board") as board,
    ):
        sinks = [lines, rows, board]
        result = solve(sum, variables=200, max_evaluations=150, seed=1, on_update=sinks)
        (event_file,) = (tmp_path / "board").iterdir()
        scalars = [
            (event.step, make_ndarray(value.tensor).item())
            for event in EventFileLoader(str(event_file)).Load()
            for value in event.summary.value
            if value.tag == "best_fitness"
        ]
    assert scalars[-1] == (150, result.best_fitness)
    for frame in (
        pandas.read_json(tmp_path / "log.jsonl", lines=True),
        pandas.read_csv(tmp_path / "log.csv"),
        pandas.DataFrame(result.history),
    ):
        assert frame["best_fitness"].iloc[-1] == result.best_fitness
        assert frame["evaluations"].iloc[-1] == 150
