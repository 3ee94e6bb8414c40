from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunSpec(_message.Message):
    __slots__ = ("problem", "settings")
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    problem: ProblemSpec
    settings: Settings
    def __init__(self, problem: _Optional[_Union[ProblemSpec, _Mapping]] = ..., settings: _Optional[_Union[Settings, _Mapping]] = ...) -> None: ...

class ProblemSpec(_message.Message):
    __slots__ = ("plugin", "parameters", "instance", "instance_name")
    class ParametersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    PLUGIN_FIELD_NUMBER: _ClassVar[int]
    PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_FIELD_NUMBER: _ClassVar[int]
    INSTANCE_NAME_FIELD_NUMBER: _ClassVar[int]
    plugin: str
    parameters: _containers.ScalarMap[str, str]
    instance: bytes
    instance_name: str
    def __init__(self, plugin: _Optional[str] = ..., parameters: _Optional[_Mapping[str, str]] = ..., instance: _Optional[bytes] = ..., instance_name: _Optional[str] = ...) -> None: ...

class Settings(_message.Message):
    __slots__ = ("algorithm", "metric", "population", "local_search", "perturbation", "mixing_only", "seed", "target", "max_evaluations", "max_seconds", "max_generations", "maximize", "black_box", "noisy", "parallelism", "threads", "evaluation_timeout", "objective_version", "report_tree", "report_model", "metric_parameters", "warm_start", "interactions", "objectives", "reference")
    class MetricParametersEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: str
        def __init__(self, key: _Optional[str] = ..., value: _Optional[str] = ...) -> None: ...
    class ReferenceEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    ALGORITHM_FIELD_NUMBER: _ClassVar[int]
    METRIC_FIELD_NUMBER: _ClassVar[int]
    POPULATION_FIELD_NUMBER: _ClassVar[int]
    LOCAL_SEARCH_FIELD_NUMBER: _ClassVar[int]
    PERTURBATION_FIELD_NUMBER: _ClassVar[int]
    MIXING_ONLY_FIELD_NUMBER: _ClassVar[int]
    SEED_FIELD_NUMBER: _ClassVar[int]
    TARGET_FIELD_NUMBER: _ClassVar[int]
    MAX_EVALUATIONS_FIELD_NUMBER: _ClassVar[int]
    MAX_SECONDS_FIELD_NUMBER: _ClassVar[int]
    MAX_GENERATIONS_FIELD_NUMBER: _ClassVar[int]
    MAXIMIZE_FIELD_NUMBER: _ClassVar[int]
    BLACK_BOX_FIELD_NUMBER: _ClassVar[int]
    NOISY_FIELD_NUMBER: _ClassVar[int]
    PARALLELISM_FIELD_NUMBER: _ClassVar[int]
    THREADS_FIELD_NUMBER: _ClassVar[int]
    EVALUATION_TIMEOUT_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVE_VERSION_FIELD_NUMBER: _ClassVar[int]
    REPORT_TREE_FIELD_NUMBER: _ClassVar[int]
    REPORT_MODEL_FIELD_NUMBER: _ClassVar[int]
    METRIC_PARAMETERS_FIELD_NUMBER: _ClassVar[int]
    WARM_START_FIELD_NUMBER: _ClassVar[int]
    INTERACTIONS_FIELD_NUMBER: _ClassVar[int]
    OBJECTIVES_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    algorithm: str
    metric: str
    population: int
    local_search: bool
    perturbation: int
    mixing_only: bool
    seed: int
    target: float
    max_evaluations: int
    max_seconds: float
    max_generations: int
    maximize: bool
    black_box: bool
    noisy: bool
    parallelism: int
    threads: int
    evaluation_timeout: float
    objective_version: str
    report_tree: bool
    report_model: bool
    metric_parameters: _containers.ScalarMap[str, str]
    warm_start: _containers.RepeatedCompositeFieldContainer[Start]
    interactions: _containers.RepeatedCompositeFieldContainer[Interaction]
    objectives: _containers.RepeatedCompositeFieldContainer[Objective]
    reference: _containers.ScalarMap[str, float]
    def __init__(self, algorithm: _Optional[str] = ..., metric: _Optional[str] = ..., population: _Optional[int] = ..., local_search: bool = ..., perturbation: _Optional[int] = ..., mixing_only: bool = ..., seed: _Optional[int] = ..., target: _Optional[float] = ..., max_evaluations: _Optional[int] = ..., max_seconds: _Optional[float] = ..., max_generations: _Optional[int] = ..., maximize: bool = ..., black_box: bool = ..., noisy: bool = ..., parallelism: _Optional[int] = ..., threads: _Optional[int] = ..., evaluation_timeout: _Optional[float] = ..., objective_version: _Optional[str] = ..., report_tree: bool = ..., report_model: bool = ..., metric_parameters: _Optional[_Mapping[str, str]] = ..., warm_start: _Optional[_Iterable[_Union[Start, _Mapping]]] = ..., interactions: _Optional[_Iterable[_Union[Interaction, _Mapping]]] = ..., objectives: _Optional[_Iterable[_Union[Objective, _Mapping]]] = ..., reference: _Optional[_Mapping[str, float]] = ...) -> None: ...

class Objective(_message.Message):
    __slots__ = ("name", "maximize")
    NAME_FIELD_NUMBER: _ClassVar[int]
    MAXIMIZE_FIELD_NUMBER: _ClassVar[int]
    name: str
    maximize: bool
    def __init__(self, name: _Optional[str] = ..., maximize: bool = ...) -> None: ...

class Start(_message.Message):
    __slots__ = ("solution", "values", "fitness", "violation", "fitness_values")
    class ValuesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Scalar
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Scalar, _Mapping]] = ...) -> None: ...
    SOLUTION_FIELD_NUMBER: _ClassVar[int]
    VALUES_FIELD_NUMBER: _ClassVar[int]
    FITNESS_FIELD_NUMBER: _ClassVar[int]
    VIOLATION_FIELD_NUMBER: _ClassVar[int]
    FITNESS_VALUES_FIELD_NUMBER: _ClassVar[int]
    solution: _containers.RepeatedScalarFieldContainer[int]
    values: _containers.MessageMap[str, Scalar]
    fitness: float
    violation: float
    fitness_values: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, solution: _Optional[_Iterable[int]] = ..., values: _Optional[_Mapping[str, Scalar]] = ..., fitness: _Optional[float] = ..., violation: _Optional[float] = ..., fitness_values: _Optional[_Iterable[float]] = ...) -> None: ...

class Interaction(_message.Message):
    __slots__ = ("positions", "names")
    POSITIONS_FIELD_NUMBER: _ClassVar[int]
    NAMES_FIELD_NUMBER: _ClassVar[int]
    positions: _containers.RepeatedScalarFieldContainer[int]
    names: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, positions: _Optional[_Iterable[int]] = ..., names: _Optional[_Iterable[str]] = ...) -> None: ...

class Scalar(_message.Message):
    __slots__ = ("boolean", "integer", "real", "text", "json")
    BOOLEAN_FIELD_NUMBER: _ClassVar[int]
    INTEGER_FIELD_NUMBER: _ClassVar[int]
    REAL_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    JSON_FIELD_NUMBER: _ClassVar[int]
    boolean: bool
    integer: int
    real: float
    text: str
    json: str
    def __init__(self, boolean: bool = ..., integer: _Optional[int] = ..., real: _Optional[float] = ..., text: _Optional[str] = ..., json: _Optional[str] = ...) -> None: ...
