from ltga.v1 import run_pb2 as _run_pb2
from ltga.v1 import spec_pb2 as _spec_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AskRequest(_message.Message):
    __slots__ = ("run_id", "count", "lease_seconds", "request_id", "pending")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    COUNT_FIELD_NUMBER: _ClassVar[int]
    LEASE_SECONDS_FIELD_NUMBER: _ClassVar[int]
    REQUEST_ID_FIELD_NUMBER: _ClassVar[int]
    PENDING_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    count: int
    lease_seconds: float
    request_id: str
    pending: bool
    def __init__(self, run_id: _Optional[str] = ..., count: _Optional[int] = ..., lease_seconds: _Optional[float] = ..., request_id: _Optional[str] = ..., pending: bool = ...) -> None: ...

class AskResponse(_message.Message):
    __slots__ = ("trials", "stop_reason")
    TRIALS_FIELD_NUMBER: _ClassVar[int]
    STOP_REASON_FIELD_NUMBER: _ClassVar[int]
    trials: _containers.RepeatedCompositeFieldContainer[AskedTrial]
    stop_reason: _run_pb2.StopReason
    def __init__(self, trials: _Optional[_Iterable[_Union[AskedTrial, _Mapping]]] = ..., stop_reason: _Optional[_Union[_run_pb2.StopReason, str]] = ...) -> None: ...

class AskedTrial(_message.Message):
    __slots__ = ("id", "solution", "values")
    ID_FIELD_NUMBER: _ClassVar[int]
    SOLUTION_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    id: int
    solution: _containers.RepeatedScalarFieldContainer[int]
    values: _containers.RepeatedCompositeFieldContainer[_run_pb2.NamedValue]
    def __init__(self, id: _Optional[int] = ..., solution: _Optional[_Iterable[int]] = ..., values: _Optional[_Iterable[_Union[_run_pb2.NamedValue, _Mapping]]] = ...) -> None: ...

class TellRequest(_message.Message):
    __slots__ = ("run_id", "outcomes", "report_result")
    RUN_ID_FIELD_NUMBER: _ClassVar[int]
    OUTCOMES_FIELD_NUMBER: _ClassVar[int]
    REPORT_RESULT_FIELD_NUMBER: _ClassVar[int]
    run_id: str
    outcomes: _containers.RepeatedCompositeFieldContainer[Outcome]
    report_result: bool
    def __init__(self, run_id: _Optional[str] = ..., outcomes: _Optional[_Iterable[_Union[Outcome, _Mapping]]] = ..., report_result: bool = ...) -> None: ...

class Outcome(_message.Message):
    __slots__ = ("trial_id", "values", "solution", "fitness", "violation", "error", "extras_json", "duration", "fitness_values")
    class ValuesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _spec_pb2.Scalar
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_spec_pb2.Scalar, _Mapping]] = ...) -> None: ...
    TRIAL_ID_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    SOLUTION_FIELD_NUMBER: _ClassVar[int]
    FITNESS_FIELD_NUMBER: _ClassVar[int]
    VIOLATION_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    EXTRAS_JSON_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    FITNESS_VALUES_FIELD_NUMBER: _ClassVar[int]
    trial_id: int
    values: _containers.MessageMap[str, _spec_pb2.Scalar]
    solution: _containers.RepeatedScalarFieldContainer[int]
    fitness: float
    violation: float
    error: str
    extras_json: str
    duration: float
    fitness_values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, trial_id: _Optional[int] = ..., values: _Optional[_Mapping[str, _spec_pb2.Scalar]] = ..., solution: _Optional[_Iterable[int]] = ..., fitness: _Optional[float] = ..., violation: _Optional[float] = ..., error: _Optional[str] = ..., extras_json: _Optional[str] = ..., duration: _Optional[float] = ..., fitness_values: _Optional[_Iterable[float]] = ...) -> None: ...

class TellResponse(_message.Message):
    __slots__ = ("progress", "stop_reason", "result", "added")
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    STOP_REASON_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    ADDED_FIELD_NUMBER: _ClassVar[int]
    progress: _run_pb2.Update
    stop_reason: _run_pb2.StopReason
    result: _run_pb2.Result
    added: _containers.RepeatedCompositeFieldContainer[AskedTrial]
    def __init__(self, progress: _Optional[_Union[_run_pb2.Update, _Mapping]] = ..., stop_reason: _Optional[_Union[_run_pb2.StopReason, str]] = ..., result: _Optional[_Union[_run_pb2.Result, _Mapping]] = ..., added: _Optional[_Iterable[_Union[AskedTrial, _Mapping]]] = ...) -> None: ...
