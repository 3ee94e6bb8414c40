import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from ltga.v1 import spec_pb2 as _spec_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    RUN_STATE_UNSPECIFIED: _ClassVar[RunState]
    RUN_STATE_QUEUED: _ClassVar[RunState]
    RUN_STATE_RUNNING: _ClassVar[RunState]
    RUN_STATE_FINISHED: _ClassVar[RunState]
    RUN_STATE_CANCELLED: _ClassVar[RunState]
    RUN_STATE_FAILED: _ClassVar[RunState]

class StopReason(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    STOP_REASON_UNSPECIFIED: _ClassVar[StopReason]
    STOP_REASON_TARGET: _ClassVar[StopReason]
    STOP_REASON_MAX_EVALUATIONS: _ClassVar[StopReason]
    STOP_REASON_MAX_SECONDS: _ClassVar[StopReason]
    STOP_REASON_MAX_GENERATIONS: _ClassVar[StopReason]
    STOP_REASON_CONVERGED: _ClassVar[StopReason]
    STOP_REASON_STALLED: _ClassVar[StopReason]
    STOP_REASON_EXHAUSTED: _ClassVar[StopReason]
    STOP_REASON_CANCELLED: _ClassVar[StopReason]
    STOP_REASON_FAILED: _ClassVar[StopReason]
    STOP_REASON_OPEN: _ClassVar[StopReason]
RUN_STATE_UNSPECIFIED: RunState
RUN_STATE_QUEUED: RunState
RUN_STATE_RUNNING: RunState
RUN_STATE_FINISHED: RunState
RUN_STATE_CANCELLED: RunState
RUN_STATE_FAILED: RunState
STOP_REASON_UNSPECIFIED: StopReason
STOP_REASON_TARGET: StopReason
STOP_REASON_MAX_EVALUATIONS: StopReason
STOP_REASON_MAX_SECONDS: StopReason
STOP_REASON_MAX_GENERATIONS: StopReason
STOP_REASON_CONVERGED: StopReason
STOP_REASON_STALLED: StopReason
STOP_REASON_EXHAUSTED: StopReason
STOP_REASON_CANCELLED: StopReason
STOP_REASON_FAILED: StopReason
STOP_REASON_OPEN: StopReason

class Run(_message.Message):
    __slots__ = ("id", "state", "problem", "settings", "create_time", "progress", "result", "name", "owner")
    ID_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    CREATE_TIME_FIELD_NUMBER: _ClassVar[int]
    PROGRESS_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    OWNER_FIELD_NUMBER: _ClassVar[int]
    id: str
    state: RunState
    problem: _spec_pb2.ProblemSpec
    settings: _spec_pb2.Settings
    create_time: _timestamp_pb2.Timestamp
    progress: Update
    result: Result
    name: str
    owner: str
    def __init__(self, id: _Optional[str] = ..., state: _Optional[_Union[RunState, str]] = ..., problem: _Optional[_Union[_spec_pb2.ProblemSpec, _Mapping]] = ..., settings: _Optional[_Union[_spec_pb2.Settings, _Mapping]] = ..., create_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., progress: _Optional[_Union[Update, _Mapping]] = ..., result: _Optional[_Union[Result, _Mapping]] = ..., name: _Optional[str] = ..., owner: _Optional[str] = ...) -> None: ...

class Update(_message.Message):
    __slots__ = ("sequence", "generation", "evaluations", "partial_evaluations", "failed_evaluations", "local_search_steps", "seconds", "best_fitness", "best_violation", "mean_fitness", "diversity", "best_solution", "tree", "notice", "best_values", "inactive", "best_fitness_values", "front_size", "hypervolume", "reference", "front")
    SEQUENCE_FIELD_NUMBER: _ClassVar[int]
    GENERATION_FIELD_NUMBER: _ClassVar[int]
    EVALUATIONS_FIELD_NUMBER: _ClassVar[int]
    PARTIAL_EVALUATIONS_FIELD_NUMBER: _ClassVar[int]
    FAILED_EVALUATIONS_FIELD_NUMBER: _ClassVar[int]
    LOCAL_SEARCH_STEPS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    BEST_FITNESS_FIELD_NUMBER: _ClassVar[int]
    BEST_VIOLATION_FIELD_NUMBER: _ClassVar[int]
    MEAN_FITNESS_FIELD_NUMBER: _ClassVar[int]
    DIVERSITY_FIELD_NUMBER: _ClassVar[int]
    BEST_SOLUTION_FIELD_NUMBER: _ClassVar[int]
    TREE_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    BEST_VALUES_FIELD_NUMBER: _ClassVar[int]
    INACTIVE_FIELD_NUMBER: _ClassVar[int]
    BEST_FITNESS_VALUES_FIELD_NUMBER: _ClassVar[int]
    FRONT_SIZE_FIELD_NUMBER: _ClassVar[int]
    HYPERVOLUME_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    FRONT_FIELD_NUMBER: _ClassVar[int]
    sequence: int
    generation: int
    evaluations: int
    partial_evaluations: int
    failed_evaluations: int
    local_search_steps: int
    seconds: float
    best_fitness: float
    best_violation: float
    mean_fitness: float
    diversity: float
    best_solution: _containers.RepeatedScalarFieldContainer[int]
    tree: _containers.RepeatedCompositeFieldContainer[Merge]
    notice: str
    best_values: _containers.RepeatedCompositeFieldContainer[NamedValue]
    inactive: _containers.RepeatedScalarFieldContainer[str]
    best_fitness_values: _containers.RepeatedScalarFieldContainer[float]
    front_size: int
    hypervolume: float
    reference: _containers.RepeatedScalarFieldContainer[float]
    front: FrontChange
    def __init__(self, sequence: _Optional[int] = ..., generation: _Optional[int] = ..., evaluations: _Optional[int] = ..., partial_evaluations: _Optional[int] = ..., failed_evaluations: _Optional[int] = ..., local_search_steps: _Optional[int] = ..., seconds: _Optional[float] = ..., best_fitness: _Optional[float] = ..., best_violation: _Optional[float] = ..., mean_fitness: _Optional[float] = ..., diversity: _Optional[float] = ..., best_solution: _Optional[_Iterable[int]] = ..., tree: _Optional[_Iterable[_Union[Merge, _Mapping]]] = ..., notice: _Optional[str] = ..., best_values: _Optional[_Iterable[_Union[NamedValue, _Mapping]]] = ..., inactive: _Optional[_Iterable[str]] = ..., best_fitness_values: _Optional[_Iterable[float]] = ..., front_size: _Optional[int] = ..., hypervolume: _Optional[float] = ..., reference: _Optional[_Iterable[float]] = ..., front: _Optional[_Union[FrontChange, _Mapping]] = ...) -> None: ...

class FrontChange(_message.Message):
    __slots__ = ("added", "removed", "whole")
    ADDED_FIELD_NUMBER: _ClassVar[int]
    REMOVED_FIELD_NUMBER: _ClassVar[int]
    WHOLE_FIELD_NUMBER: _ClassVar[int]
    added: _containers.RepeatedCompositeFieldContainer[Point]
    removed: _containers.RepeatedScalarFieldContainer[int]
    whole: bool
    def __init__(self, added: _Optional[_Iterable[_Union[Point, _Mapping]]] = ..., removed: _Optional[_Iterable[int]] = ..., whole: bool = ...) -> None: ...

class Point(_message.Message):
    __slots__ = ("id", "fitness")
    ID_FIELD_NUMBER: _ClassVar[int]
    FITNESS_FIELD_NUMBER: _ClassVar[int]
    id: int
    fitness: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, id: _Optional[int] = ..., fitness: _Optional[_Iterable[float]] = ...) -> None: ...

class NamedValue(_message.Message):
    __slots__ = ("name", "value")
    NAME_FIELD_NUMBER: _ClassVar[int]
    VALUE_FIELD_NUMBER: _ClassVar[int]
    name: str
    value: _spec_pb2.Scalar
    def __init__(self, name: _Optional[str] = ..., value: _Optional[_Union[_spec_pb2.Scalar, _Mapping]] = ...) -> None: ...

class Merge(_message.Message):
    __slots__ = ("left", "right", "distance")
    LEFT_FIELD_NUMBER: _ClassVar[int]
    RIGHT_FIELD_NUMBER: _ClassVar[int]
    DISTANCE_FIELD_NUMBER: _ClassVar[int]
    left: int
    right: int
    distance: float
    def __init__(self, left: _Optional[int] = ..., right: _Optional[int] = ..., distance: _Optional[float] = ...) -> None: ...

class Result(_message.Message):
    __slots__ = ("best_fitness", "best_solution", "stop_reason", "seed", "maximize", "best_values", "feasible", "best_violation", "generations", "evaluations", "partial_evaluations", "failed_evaluations", "local_search_steps", "recombinations", "seconds", "error", "tree", "history", "interactions", "model", "importance", "notice", "objectives", "best_fitness_values", "front_size", "hypervolume", "reference")
    BEST_FITNESS_FIELD_NUMBER: _ClassVar[int]
    BEST_SOLUTION_FIELD_NUMBER: _ClassVar[int]
    STOP_REASON_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    MAXIMIZE_FIELD_NUMBER: _ClassVar[int]
    BEST_VALUES_FIELD_NUMBER: _ClassVar[int]
    FEASIBLE_FIELD_NUMBER: _ClassVar[int]
    BEST_VIOLATION_FIELD_NUMBER: _ClassVar[int]
    GENERATIONS_FIELD_NUMBER: _ClassVar[int]
    EVALUATIONS_FIELD_NUMBER: _ClassVar[int]
    PARTIAL_EVALUATIONS_FIELD_NUMBER: _ClassVar[int]
    FAILED_EVALUATIONS_FIELD_NUMBER: _ClassVar[int]
    LOCAL_SEARCH_STEPS_FIELD_NUMBER: _ClassVar[int]
    RECOMBINATIONS_FIELD_NUMBER: _ClassVar[int]
    SECONDS_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    TREE_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    INTERACTIONS_FIELD_NUMBER: _ClassVar[int]
    MODEL_FIELD_NUMBER: _ClassVar[int]
    IMPORTANCE_FIELD_NUMBER: _ClassVar[int]
    NOTICE_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVES_FIELD_NUMBER: _ClassVar[int]
    BEST_FITNESS_VALUES_FIELD_NUMBER: _ClassVar[int]
    FRONT_SIZE_FIELD_NUMBER: _ClassVar[int]
    HYPERVOLUME_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    best_fitness: float
    best_solution: _containers.RepeatedScalarFieldContainer[int]
    stop_reason: StopReason
    seed: int
    maximize: bool
    best_values: _containers.RepeatedCompositeFieldContainer[NamedValue]
    feasible: bool
    best_violation: float
    generations: int
    evaluations: int
    partial_evaluations: int
    failed_evaluations: int
    local_search_steps: int
    recombinations: int
    seconds: float
    error: str
    tree: _containers.RepeatedCompositeFieldContainer[Merge]
    history: _containers.RepeatedCompositeFieldContainer[Update]
    interactions: _containers.RepeatedCompositeFieldContainer[_spec_pb2.Interaction]
    model: str
    importance: _containers.RepeatedCompositeFieldContainer[Importance]
    notice: str
    objectives: _containers.RepeatedCompositeFieldContainer[_spec_pb2.Objective]
    best_fitness_values: _containers.RepeatedScalarFieldContainer[float]
    front_size: int
    hypervolume: float
    reference: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, best_fitness: _Optional[float] = ..., best_solution: _Optional[_Iterable[int]] = ..., stop_reason: _Optional[_Union[StopReason, str]] = ..., seed: _Optional[int] = ..., maximize: bool = ..., best_values: _Optional[_Iterable[_Union[NamedValue, _Mapping]]] = ..., feasible: bool = ..., best_violation: _Optional[float] = ..., generations: _Optional[int] = ..., evaluations: _Optional[int] = ..., partial_evaluations: _Optional[int] = ..., failed_evaluations: _Optional[int] = ..., local_search_steps: _Optional[int] = ..., recombinations: _Optional[int] = ..., seconds: _Optional[float] = ..., error: _Optional[str] = ..., tree: _Optional[_Iterable[_Union[Merge, _Mapping]]] = ..., history: _Optional[_Iterable[_Union[Update, _Mapping]]] = ..., interactions: _Optional[_Iterable[_Union[_spec_pb2.Interaction, _Mapping]]] = ..., model: _Optional[str] = ..., importance: _Optional[_Iterable[_Union[Importance, _Mapping]]] = ..., notice: _Optional[str] = ..., objectives: _Optional[_Iterable[_Union[_spec_pb2.Objective, _Mapping]]] = ..., best_fitness_values: _Optional[_Iterable[float]] = ..., front_size: _Optional[int] = ..., hypervolume: _Optional[float] = ..., reference: _Optional[_Iterable[float]] = ...) -> None: ...

class Importance(_message.Message):
    __slots__ = ("position", "name", "share")
    POSITION_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    SHARE_FIELD_NUMBER: _ClassVar[int]
    position: int
    name: str
    share: float
    def __init__(self, position: _Optional[int] = ..., name: _Optional[str] = ..., share: _Optional[float] = ...) -> None: ...

class Trial(_message.Message):
    __slots__ = ("id", "solution", "values_json", "fitness", "violation", "error", "extras_json", "duration", "fitness_values")
    ID_FIELD_NUMBER: _ClassVar[int]
    SOLUTION_FIELD_NUMBER: _ClassVar[int]
    VALUES_JSON_FIELD_NUMBER: _ClassVar[int]
    FITNESS_FIELD_NUMBER: _ClassVar[int]
    VIOLATION_FIELD_NUMBER: _ClassVar[int]
    ERROR_FIELD_NUMBER: _ClassVar[int]
    EXTRAS_JSON_FIELD_NUMBER: _ClassVar[int]
    DURATION_FIELD_NUMBER: _ClassVar[int]
    FITNESS_VALUES_FIELD_NUMBER: _ClassVar[int]
    id: int
    solution: _containers.RepeatedScalarFieldContainer[int]
    values_json: str
    fitness: float
    violation: float
    error: str
    extras_json: str
    duration: float
    fitness_values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, id: _Optional[int] = ..., solution: _Optional[_Iterable[int]] = ..., values_json: _Optional[str] = ..., fitness: _Optional[float] = ..., violation: _Optional[float] = ..., error: _Optional[str] = ..., extras_json: _Optional[str] = ..., duration: _Optional[float] = ..., fitness_values: _Optional[_Iterable[float]] = ...) -> None: ...
