"""What the page says of a checkpoint, against plain restatements over `result.trials`."""

import csv
import io
import json
import math
import random
import shutil

import pytest
from tests.support.stored_checkpoints import ARCHIVES

from ltga.core.errors import LtgaError
from ltga.core.log import log
from ltga.core.log.file import CheckpointFile, remove_checkpoint
from ltga.core.trials.table import write_csv
from ltga.engine import Choice, Integer, Real, RunError, Study, load_problem, solve
from ltga.server.web.reading import curves, download, model, table
from ltga.server.web.reading.standing import standing

SPACE = {
    "=kind": ["b", "=1+1", "a"],
    "rate": Real(1e-6, 1e3, log=True),
    "big": Integer(-(2**62), 2**62),
    "depth": Choice([10, None, 9]),
    "degree": Integer(2, 30, when={"=kind": ["a"]}),
}


def rough(values):
    draw = random.Random(repr(values))
    if draw.random() < 0.15:
        return {"error": f"@boom {draw.randrange(3)}"}
    extras = draw.choice([{"size": draw.random()}, {"size": "n/a", "-tag": [1]}, {"size": 2}, None])
    fitness = abs(math.log10(values["rate"])) + draw.random()
    return {"fitness": fitness, "violation": float(draw.random() < 0.2), "extras": extras}


def tune(path, seed=1, evaluations=70):
    """With small blocks, so that some trials are sealed and some are not."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(log, "BLOCK_ENTRIES", 16)
        how = {"minimize": True, "seed": seed, "max_evaluations": evaluations}
        return solve(rough, variables=SPACE, checkpoint=path, **how)


@pytest.fixture(scope="module")
def tuned(tmp_path_factory):
    path = tmp_path_factory.mktemp("tuned") / "run.ltga"
    result = tune(path)
    with CheckpointFile(path, writes=False) as file:
        assert len(list(file.blocks(0))) > 1
    return path, result


def listed_ids(path, which="all", sort="", descending=False):
    pages = [table.table(path, which, sort, descending, 0)]
    while (len(pages) * table.PAGE) < pages[0]["total"]:
        pages.append(table.table(path, which, sort, descending, len(pages)))
    return [row[0] for page in pages for row in page["rows"]]


def downloaded(path, which="all"):
    text, rest = download.begin(path, which)
    while rest:
        more, rest = download.go_on(path, rest)
        text += more
    return text.decode()


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.mark.parametrize("descending", [False, True])
def test_every_column_sorts_with_its_empty_cells_last(tuned, descending):
    path, result = tuned
    columns = table.table(path, "all", "", False, 0)["columns"]
    names = {"#": "id", "size": "extras.size", "-tag": "extras.-tag"}
    assert {column["label"] for column in columns} == {
        *names,
        *SPACE,
        "fitness",
        "violation",
        "error",
        "duration",
    }
    for column in columns:
        name, cells = names.get(column["label"], column["label"]), {}
        for trial in result.trials:
            value = trial.row().get(name)
            if name == "depth" or isinstance(value, list):
                value = {10: 10, 9: 9, None: "null"}[value] if name == "depth" else str(value)
            if value not in (None, "") and not (name == "violation" and trial.error):
                cells[trial.id] = isinstance(value, str), value
        expected = sorted(cells, key=cells.get, reverse=descending)
        if name == "fitness":
            expected.sort(key=lambda id_: result.trials[id_].violation)
        expected += [trial.id for trial in result.trials if trial.id not in cells]
        assert listed_ids(path, "all", column["key"], descending) == expected, name


def test_a_row_has_its_trial_s_exact_values(tuned):
    path, result = tuned
    page, best = table.table(path, "all", "no such column", True, 0), result.top(1)[0]
    row = dict(zip((column["label"] for column in page["columns"]), page["rows"][0], strict=True))
    assert (row["#"], row["fitness"], row["rate"]) == (best.id, best.fitness, best.values["rate"])
    assert row["big"] == str(best.values["big"])  # A browser would round the number.
    assert table.table(path, "all", "", False, 10**9)["page"] == 69 // table.PAGE


def test_errors_are_grouped_with_the_latest_first(tuned):
    path, result = tuned
    failed = [trial for trial in result.trials if trial.error][::-1]
    assert listed_ids(path, "failed") == [trial.id for trial in failed]
    expected = {}
    for trial in failed:
        expected.setdefault(trial.error, {"text": trial.error, "count": 0, "id": trial.id})
        expected[trial.error]["count"] += 1
    assert table.errors(path)["errors"] == list(expected.values())


def test_the_download_is_what_the_command_prints_and_holds_no_formula(tuned):
    path, result = tuned
    write_csv(printed := io.StringIO(), result.trials)
    assert rows_of(downloaded(path)) == rows_of(printed.getvalue())
    assert rows_of(downloaded(path, "failed")) == [
        r for r in rows_of(downloaded(path)) if r["error"]
    ]
    cells = csv.reader(io.StringIO(downloaded(path)), quoting=csv.QUOTE_NONNUMERIC)
    texts = {cell for row in cells for cell in row if isinstance(cell, str)}
    assert {"'=kind", "'=1+1", "'@boom 0"} <= texts
    assert not any(text.startswith(tuple("=+-@")) for text in texts)


def test_the_standing_curve_and_importance_are_the_result_s(tuned):
    path, result = tuned
    run, [curve] = standing(path), curves.curves(path)["curves"]
    assert (run.state, run.stop_reason) == ("finished", "max_evaluations")
    assert (run.best, dict(run.values)["rate"]) == (result.best_fitness, result.best_values["rate"])
    assert (run.evaluations, run.failed_evaluations) == (70, result.failed_evaluations)
    assert (curve["evaluations"][-1], curve["values"][-1]) == (70, result.best_fitness)
    for count, value in zip(curve["evaluations"], curve["values"], strict=True):
        so_far = result.trials[: int(count)]
        assert value == min(t.fitness for t in so_far if not (t.error or t.violation))
    assert dict(model.importance(path)["shares"]) == pytest.approx(result.importance)


def test_what_was_indexed_follows_a_file_that_grows_or_is_replaced(tuned, tmp_path):
    path = shutil.copy(tuned[0], tmp_path / "run.ltga")
    assert len(listed_ids(path)) == 70
    assert listed_ids(path)[0] == tuned[1].top(1)[0].id
    tune(path, evaluations=85)
    assert len(listed_ids(path)) == 85
    remove_checkpoint(path)
    assert listed_ids(path) == [] and not path.exists()
    tune(path, evaluations=40), listed_ids(path), remove_checkpoint(path)
    other = tune(path, seed=2, evaluations=50)
    assert curves.curves(path)["curves"][0]["dots"]["values"] == [
        trial.fitness for trial in other.trials if not (trial.error or trial.violation)
    ]


def test_a_run_is_seen_while_it_goes_on_and_after_it_fails(tmp_path):
    path, seen = tmp_path / "run.ltga", []

    def function(x):
        seen.append(standing(path))
        return len(seen) if seen[-1].evaluations < 3 else 1e9

    solve(function, variables=30, target=1e9, checkpoint=path)
    assert {run.state for run in seen} == {"running"} and standing(path).stop_reason == "target"
    assert [run.best or 0 for run in seen] == [run.evaluations for run in seen]
    with pytest.raises(RunError):
        solve(lambda x: 1 / 0, variables=30, max_evaluations=3, checkpoint=tmp_path / "bad")
    run = standing(tmp_path / "bad")
    assert (run.state, run.best) == ("failed", None) and "ZeroDivisionError" in run.error


def test_a_study_of_several_objectives_has_a_front_and_pending_trials(tmp_path):
    path, objectives = tmp_path / "study.ltga", {"cost": "minimize", "gain": "maximize"}
    with Study(variables=12, objectives=objectives, seed=1, checkpoint=path) as study:
        for trial in study.ask(24)[:20]:
            study.tell(trial.id, [sum(trial.solution[:8]), sum(trial.solution[4:])])
        result = study.result()
    run, front = standing(path), result.front
    assert (run.state, run.pending, run.front_size) == ("open", 4, len(front))
    points = [(point["id"], point["fitness"]) for point in curves.front(path)["points"]]
    assert points == [(trial.id, trial.fitness) for trial in front]
    assert [int(row["id"]) for row in rows_of(downloaded(path, "front"))] == [t.id for t in front]
    volume, cost, gain = (curve["values"] for curve in curves.curves(path)["curves"])
    assert volume == sorted(volume) and volume[-1] == pytest.approx(run.hypervolume)
    assert (cost[-1], gain[-1]) == (front[0].fitness[0], front[-1].fitness[1])


def test_a_run_with_terms_shows_the_solutions_that_it_kept(tmp_path):
    path = tmp_path / "run.ltga"
    result = solve(load_problem("trap", n=60), seed=1, max_generations=3, checkpoint=path)
    page = table.table(path, "all", "", False, 0)
    assert not page["are_trials"] and page["has_more_variables"]
    assert page["rows"][0][1:] == [result.best_fitness, *result.best_solution[:50]]
    assert [int(v) for v in list(rows_of(downloaded(path))[0].values())[5:]] == result.best_solution
    assert model.importance(path)["shares"] == [] and table.errors(path)["errors"] == []


def test_charts_are_thinned_but_keep_their_ends(tmp_path):
    study = Study(variables={"x": Integer(0, 10**6)}, checkpoint=(path := tmp_path / "study"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(curves, "MOST_STEPS", 10), patch.setattr(curves, "MOST_DOTS", 8)
        for x in range(40):
            study.add({"x": x}, x)
        [curve] = curves.curves(path)["curves"]
    assert len(curve["values"]) <= 11 and (curve["values"][0], curve["values"][-1]) == (0, 39)
    assert curve["evaluations"] == [value + 1 for value in curve["values"]]
    assert 4 <= len(curve["dots"]["ids"]) <= 8 and curve["dots"]["of"] == 40


def everything_of(path):
    for read in (curves.curves, curves.front, table.errors, model.structure, model.importance):
        read(path)
    return standing(path), table.table(path, "all", "value.1", True, 0), rows_of(downloaded(path))


@pytest.mark.parametrize("version", [1, 2])
def test_stored_checkpoints_are_shown_and_left_as_they_are(tmp_path, version):
    shutil.unpack_archive(ARCHIVES / f"{version}.zip", tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    for name in ("function", "noisy", "terms", "black-box"):
        before = (path := tmp_path / name).read_bytes()
        run, page, rows = everything_of(path)
        assert run.best == expected[name][0] == curves.curves(path)["curves"][0]["values"][-1]
        assert page["total"] == len(rows) > 0 and path.read_bytes() == before


def test_a_damaged_checkpoint_is_refused_or_read_rightly(tuned, tmp_path):
    whole, draw, refusals = tuned[0].read_bytes(), random.Random(1), 0
    expected = downloaded(tuned[0])
    for number in range(12):
        at = draw.choice([at for at in range(len(whole)) if whole[at]])
        (path := tmp_path / str(number)).write_bytes(whole[:at] + b"\0" + whole[at + 1 :])
        try:
            assert standing(path).best == tuned[1].best_fitness and downloaded(path) == expected
        except LtgaError as error:
            refusals += "cannot be used" in str(error)
    assert refusals
