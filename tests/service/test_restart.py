"""What is accepted survives: a restart, a killed worker, a full disk, a second server."""

import re
import resource
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from tests.support.runs import ENDLESS, SMALL, assert_sound_history, outcome, wait_for_evaluations
from tests.support.server import wait_until

from ltga.client import RunState
from ltga.client.errors import UnavailableError
from ltga.core.errors import LimitError
from ltga.core.result import RunError

# It has no end, so that it is still running whenever a test gets to disturb it.
LONG = ENDLESS | {"seed": 5, "mixing_only": True}


def assert_undisturbed(client, run_id):
    """For a cancelled run of LONG: taken a little further, it equals one that ran in one go."""
    budget = client.result(run_id).evaluations + 20_000
    client.continue_run(run_id, max_evaluations=budget)
    assert outcome(client.result(run_id)) == outcome(client.solve(**LONG, max_evaluations=budget))


@pytest.mark.parametrize(
    "how",
    [signal.SIGKILL, pytest.param(signal.SIGTERM, marks=pytest.mark.slow)],
    ids=lambda how: how.name,
)
def test_a_restart_carries_runs_and_watchers_on(start_server, how):
    server = start_server(cores=1)
    client = server.client()
    running, queued = client.submit(**LONG, request_id="once"), client.submit(**SMALL)
    with ThreadPoolExecutor() as threads:
        watched = threads.submit(list, client.watch(running))
        before = wait_for_evaluations(client, running, 20_000)
        assert server.stop(how) == (0 if how == signal.SIGTERM else -how)
        assert "run ended" not in server.log()
        server.start()
        wait_until(lambda: server.log().count("run started") == 2)
        wait_for_evaluations(client, running, client.get(running).progress.evaluations + 1)
        result = client.cancel(running).result
        assert result.evaluations > before.evaluations
        assert_sound_history(watched.result(), result)
    assert watched.result() == list(client.watch(running))
    assert client.result(queued).best_fitness == 20
    assert client.submit(**LONG, request_id="once") == running
    events = re.findall(rf'Z INFO run (\w+) run="{running}"', server.log())
    suspended = ["suspended"] * (how == signal.SIGTERM)
    assert events == ["created", "started", *suspended, "resumed", "started", "cancelled", "ended"]
    assert_undisturbed(client, running)


@pytest.mark.parametrize("victim", ["worker", "fork server"])
@pytest.mark.slow
def test_a_run_outlasts_a_killed_process(start_server, victim):
    server = start_server()
    client = server.client()
    run_id = client.submit(**LONG)
    wait_for_evaluations(client, run_id, 20_000)
    worker = server.worker_of(run_id)
    (worker if victim == "worker" else worker.parent()).kill()
    wait_until(lambda: "worker killed" in server.log())
    wait_for_evaluations(client, run_id, client.get(run_id).progress.evaluations + 1)
    client.cancel(run_id)
    assert_undisturbed(client, run_id)


@pytest.mark.slow
def test_answers_of_evaluators_are_not_asked_for_again(start_server):
    server = start_server()
    asked = []

    def count_ones(x):
        asked.append(x.tobytes())
        if len(asked) == 150:
            server.kill()
            server.start()
        return sum(x)

    result = server.client().solve(count_ones, variables=300, max_evaluations=300, parallelism=4)
    assert result.evaluations == 300
    assert len(asked) - len(set(asked)) <= 4 + 3  # those in flight, and those that confirm it


@pytest.mark.slow
def test_a_run_cancelled_as_it_resumes_keeps_the_best_it_had_reported(start_server):
    server = start_server()
    client = server.client()
    run_id = client.submit("faulty", fault="exit", after=10**6)
    reported = wait_for_evaluations(client, run_id, 40)
    server.kill()
    for file in (server.data / "checkpoints").iterdir():
        file.unlink()  # as if it had never got to save
    server.start()
    wait_until(lambda: server.log().count("run started") == 2)
    result = client.cancel(run_id).result
    assert result.evaluations >= reported.evaluations
    assert result.best_fitness >= reported.best_fitness


@pytest.mark.slow
def test_ctrl_c_does_not_wait_for_a_lost_server(start_server):
    server = start_server()

    def interrupt(update):
        server.kill()
        raise KeyboardInterrupt

    with pytest.raises(UnavailableError, match=r"for \d+ s.*the server keeps run \w+"):
        server.client().solve(**ENDLESS, on_update=interrupt)


@pytest.mark.slow
def test_a_cancelled_run_stays_so_and_a_client_gives_up_in_the_end(start_server):
    server = start_server()
    client = server.client(reconnect_seconds=0.3)
    cancelled = client.cancel(client.submit(**ENDLESS))
    server.kill()
    with pytest.raises(UnavailableError, match="lost the server"):
        client.result(cancelled.id)
    assert server.start().client().get(cancelled.id) == cancelled


@pytest.mark.slow
def test_a_full_disk_fails_the_run_and_harms_no_other(start_server):
    server = start_server()
    client = server.client()
    earlier = client.submit(**SMALL)
    kept = client.result(earlier)
    run_id = client.submit(**ENDLESS)
    wait_for_evaluations(client, run_id)

    process = psutil.Process(server.process.pid)
    unlimited = process.rlimit(resource.RLIMIT_FSIZE)
    size = (server.data / "runs.sqlite-wal").stat().st_size
    process.rlimit(resource.RLIMIT_FSIZE, (size, unlimited[1]))
    with pytest.raises(RunError, match="cannot write to its store") as caught:
        client.result(run_id)
    assert len(caught.value.result.best_solution) == 900
    assert client.get(run_id).state is RunState.FAILED
    with pytest.raises(LimitError, match="cannot write to its store"):
        client.submit(**SMALL)
    assert client.result(earlier) == kept

    process.rlimit(resource.RLIMIT_FSIZE, unlimited)
    wait_until(lambda: "run failed" in server.log())
    server.kill()
    server.start()
    assert client.result(earlier) == kept
    assert client.continue_run(run_id).result is None
    wait_for_evaluations(client, run_id, caught.value.result.evaluations + 1)


@pytest.mark.slow
def test_a_checkpoint_that_cannot_be_written_fails_the_run_until_it_is_continued(start_server):
    server = start_server()
    client = server.client()
    run_id = client.submit(**ENDLESS)
    wait_for_evaluations(client, run_id)
    server.worker_of(run_id).rlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    with pytest.raises(RunError, match="checkpoint") as caught:
        client.result(run_id)
    assert len(caught.value.result.best_solution) == 900
    client.continue_run(run_id)
    wait_for_evaluations(client, run_id, caught.value.result.evaluations + 1)


def test_a_damaged_checkpoint_fails_its_run_and_keeps_the_best_so_far(server, client):
    run_id = client.submit(**ENDLESS)
    wait_for_evaluations(client, run_id)
    before = client.cancel(run_id).result
    (server.data / "checkpoints" / f"{run_id}.sqlite").write_bytes(b"damaged" * 1000)
    client.continue_run(run_id)
    with pytest.raises(RunError, match=r"checkpoint .* cannot be used") as caught:
        client.result(run_id)
    assert caught.value.result.best_fitness == before.best_fitness
    warm = client.solve(**ENDLESS, warm_start=run_id, max_evaluations=1)
    assert warm.best_fitness == before.best_fitness


def test_a_second_server_may_share_neither_folder_nor_port(server, start_server):
    with pytest.raises(RuntimeError, match="another server is using"):
        start_server(data=server.data)
    port = server.address.rpartition(":")[2]
    for listen in server.address, f"localhost:{port}":
        with pytest.raises(
            RuntimeError, match=f"cannot listen on {listen}: Address already in use"
        ):
            start_server(listen=listen)
