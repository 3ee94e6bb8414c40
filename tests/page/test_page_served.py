"""The page tells of a server's runs what gRPC does."""

import psutil
import pytest
from tests.support.server import wait_until

from ltga.client.run import RunState


@pytest.fixture
def client(host):
    with host.client() as connected:
        yield connected


def test_a_run_is_found_followed_cancelled_and_continued(site, client):
    how = {"variables": {"a": [1, 2, 3], "b": range(200)}, "minimize": True}

    def function(values):
        return values["a"] + values["b"] % 7

    run_id = client.submit(function, name="<b>Ünï</b> tuning", max_evaluations=12, **how)
    wait_until(lambda: site.get(f"runs/{run_id}")["evaluators"] == [])
    assert site.get(f"runs/{run_id}/trials")["total"] == 0
    assert site.post(f"runs/{run_id}/cancel").status == 200
    assert client.get(run_id).state is RunState.CANCELLED

    refused = site.post(f"runs/{run_id}/continue", {"max_evaluations": "many"})
    assert refused.status == 400 and "max_evaluations" in refused.json["error"]
    assert (
        site.post(f"runs/{run_id}/continue", {"max_evaluations": "20", "target": ""}).status == 200
    )
    with client.evaluating(run_id, function, variables=how["variables"]):
        result = client.result(run_id)
    run = site.get(f"runs/{run_id}")
    assert (run["state"], run["evaluations"], run["best"]) == ("finished", 20, result.best_fitness)
    assert dict(run["values"]) == result.best_values and run["objectives"] == [
        ["fitness", "minimize"]
    ]
    assert [float(row["fitness"]) for row in site.download(run_id)] == [
        t.fitness for t in result.trials
    ]
    assert [each["id"] for each in site.get("runs", search="ÜNÏ finished")["runs"]] == [run_id]
    assert site.get("runs", search="ÜNÏ failed")["runs"] == []
    reply = site.request("POST", f"/api/runs/{run_id}/download")
    assert reply.headers["Content-Disposition"] == 'attachment; filename="b-n-b-tuning-trials.csv"'


def test_a_live_study_shows_its_best_and_a_killed_reader_is_replaced(host, site, client):
    study = client.study(
        variables={"salt": range(50)}, objectives={"a": "maximize", "b": "minimize"}
    )
    study.tell({trial.id: [trial.values["salt"]] * 2 for trial in study.ask(3)})
    run, best = site.get(f"runs/{study.id}"), study.result().best_values
    assert (run["front_size"], run["best"], dict(run["values"])) == (3, best["salt"], best)
    assert len(site.get(f"runs/{study.id}/front")["points"]) == 3
    for child in psutil.Process(host.process.pid).children():
        if "spawn_main" in " ".join(child.cmdline()):
            child.kill()
    assert site.request("GET", f"/api/runs/{study.id}/front").status == 500
    assert len(site.download(study.id, "front")) == 3


@pytest.mark.parametrize(
    ("path", "status"),
    [
        ("runs/none", 404),
        ("runs/none/curves", 404),
        ("runs?page=x", 400),
        (f"runs?search={'x' * 201}", 400),
    ],
)
def test_a_bad_request_is_told_its_cause(site, path, status):
    reply = site.request("GET", f"/api/{path}")
    assert reply.status == status and reply.json["error"]
