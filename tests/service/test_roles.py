"""A server that a team shares: what each role may do, and to whose runs."""

import asyncio
import codecs
import contextlib
import threading
import uuid

import grpc
import pytest
from grpc_health.v1 import health_pb2
from grpc_reflection.v1alpha import reflection_pb2
from tests.support.runs import SMALL
from tests.support.server import ServerProcess, wait_until

from ltga.client import Endpoint, RunState
from ltga.client.errors import ForbiddenError, RequestIdError
from ltga.client.evaluation.backend import FunctionBackend
from ltga.client.evaluation.pool_evaluators import PoolEvaluators
from ltga.client.token_file import Holder, Role, read_tokens
from ltga.core.errors import SpecError
from ltga.server import ServerOptions, access
from ltga.v1 import evaluator_pb2, optimizer_pb2, study_pb2

ROLES = {"ada": "user", "bo": "user", "ops": "admin", "wall": "viewer", "farm": "evaluator"}
TOKEN = "0123456789abcdef"
METHODS = [
    f"/{service.full_name}/{method.name}"
    for file in (optimizer_pb2, study_pb2, evaluator_pb2, reflection_pb2, health_pb2)
    for service in file.DESCRIPTOR.services_by_name.values()
    for method in service.methods
    if service.name != "EvaluatorService"  # which evaluators serve
]


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    lines = [f"{TOKEN}{name} {name} {role}" for name, role in ROLES.items()]
    (folder / "tokens").write_text("\n".join([*lines, f"{TOKEN}bare"]))
    with ServerProcess(folder, token_file=folder / "tokens") as running:
        yield running


@pytest.fixture(scope="module")
def team(shared):
    return {name: shared.client(token=TOKEN + name) for name in [*ROLES, "bare"]}


def evaluator(client, pool, function, program=""):
    """As `ltga evaluate` joins: for every run that the server will give it."""
    return PoolEvaluators(
        client.endpoint, pool, lambda: FunctionBackend(function, False, None, None), 1, program
    )


def notice_of(client, run_id):
    return getattr(client.get(run_id).progress, "notice", "")


def test_each_role_reaches_just_its_own_methods(shared):
    def reached(name):
        endpoint = Endpoint(shared.address, TOKEN + name)
        with endpoint.channel() as channel:
            for path in METHODS:
                call = channel.stream_stream(path)(iter([b""]), metadata=endpoint.metadata)
                with contextlib.suppress(grpc.RpcError, StopIteration):
                    next(call)
                call.cancel()
                if call.code() != grpc.StatusCode.PERMISSION_DENIED:
                    yield path.rpartition("/")[2]

    anyones = {path.rpartition("/")[2] for path in METHODS if path.startswith("/grpc.")}
    reading = {"GetRun", "ListRuns", "WatchRun", "ListTrials", "ListPlugins"}
    assert set(reached("farm")) == anyones | {"Join"}
    assert set(reached("wall")) == anyones | reading
    assert len(list(reached("ada"))) == len(METHODS)


def test_a_method_without_a_rule_is_closed_even_to_an_admin():
    async def call():
        gate = access.gate_for(ServerOptions(insecure=True))
        handlers = {"Rename": grpc.unary_unary_rpc_method_handler(lambda *_: asyncio.sleep(0, b""))}
        service = grpc.method_handlers_generic_handler("ltga.v1.OptimizerService", handlers)
        server = grpc.aio.server(handlers=[service], interceptors=[access.Interceptor(gate)])
        port = server.add_insecure_port("127.0.0.1:0")
        await server.start()
        async with Endpoint(f"127.0.0.1:{port}").aio_channel() as channel:
            code = await channel.unary_unary("/ltga.v1.OptimizerService/Rename")(b"").code()
        await server.stop(0)
        return code

    assert asyncio.run(call()) == grpc.StatusCode.PERMISSION_DENIED


def test_a_user_reads_every_run_and_changes_only_their_own(shared, team):
    ada, bo = team["ada"], team["bo"]
    waiting, ended = ada.submit("remote", variables=9), ada.submit(**SMALL, name="small")
    assert bo.result(ended).best_fitness == team["wall"].result(ended).best_fitness == 20
    for run_id in waiting, ended:
        for change in bo.cancel, bo.continue_run, bo.delete:
            with pytest.raises(ForbiddenError, match="only 'ada' or an admin"):
                change(run_id)
    assert bo.get(waiting).result is None
    assert team["ops"].cancel(waiting).state is RunState.CANCELLED
    assert team["bare"].continue_run(waiting).owner == "ada"
    ada.cancel(waiting)
    ada.delete(waiting)
    assert f'run deleted run="{waiting}" by="ada"' in shared.log() and TOKEN not in shared.log()

    unowned = team["bare"].submit(**SMALL)
    with pytest.raises(ForbiddenError, match="only an admin"):
        ada.cancel(unowned)
    assert [run.name for run in bo.runs(owner="ada", search="SMA")] == ["small"]
    assert list(bo.runs(owner="ad")) == []


def test_another_user_can_look_at_a_study_but_not_ask_or_tell(team):
    study = team["ada"].study(variables=8, max_evaluations=1, name="plates")
    trial, theirs = study.ask(), team["bo"].study(study.id)
    for change in theirs.ask, lambda: theirs.tell(trial.id, 9), lambda: theirs.add([1] * 8, 9):
        with pytest.raises(ForbiddenError):
            change()
    assert [each.id for each in theirs.pending] == [trial.id]
    assert theirs.result().evaluations == 0
    study.tell(trial.id, 1)
    with pytest.raises(ForbiddenError):
        theirs.pending  # noqa: B018 (it would take the finished study up again)
    assert team["bo"].get(study.id).state is RunState.FINISHED


def test_owners_do_not_share_request_ids(team):
    first = team["ada"].submit(**SMALL, request_id="nightly")
    others = [team[name].submit(**SMALL, request_id="nightly") for name in ("bo", "bare")]
    others.append(team["bare"].submit(**SMALL, request_id="ada nightly"))
    assert len({first, *others}) == 4
    assert team["ada"].submit(**SMALL, request_id="nightly") == first
    with pytest.raises(RequestIdError):
        team["ada"].submit(**SMALL, request_id="nightly", name="another")


def test_a_users_evaluator_neither_answers_nor_blocks_the_runs_of_others(team):
    pool, seen = uuid.uuid4().hex, []
    spec = {"problem": "remote", "pool": pool, "max_evaluations": 20}
    adas = team["ada"].submit(**spec, variables=70)
    with evaluator(team["bo"], pool, lambda bits: seen.append(len(bits)) or 1000, "bo's"):
        bos = team["bo"].submit(**spec | {"max_evaluations": 10**6}, variables=80)
        wait_until(lambda: seen and "only for other owners" in notice_of(team["ada"], adas))
        with evaluator(team["farm"], pool, sum, "the farm's") as farm:
            result = team["ada"].result(adas, on_update=lambda update: farm.check())
        team["bo"].cancel(bos)
    assert result.best_fitness == sum(result.best_solution) and set(seen) == {80}
    assert {trial.fitness for trial in team["bo"].trials(bos)} == {1000}


def test_a_function_of_an_admin_is_not_called_for_another_owner(team):
    called = threading.Event()
    own = team["ops"].submit(sum, variables=70, max_evaluations=1)
    pool = team["bo"].get(own).problem.parameters["pool"]
    with team["ops"].evaluating(own, lambda bits: called.set() or 0, variables=70):
        team["ops"].result(own)
        called.clear()
        bos = team["bo"].submit("remote", pool=pool, variables=70)
        wait_until(lambda: "only for other owners" in notice_of(team["bo"], bos))
    assert team["bo"].cancel(bos).result.evaluations == 0 and not called.is_set()


@pytest.mark.parametrize(
    ("data", "holders"),
    [
        (b"a\r\n\n #b \n", {"a": Holder(), "#b": Holder()}),
        (
            f"#team\n#{TOKEN}x bo user\nold\n{TOKEN}\tZoë  User # laptop".encode(),
            {"old": Holder(), TOKEN: Holder("Zoë", Role.USER)},
        ),
        (codecs.BOM_UTF8 + f"{TOKEN} a viewer".encode(), {TOKEN: Holder("a", Role.VIEWER)}),
        (f"{TOKEN} a viewer\r\n".encode("utf-16"), {TOKEN: Holder("a", Role.VIEWER)}),
    ],
)
def test_token_files_are_read_as_people_write_them(tmp_path, data, holders):
    (tmp_path / "tokens").write_bytes(data)
    assert read_tokens(tmp_path / "tokens") == holders


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"{TOKEN} ada", "TOKEN NAME ROLE"),
        (f"{TOKEN} Ada Byron user", "no space in the name"),
        (f"ada user {TOKEN}", "must be a role"),
        (f"ada {TOKEN} user", "first word must be a token"),
        (f"{TOKEN} a\x1b user", "a name has"),
        (f"{TOKEN}0 ada admin", "another name or role"),
        (f"{TOKEN}0", "another name or role"),
    ],
)
def test_a_wrong_line_is_named_and_not_quoted(tmp_path, line, words):
    (tmp_path / "tokens").write_text(f"{TOKEN}0 ada user\n{line}\n")
    with pytest.raises(SpecError, match=f"line 2: .*{words}") as refusal:
        read_tokens(tmp_path / "tokens")
    assert TOKEN not in str(refusal.value)
