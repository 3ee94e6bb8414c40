import csv
import io
import json

import pytest

from ltga.cli.outcome_file import read_outcomes
from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer
from ltga.engine import Study, Trial

SPACE = {"flag": ["-O2", "-O3"], "heat": {"min": 20, "max": 90}, "stir": "bool"}


@pytest.fixture(params=["checkpoint", pytest.param("server", marks=pytest.mark.slow)])
def study(request, ltga):
    """The words that name a new study, and those that its first `ask` adds."""
    (ltga.folder / "space.json").write_text(json.dumps(SPACE))
    settings = "space.json --seed 1 --minimize --max-evaluations 8"
    if request.param == "checkpoint":
        return "run.ltga", settings
    server = f"--server {request.getfixturevalue('server').address}"
    return f"{ltga(f'submit study {settings} {server}').stdout.strip()} {server}", ""


def test_a_plate_goes_to_a_spreadsheet_and_back(ltga, study):
    name, first_time = study
    rows = list(csv.DictReader(io.StringIO(ltga(f"ask {name} {first_time} -n 6").stdout)))
    expected = Study(variables=SPACE, seed=1, minimize=True, max_evaluations=8).ask(6)
    assert list(rows[0]) == ["id", *SPACE, "fitness", "violation", "error"]
    assert [(row["flag"], int(row["heat"])) for row in rows] == [
        (f"'{trial.values['flag']}", trial.values["heat"]) for trial in expected
    ]

    for row in rows[1:]:
        row["fitness"] = f"{row['heat']},5"
    rows.append({"flag": "'-O3", "heat": "21", "stir": "TRUE", "fitness": "3"})
    with (ltga.folder / "plate.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(reversed(rows))
    for _ in range(2):
        result = ltga.json(f"tell {name} plate.csv")
        assert result["evaluations"] == 6
    assert result["best_values"] == {"flag": "-O3", "heat": 21, "stir": True}

    assert ltga.json(f"ask {name} --pending") == {"id": 0, "values": expected[0].values}
    assert ltga.json(f"tell {name} 0 -1.5e3")["best_fitness"] == -1500
    assert "another answer" in ltga(f"tell {name} 0 7", status=2).stderr
    assert len(ltga(f"ask {name} -n 5 --json").stdout.splitlines()) == 1
    assert "max_evaluations" in ltga(f"ask {name}", status=4).stderr


def test_a_slip_of_the_name_makes_no_checkpoint(ltga):
    for words in "ask typo.ltga", "tell typo.ltga 0 1":
        assert "no checkpoint typo.ltga" in ltga(words, status=2).stderr
    assert not list(ltga.folder.iterdir())


@pytest.mark.parametrize(
    "text",
    [
        "id,note,fitness,violation\n3,a,1.5,2\n4,b,,\n",
        '"id","fitness","violation"\r\n3,"1.5",2\r\n\r\n,,\r\n',
        "id;fitness;violation\r3;1,5;2\r",
        "ID\tFitness\tViolation \n3\t1.5 \t2",
        "id, fitness, violation\n3.0, +1.50, 2.\n",
        '\n{"id": 3, "fitness": 1.5, "violation": 2}\r\n{"id": 4, "values": {"a": 1}}\n',
    ],
)
def test_files_as_people_save_them_mean_the_same(text):
    assert read_outcomes(text) == ({3: Answer(1.5, 2.0)}, {})


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "fitness among them"),
        ("id,score\n1,2", "fitness among them"),
        ("id,fitness\n1,2,5", "line 2: it has 3 cells"),
        ("id,fitness\n1,#DIV/0!", "line 2: .*#DIV/0!"),
        ("id,fitness\n1,TRUE", "line 2: .*number"),
        ('id,fitness\n1,"1,234"', "line 2: .*1,234"),
        ("id,fitness\n1,2\n1,3", "line 3: trial 1 has another"),
        ("id,fitness,fitness\n1,2,3", "same name"),
        ("id,fitness\nA1,2", "line 2: expected a trial's id"),
        ('{"id": 1, "fitness": 2, "violaton": 1}', "line 1: 'violaton'"),
        ('{"id": 1, "fitness": 2}\n{"id": 2, "fitn', "line 2"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_line(text, words):
    with pytest.raises(SpecError, match=words):
        read_outcomes(text)


ASKED = [Trial(3, [0] * 5, {"rate": 0.0123456, "salt": 148, "lot": "007", "on": True, "mix": [1]})]


@pytest.mark.parametrize(
    "cells",
    [
        "0.0123456;148;007;True;[1]",
        "0,01;148,0;7;TRUE;",
        "1,23E-02;148;007;true;",
        "0.012345600000000003;;;;",
    ],
)
def test_values_that_a_spreadsheet_has_rounded_are_those_that_were_asked(cells):
    text = f"id;rate;salt;lot;on;mix;fitness\n3;{cells};1"
    assert list(read_outcomes(text, (), ASKED).told) == [3]


@pytest.mark.parametrize(
    ("name", "cell"), [("rate", 0.02), ("rate", "NaN"), ("salt", 150), ("lot", 8), ("on", "FALSE")]
)
def test_an_outcome_of_other_values_is_not_put_down_to_the_trial(name, cell):
    with pytest.raises(SpecError, match=f"line 2: {name} was asked as .*clear the row's id"):
        read_outcomes(f"id,{name},fitness\n3,{cell},1", (), ASKED)
