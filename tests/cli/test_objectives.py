"""Several objectives from the command line."""

import csv
import io
import json

import pytest
from tests.support.fronts import GOALS, SPACE, trade_off, true_front

from ltga.cli.outcome_file import read_outcomes
from ltga.client.evaluation.answer_line import read_line
from ltga.core.dispatch.batch import Fault
from ltga.core.errors import SpecError

NAMES = tuple(GOALS)
OPTIONS = "--objective error=min --objective speed=maximize"
WORK = f"(w := x['depth'] + {SPACE['codec']}.index(x['codec']) * 1.5)"
PAIR = f"[1 / {WORK} + 0.2 * x['cache'], 20 - w + 3 * x['cache']]"


@pytest.fixture
def space(ltga):
    (ltga.folder / "space.json").write_text(json.dumps(SPACE))
    (ltga.folder / "goals.json").write_text(json.dumps({"variables": SPACE, "objectives": GOALS}))


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


def front_in(answer):
    return [tuple(trial["fitness"][name] for name in GOALS) for trial in answer["front"]]


@pytest.mark.parametrize(
    "line", [b"0.5 3", b" 5e-1\t3 \r", b"[0.5, 3]", b'{"speed": 3, "error": 0.5}', b"[[0.5, 3], 0]"]
)
def test_the_lines_that_a_program_may_print(line):
    assert read_line(line, NAMES, "it", "").fitness == (0.5, 3)


@pytest.mark.parametrize(
    "line", [b"nan", b"null", b"1 inf", b"[1, null]", b'{"fitness": null}', b'{"error": "why"}']
)
def test_the_lines_that_are_failures(line):
    assert read_line(line, NAMES, "it", "").has_failed


@pytest.mark.parametrize(
    ("line", "names", "advice"),
    [
        (b"3", NAMES, "a number for each of error, speed"),
        (b"1 2 3", NAMES, "a number for each of error, speed"),
        (b'{"error": 1, "sped": 2}', NAMES, "lacks the objective 'speed'"),
        (b"0,5", NAMES, "the usual advice"),
        (b"0.5 3", (), "--objective NAME=DIRECTION"),
        (b'{"error": 1, "speed": 2}', (), "--objective NAME=DIRECTION"),
    ],
)
def test_a_wrong_line_says_what_was_expected(line, names, advice):
    with pytest.raises(Fault, match=advice):
        read_line(line, names, "it", "the usual advice")


@pytest.mark.parametrize(
    "text",
    [
        "id,fitness.error,fitness.speed,error\n3,0.5,2,\n4,,,\n5,,,spilt\n",
        '"Fitness.Speed";ID;fitness.error;Error\r\n2;3;0,5;\r\n;5;;spilt\r\n',
        '{"id": 3, "fitness": {"speed": 2, "error": 0.5}}\n{"id": 5, "error": "spilt"}',
        '{"id": 3, "fitness": [0.5, 2]}\n{"id": 5, "fitness": null, "error": "spilt"}',
    ],
)
def test_a_file_of_outcomes_has_a_column_for_each_objective(text):
    told = read_outcomes(text, NAMES).told
    assert (list(told), told[3].fitness, told[5].error) == ([3, 5], (0.5, 2), "spilt")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("id,fitness\n3,1\n", "with fitness.error among them"),
        (
            "id,fitness.error,fitness.speed\n3,1,\n",
            "line 2: the answer lacks the objective 'speed'",
        ),
        ("id,fitness.error,fitness.speed\n3,1,TRUE\n", "line 2: expected a number"),
        ("id,fitness.error,fitness.speed\n3,n/a,1\n", "line 2: .*n/a"),
    ],
)
def test_a_wrong_file_of_outcomes_is_refused(text, message):
    with pytest.raises(SpecError, match=message):
        read_outcomes(text, NAMES)


@pytest.mark.slow
@pytest.mark.usefixtures("space")
def test_a_program_s_front_is_printed_exported_and_drawn(ltga):
    program = ltga.program(PAIR)
    words = f"solve remote space.json {OPTIONS} --checkpoint run --csv run.csv --jsonl run.jsonl"
    words += " --tensorboard board"
    heading, *table, summary = ltga(words, *program).stdout.splitlines()
    assert heading.split() == ["id", "error", "speed", "|", *SPACE]
    assert len(table) == len(true_front())
    assert f"a front of {len(table)} points" in summary
    last = rows_of((ltga.folder / "run.csv").read_text())[-1]
    assert (int(last["front_size"]), float(last["best_fitness"])) == (
        len(table),
        true_front()[0][0],
    )

    assert b"hypervolume" in next((ltga.folder / "board").iterdir()).read_bytes()

    rows = rows_of(ltga("trials run --front").stdout)
    assert [(float(r["fitness.error"]), float(r["fitness.speed"])) for r in rows] == true_front()
    assert rows[-1]["codec"] == "'=none"

    answer = ltga.json("solve remote goals.json", *program)
    assert (front_in(answer), answer["objectives"]) == (true_front(), GOALS)
    (ltga.folder / "run.json").write_text(json.dumps(answer))
    warm = f"solve remote goals.json --warm-start run.json --max-evaluations {len(table)}"
    assert front_in(ltga.json(warm, *program)) == true_front()

    ltga("plot front run run.json run.jsonl -o front.svg")
    picture = (ltga.folder / "front.svg").read_text()
    assert "speed (maximize)" in picture
    assert picture.count(f"({len(table)})") == 3
    ltga("plot convergence run.json run.csv run.jsonl -o course.svg")
    assert "hypervolume" in (ltga.folder / "course.svg").read_text()


@pytest.mark.slow
@pytest.mark.parametrize("count", [3, 5])
def test_a_script_of_more_objectives_is_served_and_drawn(ltga, server, count):
    options = [f"--objective=${number}$=minimize" for number in range(count)]
    script = "echo " + " ".join(["$x0", "$((-x0))", "$x1", "$((-x1))", "7"][:count])
    where = f"--server {server.address}"
    words = f"solve remote -p variables=3,2 --per-candidate {where} {' '.join(options)}"
    assert ltga.json(words, "--", "sh", "-c", script)["front_size"] == (3 if count == 3 else 6)
    run_id = ltga.json(f"runs --last 1 {where}")[0]["id"]
    ltga(f"plot front {run_id} {where} -o front.svg")
    assert f"${count - 1}$" in (ltga.folder / "front.svg").read_text()


@pytest.mark.slow
@pytest.mark.usefixtures("space")
def test_a_pool_s_function_serves_runs_of_one_objective_and_of_several(ltga, server, tmp_path):
    (ltga.folder / "model.py").write_text(f"def pair(x):\n    return {PAIR}\n")
    where, pool = f"--server {server.address}", tmp_path.name
    ltga.start(f"evaluate {pool} {where} --python model:pair")
    assert front_in(ltga.json(f"solve remote goals.json -p pool={pool} {where}")) == true_front()
    single = ltga(f"solve remote space.json -p pool={pool} {where}", status=3)
    assert "--objective NAME=DIRECTION" in single.stdout


@pytest.mark.slow
@pytest.mark.usefixtures("space")
def test_a_plate_is_filled_in_and_told(ltga):
    plate = rows_of(ltga(f"ask study space.json {OPTIONS} -n 24").stdout)
    assert list(plate[0])[-4:] == ["fitness.error", "fitness.speed", "violation", "error"]
    for row in plate:
        x = {"depth": int(row["depth"]), "cache": row["cache"] == "True"}
        answer = trade_off(x | {"codec": row["codec"].lstrip("'")})
        row |= {f"fitness.{name}": value for name, value in answer.items()}
    first = plate.pop(0)
    assert "each of error, speed" in ltga("tell study 0 -1", status=2).stderr
    ltga("tell study", first["id"], first["fitness.error"], first["fitness.speed"])
    with (ltga.folder / "plate.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, first)
        writer.writeheader()
        writer.writerows(plate)
    ltga("tell study plate.csv")
    exported = ltga("trials study --front --json").stdout
    assert front_in({"front": map(json.loads, exported.splitlines())}) == true_front()

    (ltga.folder / "front.jsonl").write_text(exported)
    ltga("ask other goals.json")
    assert front_in(ltga.json("tell other --add front.jsonl")) == true_front()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--objective a", "expected NAME=DIRECTION"),
        ("--objective a=min --objective a=max", "one name twice"),
        (f"{OPTIONS} --reference error=low", "--reference takes NAME=NUMBER"),
        (OPTIONS, "terms for 1 objective, not for 2"),
    ],
)
def test_wrong_options_are_refused(ltga, options, message):
    assert message in ltga(f"solve trap {options}", status=2).stderr
