from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class JoinRequest(_message.Message):
    __slots__ = ("hello", "answer", "goodbye")
    HELLO_FIELD_NUMBER: _ClassVar[int]
    ANSWER_FIELD_NUMBER: _ClassVar[int]
    GOODBYE_FIELD_NUMBER: _ClassVar[int]
    hello: Hello
    answer: EvaluateResponse
    goodbye: Goodbye
    def __init__(self, hello: _Optional[_Union[Hello, _Mapping]] = ..., answer: _Optional[_Union[EvaluateResponse, _Mapping]] = ..., goodbye: _Optional[_Union[Goodbye, _Mapping]] = ...) -> None: ...

class JoinResponse(_message.Message):
    __slots__ = ("batch",)
    BATCH_FIELD_NUMBER: _ClassVar[int]
    batch: EvaluateRequest
    def __init__(self, batch: _Optional[_Union[EvaluateRequest, _Mapping]] = ...) -> None: ...

class Hello(_message.Message):
    __slots__ = ("pool", "keeps_deadline", "program", "own_runs_only")
    POOL_FIELD_NUMBER: _ClassVar[int]
    KEEPS_DEADLINE_FIELD_NUMBER: _ClassVar[int]
    PROGRAM_FIELD_NUMBER: _ClassVar[int]
    OWN_RUNS_ONLY_FIELD_NUMBER: _ClassVar[int]
    pool: str
    keeps_deadline: bool
    program: str
    own_runs_only: bool
    def __init__(self, pool: _Optional[str] = ..., keeps_deadline: bool = ..., program: _Optional[str] = ..., own_runs_only: bool = ...) -> None: ...

class Goodbye(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class EvaluateRequest(_message.Message):
    __slots__ = ("batch_id", "ids", "variable_count", "candidates", "variables", "timeout_seconds", "candidates_json", "objectives")
    BATCH_ID_FIELD_NUMBER: _ClassVar[int]
    IDS_FIELD_NUMBER: _ClassVar[int]
    VARIABLE_COUNT_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    VARIABLES_FIELD_NUMBER: _ClassVar[int]
    TIMEOUT_SECONDS_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_JSON_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVES_FIELD_NUMBER: _ClassVar[int]
    batch_id: int
    ids: _containers.RepeatedScalarFieldContainer[int]
    variable_count: int
    candidates: bytes
    variables: _containers.RepeatedCompositeFieldContainer[NamedVariable]
    timeout_seconds: float
    candidates_json: _containers.RepeatedScalarFieldContainer[str]
    objectives: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, batch_id: _Optional[int] = ..., ids: _Optional[_Iterable[int]] = ..., variable_count: _Optional[int] = ..., candidates: _Optional[bytes] = ..., variables: _Optional[_Iterable[_Union[NamedVariable, _Mapping]]] = ..., timeout_seconds: _Optional[float] = ..., candidates_json: _Optional[_Iterable[str]] = ..., objectives: _Optional[_Iterable[str]] = ...) -> None: ...

class NamedVariable(_message.Message):
    __slots__ = ("name", "values_json")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUES_JSON_FIELD_NUMBER: _ClassVar[int]
    name: str
    values_json: str
    def __init__(self, name: _Optional[str] = ..., values_json: _Optional[str] = ...) -> None: ...

class EvaluateResponse(_message.Message):
    __slots__ = ("batch_id", "fitness", "violations", "errors", "fault", "extras_json", "durations", "fitness_values")
    BATCH_ID_FIELD_NUMBER: _ClassVar[int]
    FITNESS_FIELD_NUMBER: _ClassVar[int]
    VIOLATIONS_FIELD_NUMBER: _ClassVar[int]
    ERRORS_FIELD_NUMBER: _ClassVar[int]
    FAULT_FIELD_NUMBER: _ClassVar[int]
    EXTRAS_JSON_FIELD_NUMBER: _ClassVar[int]
    DURATIONS_FIELD_NUMBER: _ClassVar[int]
    FITNESS_VALUES_FIELD_NUMBER: _ClassVar[int]
    batch_id: int
    fitness: _containers.RepeatedScalarFieldContainer[float]
    violations: _containers.RepeatedScalarFieldContainer[float]
    errors: _containers.RepeatedScalarFieldContainer[str]
    fault: Fault
    extras_json: _containers.RepeatedScalarFieldContainer[str]
    durations: _containers.RepeatedScalarFieldContainer[float]
    fitness_values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, batch_id: _Optional[int] = ..., fitness: _Optional[_Iterable[float]] = ..., violations: _Optional[_Iterable[float]] = ..., errors: _Optional[_Iterable[str]] = ..., fault: _Optional[_Union[Fault, _Mapping]] = ..., extras_json: _Optional[_Iterable[str]] = ..., durations: _Optional[_Iterable[float]] = ..., fitness_values: _Optional[_Iterable[float]] = ...) -> None: ...

class Fault(_message.Message):
    __slots__ = ("text", "interrupted")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    INTERRUPTED_FIELD_NUMBER: _ClassVar[int]
    text: str
    interrupted: bool
    def __init__(self, text: _Optional[str] = ..., interrupted: bool = ...) -> None: ...
