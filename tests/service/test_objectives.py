"""Several objectives through each Python interface, embedded and served."""

import contextlib
import itertools
import uuid
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

import grpc
import numpy as np
import pytest
from tests.support.fronts import (
    GOALS,
    SPACE,
    held_front,
    plain_front,
    points,
    trade_off,
    true_front,
)
from tests.support.runs import outcome

from ltga.client.messages import from_message, to_message
from ltga.core.log.file import CheckpointFile
from ltga.core.log.reading import StoredLog
from ltga.core.update import FrontChange, Update
from ltga.engine import Real, Result, Settings, SpecError, Study, Term, additive_problem, solve
from ltga.server.summaries import best_so_far
from ltga.v1 import evaluator_pb2 as api
from ltga.v1 import run_pb2, spec_pb2
from ltga.v1.evaluator_pb2_grpc import PoolServiceStub

KEYWORDS = {"variables": SPACE, "objectives": GOALS, "seed": 1}
THREE = {"ones": "maximize", "changes": "maximize", "head": "minimize"}


def three(bits):
    return bits.sum(), np.abs(np.diff(bits)).sum(), bits[:7] @ np.arange(7)


def essentials(result):
    return outcome(result), [
        (one.id, one.solution, one.fitness, one.extras) for one in result.front
    ]


def test_a_function_gives_its_true_front_embedded_and_served(client):
    def function(x):
        return trade_off(x) | {"extras": {"depth": x["depth"]}, "violation": x["depth"] == 1}

    here, there = [], []
    embedded = solve(function, on_update=here.append, **KEYWORDS)
    served = client.solve(function, on_update=there.append, **KEYWORDS)
    assert essentials(served) == essentials(embedded)
    assert points(served.front) == true_front(lambda x: x["depth"] != 1)
    assert all(trial.extras == {"depth": trial.values["depth"]} for trial in served.front)
    assert points(served.trials) == points(embedded.trials)
    assert points(served.top(8)) == points(embedded.top(8))
    first = served.front[0]
    assert (served.best_values, served.best_fitness) == (first.values, first.fitness)
    assert held_front(here) == held_front(there) == {one.id: one.fitness for one in served.front}
    last = there[-1]
    assert (last.front_size, last.hypervolume) == (len(served.front), served.hypervolume)
    assert f"a front of {len(served.front)} points in error, speed" in str(served)


@pytest.mark.slow
def test_batches_and_executors_give_one_result_embedded_and_served(client):
    def together(rows):
        return np.array([three(row) for row in rows])

    keywords = {"variables": 14, "objectives": THREE, "seed": 2, "max_evaluations": 200}
    keywords["parallelism"] = 3
    expected = solve(three, **keywords)
    assert points(expected.front) == plain_front(points(expected.trials), THREE.values())
    with ThreadPoolExecutor(2) as executor:
        for run in (solve, client.solve):
            assert essentials(run(together, batch=True, **keywords)) == essentials(expected)
            assert essentials(run(three, executor=executor, **keywords)) == essentials(expected)


@pytest.mark.slow
def test_a_constraint_s_function_and_a_warm_start_travel_beside_objectives(client):
    def function(x):
        return x["a"], x["a"] * x["b"]

    keywords = {
        "variables": {"a": Real(0, 1), "b": Real(0, 1)},
        "constraints": [Term(["a", "b"], violations=lambda a, b: a + b - 1)],
        "objectives": GOALS,
        "reference": {"speed": 0, "error": 1},
        "warm_start": [({"a": 0.5, "b": 0.5}, {"speed": 0.25, "error": 0.5})],
        "max_evaluations": 30,
        "seed": 1,
    }
    served = client.solve(function, **keywords)
    assert essentials(served) == essentials(solve(function, **keywords))
    assert (served.reference, served.front[-1].fitness) == ((1, 0), (0.5, 0.25))
    again = solve(function, **keywords | {"warm_start": served, "seed": 2})
    assert set(points(served.front)) <= set(points(again.trials))


@pytest.mark.slow
def test_terms_give_their_true_front_embedded_and_served(client):
    tables = np.random.default_rng(0).integers(9, size=(2, 6, 2, 2))
    terms = [
        Term([at, at + 1], tables[number, at], objective=name)
        for number, name in enumerate(GOALS)
        for at in range(6)
    ]
    every = [
        tuple(float(sum(own[at, x[at], x[at + 1]] for at in range(6))) for own in tables)
        for x in itertools.product((0, 1), repeat=7)
    ]
    problem = additive_problem(7, terms, objectives=GOALS)
    served = client.solve(problem, seed=1)
    assert points(served.front) == plain_front(every, GOALS.values())
    assert essentials(served) == essentials(solve(problem, seed=1))


@pytest.mark.slow
def test_a_late_watcher_of_a_continued_run_holds_the_front(start_server):
    server = start_server()
    client, keywords = server.client(), {"variables": 20, "objectives": THREE, "seed": 1}
    run_id = client.submit(three, max_evaluations=100, **keywords)
    with client.evaluating(run_id, three, variables=20):
        client.result(run_id)
    server.kill()
    server.start()
    reference = {"ones": 0, "changes": 0, "head": 30}
    client.continue_run(run_id, max_evaluations=300, reference=reference)
    with client.evaluating(run_id, three, variables=20):
        result = client.result(run_id)
    assert held_front(client.watch(run_id)) == {one.id: one.fitness for one in result.front}
    whole = solve(three, max_evaluations=300, reference=reference, **keywords)
    assert (points(result.front), result.hypervolume) == (points(whole.front), whole.hypervolume)
    [listed] = client.runs()
    assert (listed.result.objectives, listed.result.best_fitness) == (THREE, whole.best_fitness)
    assert listed.progress.front is None


@pytest.mark.parametrize("noisy", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_study_is_the_same_in_a_file_and_on_a_server(client, tmp_path, noisy):
    def drive(study):
        chance = np.random.default_rng(0)
        while plate := study.ask(5):
            answers = {trial.id: trade_off(trial.values) for trial in plate}
            for answer in answers.values():
                answer["speed"] += noisy * chance.normal()
            with pytest.raises(SpecError, match="each of error, speed"):
                study.tell(answers | {plate[-1].id: 3.0})
            assert len(study.pending) == len(plate)
            study.tell(answers)
        return study.result()

    path, keywords = tmp_path / "study", KEYWORDS | {"noisy": noisy, "max_evaluations": 60}
    with Study(checkpoint=path, **keywords) as study:
        embedded = drive(study)
    assert noisy or points(embedded.front) == true_front()
    assert essentials(drive(client.study(**keywords))) == essentials(embedded)
    with CheckpointFile(path, writes=False) as file:
        assert list(StoredLog(file).front()) == embedded.front
    with Study(checkpoint=path) as study:
        assert study.objectives == tuple(GOALS)
        assert study.add(embedded.best_values, (0, 99)).row()["fitness.speed"] == 99
    with pytest.raises(SpecError, match="another set of objectives"):
        Study(checkpoint=path, objectives=dict.fromkeys(GOALS, "minimize"))


@pytest.mark.parametrize("other", [None, dict(reversed(GOALS.items())), GOALS | {"z": "minimize"}])
def test_a_checkpoint_passes_between_study_and_run_only_with_its_objectives(tmp_path, other):
    keywords = KEYWORDS | {"checkpoint": tmp_path / "file"}
    with Study(**keywords) as study:
        study.tell({trial.id: trade_off(trial.values) for trial in study.ask(5)})
    with pytest.raises(SpecError, match="another set of objectives"):
        solve(trade_off, **keywords | {"objectives": other})
    assert points(solve(trade_off, **keywords).front) == true_front()
    with Study(variables=SPACE, checkpoint=keywords["checkpoint"]) as study:
        assert points(study.result().front) == true_front()


def test_a_result_is_made_from_updates_if_the_worker_is_lost():
    found = Update(1, best_fitness=(1.0, 2.0), best_solution=[1], front=FrontChange(whole=True))
    last = Update(2, best_fitness=(1.0, 2.0), front_size=2, hypervolume=3.0, notice="waiting")
    settings = to_message(Settings(objectives=GOALS), spec_pb2.Settings)
    message = best_so_far(settings, [to_message(one, run_pb2.Update) for one in (found, last)])
    message.stop_reason = run_pb2.STOP_REASON_FAILED
    result = from_message(message, Result)
    assert str(result).startswith("a front of 2 points in error, speed, with hypervolume 3,")
    assert (result.best_fitness, result.notice, result.history[0].front) == ((1, 2), "", None)


@contextlib.contextmanager
def bare_evaluator(server, pool):
    outbox = SimpleQueue()
    outbox.put(api.JoinRequest(hello=api.Hello(pool=pool)))
    with grpc.insecure_channel(server.address) as channel:
        try:
            yield PoolServiceStub(channel).Join(iter(outbox.get, None)), outbox
        finally:
            outbox.put(None)


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ({"fitness": [1], "violations": [2]}, "fitness instead of fitness_values"),
        ({"fitness_values": [1, 2, 3]}, "3 entries, for 2 objectives of a batch of 1"),
    ],
)
def test_an_evaluator_of_other_objectives_is_sent_away_and_costs_nothing(
    server, client, answer, message
):
    pool = uuid.uuid4().hex
    keywords = {"objectives": GOALS, "parallelism": 1, "max_evaluations": 1}
    run_id = client.submit("remote", pool=pool, variables=4, **keywords)
    with bare_evaluator(server, pool) as (batches, outbox):
        batch = next(batches).batch
        assert list(batch.objectives) == list(GOALS)
        outbox.put(api.JoinRequest(answer=api.EvaluateResponse(batch_id=batch.batch_id, **answer)))
        with pytest.raises(grpc.RpcError, match=message):
            next(batches)
    with client.evaluating(run_id, lambda bits: (7, 8), variables=4):
        assert points(client.result(run_id).trials) == [(7, 8)]


def test_a_run_that_ends_infeasible_on_pairs_says_how_to_declare_objectives(client, caplog):
    for run in (solve, client.solve):
        caplog.clear()
        assert "declare objectives=" in str(run(lambda bits: (bits[0], 5 - bits[1]), variables=2))
        assert "declare objectives=" in caplog.text
        assert not run(lambda bits: (bits[0], bits[1]), variables=2).notice
    assert not solve(additive_problem(1, [Term([0], violations=[1, 2])])).notice
