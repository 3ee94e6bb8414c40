"""Checkpoints of every format so far keep their history, counts and best, and search on."""

import json
import shutil

import pytest
from tests.support.stored_checkpoints import ARCHIVES, VARIABLES, cost, embedded_runs, summary

from ltga.core.log.file import FORMAT_VERSION, CheckpointFile
from ltga.core.log.reading import StoredLog
from ltga.engine import SpecError, load_problem, solve


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def expected(request, tmp_path):
    shutil.unpack_archive(ARCHIVES / f"{request.param}.zip", tmp_path)
    return json.loads((tmp_path / "expected.json").read_text())


@pytest.mark.parametrize("name", ["function", "noisy", "terms", "black-box"])
def test_a_stored_run_is_read_repeated_and_continued(expected, tmp_path, caplog, name):
    *ending, curve = expected[name]
    file, how = tmp_path / name, embedded_runs()[name]
    before = file.read_bytes()
    with CheckpointFile(file, writes=False) as stored:
        assert StoredLog(stored).trials().top(1)[0].fitness == ending[0] or name == "noisy"
    assert file.read_bytes() == before

    *again, longer = summary(solve(**how, max_evaluations=200, checkpoint=file))
    assert (again, longer[: len(curve)]) == (ending, curve)
    continued = solve(**how, max_evaluations=2000, checkpoint=file)
    sign = 1 if continued.maximize else -1
    assert sign * continued.best_fitness >= sign * ending[0]
    assert continued.evaluations > 200 and not caplog.text


def test_a_stored_run_of_another_problem_gives_no_stale_answer(expected, tmp_path):
    with pytest.raises(SpecError, match="another problem"):
        solve(load_problem("spin-glass", n=100), checkpoint=tmp_path / "terms")
    how = embedded_runs()["function"] | {"problem": lambda options: cost(options)[0] + 100}
    result = solve(**how, max_evaluations=200, checkpoint=tmp_path / "function")
    assert result.best_fitness == cost(result.best_values)[0] + 100


def test_a_stored_run_on_evaluators_is_served_and_continued(expected, tmp_path, start_server):
    run_id, *ending = expected["served"]
    client = start_server(data=tmp_path / "server" / "data").client()
    ended = client.result(run_id)
    assert summary(ended) == ending and ended.top(1)[0].fitness == ended.best_fitness
    client.continue_run(run_id, max_evaluations=300)
    with client.evaluating(run_id, cost, variables=VARIABLES):
        continued = client.result(run_id)
    assert continued.evaluations == 300 and continued.history[: len(ended.history)] == ended.history
    assert continued.top(1)[0].fitness == continued.best_fitness <= ended.best_fitness
    assert all(trial.fitness == cost(trial.values)[0] for trial in continued.trials)
