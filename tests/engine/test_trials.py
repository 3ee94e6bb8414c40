import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tests.support.engine import Tables, quick

from ltga.core.evaluator import Answer
from ltga.core.log import log
from ltga.core.log.file import CheckpointFile
from ltga.core.trials import spool
from ltga.core.trials.entry import Entry, pack, unpack
from ltga.engine import solve

VARIABLES = {"codec": ["gzip", None, (1, 2)], "level": range(9), "id": bool}


def compress(options):
    if options["level"] == 0:
        raise ValueError("no level")
    if options["level"] == 1:
        return {"fitness": np.nan, "extras": {"why": "invalid"}}
    extras = {"sizes": np.arange(2) * options["level"], "when": slice(1)}
    return {"fitness": options["level"], "violation": options["level"] - 7, "extras": extras}


@pytest.mark.parametrize("how", ["plain", "batch", "executor"])
def test_every_evaluation_is_kept_with_all_that_it_returned(how):
    with ThreadPoolExecutor(2) as threads:
        function = (lambda rows: list(map(compress, rows))) if how == "batch" else compress
        keywords = {"batch": how == "batch", "executor": threads if how == "executor" else None}
        result = solve(function, variables=VARIABLES, seed=1, **keywords)
    assert [trial.id for trial in result.trials] == list(range(54))
    for trial in result.trials:
        level = trial.values["level"]
        assert trial.values["codec"] is VARIABLES["codec"][trial.solution[0]] and trial.duration > 0
        assert (trial.fitness, trial.violation, trial.error, trial.extras) == {
            0: (None, 0, "ValueError: no level", {}),
            1: (None, 0, "the fitness was nan", {"why": "invalid"}),
        }.get(level, (level, level == 8, "", {"sizes": [0, level], "when": "slice(None, 1, None)"}))
    assert [trial.fitness for trial in result.top(99)[::6]] == [7, 6, 5, 4, 3, 2, 8]
    assert result.top(1)[0].values == result.best_values
    assert {"id", "values.id", "level", "extras.sizes"} <= result.top(1)[0].row().keys()


def test_trials_go_into_pandas():
    result = solve(compress, variables=VARIABLES, seed=1)
    assert pandas.DataFrame(result.trials).fitness.max() == 8
    assert pandas.DataFrame(result.trials.rows()).groupby("level").fitness.mean()[5] == 5


def test_a_log_that_left_memory_is_a_sequence_and_can_be_pickled(monkeypatch):
    monkeypatch.setattr(spool, "MEMORY_BYTES", 1000)
    monkeypatch.setattr(log, "BLOCK_ENTRIES", 100)
    asked = []
    result = solve(lambda x: asked.append(x.tolist()) or x.sum(), variables=90, max_evaluations=950)
    for trials in result.trials, pickle.loads(pickle.dumps(result)).trials:
        assert [trial.solution for trial in trials] == asked
        assert [trial.solution for trial in trials[::-97]] == asked[::-97]
    with pytest.raises(IndexError):
        result.trials[950]


@quick
@given(st.integers(1, 1500), st.sampled_from([2, 256]), st.integers(1, 60))
def test_a_block_gives_back_its_entries(width, values, count):
    rows = np.random.default_rng(width).integers(values, size=(count, width), dtype=np.uint8)
    entries = [
        Entry(3 * at, row.tobytes(), Answer(at / 7, 1.0, "é")) for at, row in enumerate(rows)
    ]
    assert unpack(pack(entries)) == entries


def test_the_top_of_a_noisy_run_goes_by_means():
    rng = np.random.default_rng(0)
    result = solve(lambda x: x.sum() + rng.normal(), variables=3, noisy=True, max_evaluations=400)
    best, *others = result.top(8)
    draws = [trial.fitness for trial in result.trials if trial.solution == [1, 1, 1]]
    assert (best.solution, best.fitness) == ([1, 1, 1], pytest.approx(np.mean(draws)))
    assert len({tuple(trial.solution) for trial in others}) == len(others)


@pytest.mark.parametrize("black_box", [False, True])
def test_the_top_of_terms_is_the_best_distinct_solutions_kept(black_box):
    tables = Tables(1, [3] * 80, terms=400)
    result = solve(tables.problem(), seed=1, black_box=black_box, max_evaluations=20_000)
    top = result.top(5)
    assert len({tuple(trial.solution) for trial in top}) == 5 and not result.trials
    assert top[0].solution == result.best_solution
    assert [one.fitness for one in top] == sorted(
        (tables(t.solution)[0] for t in top), reverse=True
    )


@pytest.mark.parametrize("step", ["flush", "seal"])
def test_ctrl_c_right_after_a_write_doubles_no_entry(tmp_path, monkeypatch, step):
    entries = [Entry(id_, bytes([id_]), Answer(id_)) for id_ in range(5)]
    with CheckpointFile(tmp_path / "run") as file:
        written = log.Log(file)
        for entry in entries:
            written.add(entry)

        def interrupt(*arguments):
            raise KeyboardInterrupt

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            if step == "flush":
                patch.setattr(
                    file, "add_recent", lambda new, add=file.add_recent: interrupt(add(new))
                )
                written.flush()
            else:
                patch.setattr(spool.Spool, "append", interrupt)
                written.seal(before=3)
        written.flush()
        assert list(log.Log(file).entries()) == list(written.entries()) == entries


def test_extras_past_the_limit_cost_neither_the_fitness_nor_the_small_ones():
    log = "x" * 2**20
    given = iter([{"log": log, "size": 7}, [log]])
    result = solve(lambda x: {"fitness": 1, "extras": next(given)}, variables=9, max_evaluations=2)
    named, listed = (trial.extras for trial in result.trials)
    assert (result.failed_evaluations, named["size"]) == (0, 7)
    assert all("past the limit of 1,048,576" in note for note in (named["log"], listed))
