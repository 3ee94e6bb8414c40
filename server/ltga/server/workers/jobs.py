"""Inside a worker: the server's requests, done one at a time."""

import contextlib
import select
import socket
import traceback
from dataclasses import replace

import msgspec
from google.protobuf.unknown_fields import UnknownFieldSet

from ltga import engine
from ltga.client.messages import from_message, to_message
from ltga.core.errors import LimitError, LtgaError, SpecError
from ltga.core.polling import ready
from ltga.core.problem import Problem
from ltga.core.result import RunError, StopReason
from ltga.core.settings import Settings
from ltga.core.spec import STUDY, ProblemSpec
from ltga.core.text import describe, one_line
from ltga.core.update import Update
from ltga.server.frames import HEADER, frame
from ltga.server.pools import PoolEvaluator
from ltga.server.pools.directory import check_pool_name
from ltga.server.workers import protocol
from ltga.server.workers.held_study import HeldStudy, study_settings
from ltga.server.workers.remote_constraints import checked_by, constraints_pool
from ltga.server.workers.sender import UpdateSender
from ltga.v1 import optimizer_pb2, run_pb2, spec_pb2

# Few runs on evaluators get this far, so memory is set aside for no more evaluations at first.
REMOTE_HORIZON = 20_000


class Jobs:
    def __init__(self, control: socket.socket, handover: socket.socket) -> None:
        self._control = control
        self._handover = handover
        self._loaded: tuple[Problem, Settings] | None = None
        self._study: HeldStudy | None = None

    def serve(self) -> None:
        """Returns when the server is gone."""
        with contextlib.suppress(EOFError, ConnectionError):
            while True:
                if reply := self._answer(self._receive()):
                    self._send(reply)

    def _answer(self, request: protocol.Request) -> protocol.Reply | None:
        try:
            match request:
                case protocol.WarmUp():
                    engine.warm_up()
                    return protocol.Done()
                case protocol.ListPlugins():
                    plugins = {"plugins": engine.list_plugins()}
                    listed = to_message(plugins, optimizer_pb2.ListPluginsResponse)
                    return protocol.Done(listed.SerializeToString())
                case protocol.Load():
                    return self._load(request)
                case protocol.Start():
                    return self._search(request)
                case protocol.OpenStudy():
                    assert self._loaded is not None
                    self._study = HeldStudy(*self._loaded, request)
                    return protocol.Done()
                case protocol.Ask() | protocol.Recall() | protocol.Tell():
                    assert self._study is not None
                    return self._study.answer(request)
                case protocol.Unload():
                    if self._study:
                        self._study.close()
                    self._loaded = self._study = None
        except BaseException as error:
            return _refusal(error)
        return None

    def _load(self, request: protocol.Load) -> protocol.Plan:
        given = spec_pb2.Settings.FromString(request.settings)
        if unknown := UnknownFieldSet(given):
            raise SpecError(f"this server has no setting numbered {unknown[0].field_number}")
        asked = from_message(given, Settings)
        spec = from_message(spec_pb2.ProblemSpec.FromString(request.problem), ProblemSpec)
        is_study = spec.plugin == STUDY
        problem = engine.build_problem(replace(spec, plugin="remote") if is_study else spec)
        if is_study:
            asked = study_settings(problem, asked)
        for pool in problem.pool, constraints_pool(problem):
            if pool is not None:
                check_pool_name(pool)
        setup = engine.resolve(problem, asked)
        settings = setup.settings
        self._loaded = problem, settings
        remote, variables = problem.pool is not None, problem.variables
        if remote:
            horizon = min(settings.max_evaluations or REMOTE_HORIZON, REMOTE_HORIZON)
            setup = replace(setup, settings=replace(settings, max_evaluations=horizon))
        return protocol.Plan(
            to_message(settings, spec_pb2.Settings).SerializeToString(),
            protocol.Needs(settings.threads, int(engine.estimate_memory(setup)), remote),
            problem.pool,
            msgspec.json.encode(variables.plain()) if remote else None,
            constraints_pool(problem),
        )

    def _search(self, request: protocol.Start) -> protocol.Finished:
        assert self._loaded is not None
        (problem, settings), self._loaded = self._loaded, None
        with contextlib.ExitStack() as stack:
            evaluator = None
            if problem.pool is not None:
                evaluator = self._next_pool(stack)
            if constraints_pool(problem):
                problem = checked_by(problem, self._next_pool(stack), self._is_told_to_stop)
            sender = stack.enter_context(UpdateSender(self._send))
            reported = from_message(run_pb2.Update.FromString(request.reported), Update)
            try:
                result = engine.run(
                    problem,
                    settings,
                    evaluator=evaluator,
                    on_update=sender.add,
                    cancelled=self._is_told_to_stop,
                    checkpoint=request.checkpoint,
                    reported=reported,
                )
            except BaseException as error:
                if not isinstance(error, RunError) or error.result is None:
                    stack.close()
                    self._send(sender.take())
                    raise
                result = error.result
        body = to_message(result, run_pb2.Result).SerializeToString()
        return protocol.Finished(sender.take(), body, result.stop_reason is StopReason.FAILED)

    def _next_pool(self, stack: contextlib.ExitStack) -> PoolEvaluator:
        descriptor = socket.recv_fds(self._handover, 1, 1)[1][0]
        return PoolEvaluator(stack.enter_context(socket.socket(fileno=descriptor)))

    def _is_told_to_stop(self) -> bool:
        """All that can arrive during a search is Stop, or the end of the server."""
        return ready(self._control.fileno(), select.POLLIN, 0)

    def _send(self, reply: protocol.Reply) -> None:
        self._control.sendall(frame(reply))

    def _receive(self) -> protocol.Request:
        (size,) = HEADER.unpack(self._read(HEADER.size))
        request: protocol.Request = protocol.decode_request(self._read(size))
        return request

    def _read(self, size: int) -> bytearray:
        buffer = bytearray(size)
        rest = memoryview(buffer)
        while rest:
            if not (count := self._control.recv_into(rest)):
                raise EOFError
            rest = rest[count:]
        return buffer


def _refusal(error: BaseException) -> protocol.Refusal:
    if isinstance(error, MemoryError):
        error = LimitError("the run needs more memory than the server has")
    if isinstance(error, LtgaError):
        kind = next(k for k in (LimitError, SpecError, LtgaError) if isinstance(error, k))
        return protocol.Refusal(kind.__name__, str(error).encode(errors="replace").decode())
    trace = "".join(traceback.format_exception(error)).encode(errors="backslashreplace").decode()
    return protocol.Refusal(RunError.__name__, one_line(describe(error)), trace)
