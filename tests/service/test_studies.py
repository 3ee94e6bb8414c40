"""Ask and tell through a server."""

import math
import random
from concurrent.futures import ThreadPoolExecutor

import grpc
import pytest
from tests.support.runs import SMALL, assert_sound_history

from ltga.client import RunState
from ltga.client.errors import NotFoundError, StateError, UnavailableError
from ltga.core.errors import LimitError, SpecError
from ltga.engine import Integer, Real, Study, Term
from ltga.v1 import study_pb2 as api
from ltga.v1.study_pb2_grpc import StudyServiceStub

SPACE = {
    "kernel": ["rbf", "poly"],
    "C": Real(1e-3, 1e3, log=True),
    "degree": Integer(2, 5, when={"kernel": ["poly"]}),
    "shape": [None, (1, 2)],
}
AT_ONCE = 1e-9  # a lease that has run out by the next call


def score(values):
    return values.get("degree", 0) + bool(values["shape"]) - math.log(values["C"]) ** 2


def rounds(study, seed):
    """Plates told in any order, with a failure, a trial never told, and an outside result."""
    shuffled, seen = random.Random(seed), []
    for _ in range(2):
        seen += (plate := study.ask(6))
        _never_told, failed, *rest = shuffled.sample(plate, 6)
        study.tell(failed.id, {"error": "spilt"})
        study.tell({t.id: {"fitness": score(t.values), "extras": {"n": 1}} for t in rest})
    seen.append(study.add({"kernel": "rbf", "C": seed + 1.5, "shape": (1, 2)}, -0.25))
    return seen


def essentials(result):
    return result.best_values, result.best_fitness, result.evaluations, list(result.trials)


@pytest.fixture
def stub(server):
    with server.endpoint.channel() as channel:
        yield StudyServiceStub(channel)


def ids(trials):
    return [trial.id for trial in trials]


def test_the_same_calls_give_what_they_give_embedded(client):
    served, embedded = client.study(variables=SPACE, seed=1), Study(variables=SPACE, seed=1)
    assert rounds(served, 0) == rounds(embedded, 0)
    assert (served.pending, served.stop_reason) == (embedded.pending, None)
    assert essentials(served.result()) == essentials(embedded.result())
    assert client.get(served.id).progress.best_fitness == embedded.result().best_fitness

    cancelled = client.cancel(served.id).result
    assert essentials(cancelled) == essentials(embedded.result())
    assert_sound_history(list(client.watch(served.id)), cancelled)
    with pytest.raises(StateError, match="continue it first"):
        served.ask()
    client.continue_run(served.id)
    assert served.ask() == embedded.ask()


@pytest.mark.slow
def test_a_study_outlasts_kills_between_ask_and_tell(start_server):
    server = start_server()
    served = server.client().study(variables=SPACE, seed=1)
    embedded = Study(variables=SPACE, seed=1)
    plate = served.ask(96, lease_seconds=3600)
    assert plate == embedded.ask(96) and len({repr(trial.values) for trial in plate}) == 96
    server.kill()
    served = server.start().client().study(served.id, variables=SPACE)
    for study in served, embedded:
        study.tell({trial.id: score(trial.values) for trial in plate[:0:-1]})
    for worker in server.descendants():
        worker.kill()
    assert rounds(served, 0) == rounds(embedded, 0)
    assert server.stop() == 0
    server.start()
    assert essentials(served.result()) == essentials(embedded.result())


def test_an_expired_lease_is_offered_again_and_may_still_be_told(client):
    study = client.study(variables=20, seed=1)
    kept, leased = study.ask(), study.ask(lease_seconds=3600)
    expired = study.ask(2, lease_seconds=AT_ONCE)
    study.tell(expired[0].id, 1)
    again, new = study.ask(2)
    assert again == expired[1] and new.id > again.id
    assert study.ask().id > new.id
    assert ids(study.pending)[:3] == [kept.id, leased.id, again.id]


def test_a_repeated_ask_gives_the_same_trials_less_those_told(client, stub):
    study = client.study(variables=20)
    request = api.AskRequest(run_id=study.id, count=2, request_id="once")
    first = stub.Ask(request)
    study.ask()
    assert stub.Ask(request) == first
    for told, trial in enumerate(first.trials, 1):
        study.tell(trial.id, 1)
        assert stub.Ask(request).trials == first.trials[told:]


def test_callers_side_by_side_never_share_a_trial(client):
    study = client.study(variables=20, max_evaluations=24)

    def work(_):
        while trial := study.ask():
            study.tell(trial.id, sum(trial.solution))

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(work, range(4)))
    result = client.result(study.id)
    assert (result.stop_reason, ids(result.trials)) == ("max_evaluations", list(range(24)))


def test_a_finished_study_takes_late_outcomes_and_goes_on_under_new_limits(client):
    study = client.study(variables=20, target=5)
    first, second = study.ask(2)
    study.tell(first.id, 6)
    assert client.get(study.id).state is RunState.FINISHED
    assert (study.ask(), study.stop_reason) == (None, "target")
    study.tell(second.id, 7)
    assert client.result(study.id).best_fitness == 7
    client.continue_run(study.id, target=None, max_evaluations=5)
    assert len(study.ask(96)) == 3


def test_a_refused_tell_changes_nothing(client, stub):
    study = client.study(variables={"a": range(100), "b": bool})
    first, second = study.ask(2)
    study.tell(first.id, 1)
    study.tell(first.id, 1)
    good = {"trial_id": second.id, "fitness": 1}
    for bad, words in [
        ({"trial_id": first.id, "fitness": 2}, "another answer"),
        (good | {"fitness": 2}, "two different"),
        ({"trial_id": 99, "fitness": 1}, "no trial has the id 99"),
        ({"trial_id": second.id}, "fitness, or else an error"),
        ({"fitness": 1}, "one of trial_id"),
        ({"values": {"a": {"integer": 1}}, "fitness": 1}, "lacks the variable 'b'"),
        (good | {"extras_json": "{"}, "extras_json"),
    ]:
        with pytest.raises(grpc.RpcError, match=f"INVALID_ARGUMENT(?s:.*){words}"):
            stub.Tell(api.TellRequest(run_id=study.id, outcomes=[good, bad]))
    assert study.pending == [second]


def test_what_a_study_cannot_do_is_named(client):
    with pytest.raises(NotFoundError):
        client.study("nothing").ask()
    with pytest.raises(StateError, match="not of 'study'"):
        client.study(client.submit(**SMALL)).ask()
    with pytest.raises(SpecError, match="max_seconds"):
        client.study(variables=3, max_seconds=1)
    with pytest.raises(SpecError, match="fit a table"):
        client.study(variables=SPACE, constraints=[Term(["C"], violations=lambda c: c - 1)])
    with pytest.raises(LimitError, match="4,096"):
        client.study(variables=30).ask(4097)


def test_a_draw_from_elsewhere_is_not_sent_again_to_a_server_that_was_lost(start_server):
    server = start_server()
    study = server.client().study(variables=3, noisy=True)
    study.add([0, 1, 0], 1.0)
    server.kill()
    with pytest.raises(UnavailableError, match="lost the server"):
        study.add([0, 1, 0], 2.0)
