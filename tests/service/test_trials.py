from dataclasses import replace

import grpc
import pytest
from tests.engine.test_trials import VARIABLES, compress
from tests.support.runs import ENDLESS, wait_for_evaluations
from tests.support.server import wait_until

from ltga.engine import RunError, solve
from ltga.v1 import optimizer_pb2 as api
from ltga.v1 import optimizer_pb2_grpc


def untimed(trials):
    return [replace(trial, duration=0) for trial in trials]


def test_served_trials_are_the_embedded_ones_and_outlive_the_server(start_server):
    how = {"variables": VARIABLES, "seed": 1, "parallelism": 4, "maximize": False}
    server = start_server()
    with server.client() as client:
        served, embedded = client.solve(compress, **how), solve(compress, **how)
    server.kill()
    assert untimed(served.trials) == untimed(embedded.trials)
    assert untimed(served.top(9)) == untimed(embedded.top(9))
    assert all(trial.duration > 0 for trial in served.trials)


def test_trials_come_in_pages_that_any_client_takes(server, client):
    def wordy(x):
        return {"fitness": x.sum(), "extras": "x" * 300_000}

    run_id = client.submit(wordy, variables=20, max_evaluations=30)
    with client.evaluating(run_id, wordy, variables=20):
        best = client.result(run_id).best_fitness
    with grpc.insecure_channel(server.address) as channel:
        list_trials = optimizer_pb2_grpc.OptimizerServiceStub(channel).ListTrials

        def listed(**fields):
            pages = [list_trials(api.ListTrialsRequest(run_id=run_id, **fields))]
            while token := pages[-1].next_page_token:
                pages.append(
                    list_trials(api.ListTrialsRequest(run_id=run_id, page_token=token, **fields))
                )
            return [trial for page in pages for trial in page.trials]

        assert [trial.id for trial in listed()] == list(range(30))
        fitness = sorted((trial.fitness for trial in listed(page_size=4)), reverse=True)
        assert [trial.fitness for trial in listed(top=9, page_size=2)] == fitness[:9]
        assert fitness[0] == best
        for fields, code in ({"run_id": "../runs"}, "NOT_FOUND"), ({"top": -1}, "INVALID_ARGUMENT"):
            with pytest.raises(grpc.RpcError) as refusal:
                list_trials(api.ListTrialsRequest(**{"run_id": run_id} | fields))
            assert refusal.value.code().name == code


def test_the_best_of_a_run_can_be_seen_while_it_goes_on(client):
    run_id = client.submit(**ENDLESS)
    wait_for_evaluations(client, run_id)
    [early] = wait_until(lambda: client.trials(run_id).top(1))
    result = client.cancel(run_id).result
    assert result.top(1)[0].fitness == result.best_fitness <= early.fitness


def test_a_continued_run_survives_an_outage_more_lanes_and_a_changed_objective(client):
    calls = []

    def failing(x):
        calls.append(x)
        return x.sum() if len(calls) < 50 else 1 // 0

    def served_by(function):
        with client.evaluating(run_id, function, variables=60):
            return client.result(run_id)

    run_id = client.submit(failing, variables=60, max_evaluations=200, parallelism=2)
    with pytest.raises(RunError, match="seems to be down"):
        served_by(failing)
    client.continue_run(run_id, parallelism=5)
    mended = served_by(sum)
    assert all(trial.fitness == sum(trial.solution) for trial in mended.trials)
    assert (mended.evaluations, mended.failed_evaluations, len(mended.trials)) == (200, 0, 200)

    client.continue_run(run_id, max_evaluations=100)
    changed = served_by(lambda x: -x.sum())
    assert (changed.best_fitness, changed.evaluations) == (-sum(changed.best_solution), 100)
    updates = list(client.watch(run_id))
    assert "objective has changed" in " ".join(update.notice for update in updates)
    assert [u.best_solution for u in updates if u.best_solution][-1] == changed.best_solution
