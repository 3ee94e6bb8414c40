"""The Run and Result messages that the server puts together itself."""

import secrets
from collections.abc import Iterable, MutableMapping
from typing import TypeVar

from google.protobuf.message import Message

from ltga.core.text import one_line
from ltga.v1 import run_pb2, spec_pb2

M = TypeVar("M", bound=Message)

MAX_LISTED_BYTES = 2**20

_STATES = {
    run_pb2.STOP_REASON_CANCELLED: run_pb2.RUN_STATE_CANCELLED,
    run_pb2.STOP_REASON_FAILED: run_pb2.RUN_STATE_FAILED,
}


def created(problem: spec_pb2.ProblemSpec, settings: bytes, name: str, owner: str) -> run_pb2.Run:
    listed = _without(problem, "instance")
    run = run_pb2.Run(id=secrets.token_hex(8), name=name, owner=owner, problem=listed)
    run.create_time.GetCurrentTime()
    return reopened(run, settings)


def reopened(run: run_pb2.Run, settings: bytes) -> run_pb2.Run:
    run.state = run_pb2.RUN_STATE_QUEUED
    run.ClearField("result")
    run.settings.CopyFrom(
        _without(spec_pb2.Settings.FromString(settings), "warm_start", "interactions")
    )
    return run


def ended(run: run_pb2.Run, result: run_pb2.Result) -> run_pb2.Run:
    run.state = _STATES.get(result.stop_reason, run_pb2.RUN_STATE_FINISHED)
    run.result.CopyFrom(result)
    return run


def abridge(run: run_pb2.Run) -> None:
    """Cuts short the texts of a run that is too large to list. Its stored spec stays whole."""
    if run.ByteSize() > MAX_LISTED_BYTES:
        _cut_texts(run)


def _cut_texts(message: Message) -> None:
    for field, value in message.ListFields():
        if isinstance(value, str):
            setattr(message, field.name, one_line(value))
        elif isinstance(value, Message):
            _cut_texts(value)
        elif isinstance(value, MutableMapping):
            value.update({key: one_line(text) for key, text in value.items()})


def brief(result: run_pb2.Result) -> run_pb2.Result:
    lists = {field.name for field in result.DESCRIPTOR.fields if field.is_repeated}
    return _without(result, "model", *lists - {"objectives", "best_fitness_values", "reference"})


def best_so_far(settings: spec_pb2.Settings, updates: Iterable[run_pb2.Update]) -> run_pb2.Result:
    """A result without a stop reason: the last improvement, with the last update's counts."""
    history, best, latest = [], run_pb2.Update(), run_pb2.Update()
    for update in updates:
        best = update if update.best_solution or not update.HasField("best_fitness") else best
        history.append(latest := _without(update, "best_solution", "best_values", "tree", "front"))
    shared = set(run_pb2.Result.DESCRIPTOR.fields_by_name) - {"notice"}
    known = {f.name: value for f, value in latest.ListFields() if f.name in shared}
    known |= {f.name: value for f, value in best.ListFields() if f.name.startswith("best_")}
    return run_pb2.Result(
        **known,
        generations=latest.generation,
        feasible=bool(best.best_solution) and best.best_violation == 0,
        seed=settings.seed,
        maximize=settings.maximize,
        objectives=settings.objectives,
        history=history,
    )


def _without(message: M, *names: str) -> M:
    """A copy that never touches the large fields it leaves out."""
    kept = (field for field in message.DESCRIPTOR.fields if field.name not in names)
    given = (field.name for field in kept if not field.has_presence or message.HasField(field.name))
    return type(message)(**{name: getattr(message, name) for name in given})
