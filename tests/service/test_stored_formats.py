"""Each stored_formats/N.zip is the data folder of a server that was killed, in format N.

Every later version must open them, so never replace one. When FORMAT_VERSION rises, add the new
one with `python -m tests.service.test_stored_formats`.
"""

import contextlib
import json
import shutil
import sqlite3
import tempfile
from pathlib import Path

import pytest
from tests.support.runs import ENDLESS, SMALL, wait_for_evaluations
from tests.support.server import ServerProcess

from ltga.core.errors import LtgaError
from ltga.core.spec import ProblemSpec
from ltga.server.store import Store
from ltga.server.store.database import FORMAT_VERSION

ARCHIVES = Path(__file__).with_name("stored_formats")
TRIANGLE = b"3 3\n1 2 1\n2 3 2\n1 3 4\n"


def describe(client, run_id):
    updates = [[u.sequence, u.best_fitness, u.best_solution] for u in client.watch(run_id)]
    run = client.get(run_id)
    result = run.result
    return {
        "run": [run.state, run.problem.plugin, run.settings.seed, run.create_time.isoformat()],
        "result": [result.best_fitness, result.best_solution, result.best_values, result.error],
        "updates": updates,
    }


def write_archive(folder):
    with ServerProcess(folder, cores=1) as server:
        client = server.client()
        spins = {"problem": "spin-glass", "n": 100, "black_box": True, "seed": 1}
        ids = {
            "finished": client.submit(**SMALL, request_id="kept"),
            "short": client.submit(**spins, name="Spins", max_evaluations=300),
            "failed": client.submit("faulty", fault="exit", after=60),
        }
        ended = {run_id: describe(client, run_id) for run_id in ids.values()}
        study = client.study(variables={"heat": range(20, 90)}, seed=1)
        study.tell(study.ask().id, 0.5)
        study.ask()
        study.ask(lease_seconds=1e-9)
        ids["study"] = study.id
        ids["running"] = client.submit(**ENDLESS)
        ids["queued"] = client.submit(ProblemSpec("maxcut", {}, TRIANGLE), target=6)
        wait_for_evaluations(client, ids["running"], 1000)
    (server.data / "expected.json").write_text(json.dumps({"ids": ids, "ended": ended}))
    shutil.make_archive(ARCHIVES / str(FORMAT_VERSION), "zip", server.data)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_store_of_any_format_so_far_is_served_and_resumed(start_server, tmp_path, version):
    data = tmp_path / "data"
    shutil.unpack_archive(ARCHIVES / f"{version}.zip", data)
    ids, ended = json.loads((data / "expected.json").read_text()).values()
    client = start_server(data=data, cores=2).client()

    assert {run_id: describe(client, run_id) for run_id in ended} == ended
    assert client.submit(**SMALL, request_id="kept") == ids["finished"]
    assert [run.id for run in client.runs(search="MAXCUT")] == [ids["queued"]]
    assert [run.id for run in client.runs(search="failed")] == [ids["failed"]]
    assert client.result(ids["queued"]).best_fitness == 6

    before = client.get(ids["running"]).progress
    wait_for_evaluations(client, ids["running"], before.evaluations + 1)
    assert client.cancel(ids["running"]).result.best_fitness <= before.best_fitness

    short = client.result(ids["short"])
    client.continue_run(ids["short"], max_evaluations=3000)
    continued = client.result(ids["short"])
    assert continued.evaluations > 300 and continued.best_fitness <= short.best_fitness

    study = client.study(ids["study"]) if "study" in ids else None
    if study:
        assert [trial.id for trial in study.ask(2)] == [2, 3]
        assert study.result().best_fitness == 0.5
    else:
        assert client.study(variables=3).ask().id == 0


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (f"PRAGMA user_version = {FORMAT_VERSION + 1}", f"it has format {FORMAT_VERSION + 1}"),
        ("PRAGMA application_id = 7", "another program"),
    ],
)
def test_a_store_that_this_version_does_not_know_is_left_alone(tmp_path, change, words):
    Store(tmp_path).close()
    file = tmp_path / "runs.sqlite"
    with contextlib.closing(sqlite3.connect(file)) as database:
        database.execute(change)
    before = file.read_bytes()
    with pytest.raises(LtgaError, match=words):
        Store(tmp_path)
    assert file.read_bytes() == before


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write_archive(scratch)
