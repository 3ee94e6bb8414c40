"""What a run saves, and how it takes up from there.

A compiled search resumes from its latest snapshot. Any other is searched again from the start,
with the journal's answers. Both need the very code that wrote them; other code begins a new
search from the saved solutions, and carries the counts and the history on.
"""

import hashlib
import inspect
import time
from dataclasses import dataclass, field, fields, replace
from typing import Any

import msgspec
import numpy as np

from ltga.core.errors import SpecError
from ltga.core.problem import Problem
from ltga.core.settings import CONTINUABLE_SETTINGS, Settings
from ltga.core.update import Update
from ltga.engine.driver.checkpoint_file import CheckpointFile
from ltga.engine.driver.ledger import Tally
from ltga.engine.driver.snapshot import State, decode, encode
from ltga.engine.individual import Individual
from ltga.engine.kernels.cache import ENGINE_FOLDER, source_digest
from ltga.engine.linkage.structure import positions_of
from ltga.engine.loading import load_metric

SAVE_SECONDS = 2.0
COST_FACTOR = 100  # A save waits this many times as long as the last one of its kind took.
KEPT_SOLUTIONS = 32


@dataclass
class Progress:
    """Every later version must read this, so a new field needs a default."""

    tally: Tally = field(default_factory=Tally)
    seconds: float = 0.0
    solutions: list[Individual] = field(default_factory=list)
    history: list[Update] = field(default_factory=list)


@dataclass
class Snapshot:
    epoch: int
    tally: Tally
    seconds: float
    algorithm: bytes


class _Pacer:
    def __init__(self) -> None:
        self._due_at = time.perf_counter() + SAVE_SECONDS

    @property
    def is_due(self) -> bool:
        return time.perf_counter() >= self._due_at

    def __enter__(self) -> None:
        self._began = time.perf_counter()

    def __exit__(self, *raised: object) -> None:
        now = time.perf_counter()
        self._due_at = now + max(SAVE_SECONDS, COST_FACTOR * (now - self._began))


class Checkpoint:
    def __init__(self, file: CheckpointFile) -> None:
        self.file = file
        self.progress_pacer, self.snapshot_pacer = _Pacer(), _Pacer()
        self._identity = self._load("identity", dict[str, Any])
        self.progress = self._load("progress", Progress) or Progress()
        self.origin = Progress()  # where the search that can be replayed began

    def complete(self, settings: Settings) -> Settings:
        """What the user left to the engine is as it was before."""
        stored = self._identity or {}
        seed = stored.get("seed") if settings.seed is None else settings.seed
        parallelism = settings.parallelism or stored.get("parallelism")
        return replace(settings, seed=seed, parallelism=parallelism)

    def claim(self, problem: Problem, settings: Settings) -> None:
        identity, code = _identity_of(problem, settings), _code(settings)
        for name, stored in reversed((self._identity or {}).items()):  # the problem first
            if identity.get(name, stored) != stored:
                raise SpecError(
                    f"the checkpoint {self.file.path} is of a run with another {name}; "
                    "repeat that run's options, or name a new file"
                )
        if self.file.read("code") == code:
            self.origin = self._load("origin", Progress) or self.origin
        else:
            self.origin = replace(self.progress, history=[])
            records = {"identity": identity, "origin": self.origin, "progress": self.progress}
            encoded = {name: encode(record) for name, record in records.items()}
            self.file.write({**encoded, "code": code}, erase=True)

    def load_snapshot(self) -> Snapshot | None:
        return self._load("snapshot", Snapshot)

    def save_snapshot(self, epoch: int, tally: Tally, seconds: float, algorithm: object) -> None:
        with self.snapshot_pacer:
            self.file.write(
                {"snapshot": encode(Snapshot(epoch, tally, seconds, encode(algorithm)))}
            )

    def save_progress(self, progress: Progress) -> None:
        with self.progress_pacer:
            self.file.write({"progress": encode(progress)})
            self.file.sync()

    def forget(self) -> None:
        self.file.write({}, erase=True)

    def _load(self, name: str, kind: type[State]) -> State | None:
        data = self.file.read(name)
        try:
            return None if data is None else decode(data, kind)
        except msgspec.DecodeError as error:
            raise SpecError(f"the checkpoint {self.file.path} is damaged: {error}") from error


def _code(settings: Settings) -> bytes:
    """All that steers a search."""
    metric = inspect.getmodule(load_metric(settings.metric or "").build)
    source = (
        inspect.getsource(metric)
        if getattr(metric, "__file__", "").endswith(".py") and metric
        else ""
    )
    return _digest(source_digest(ENGINE_FOLDER), np.__version__, source).encode()


def _identity_of(problem: Problem, settings: Settings) -> dict[str, Any]:
    """Of a function, only the name can be compared."""
    identity = {
        setting.name: getattr(settings, setting.name)
        for setting in fields(settings)
        if setting.name not in CONTINUABLE_SETTINGS
    }
    variables = problem.variables
    identity["metric_parameters"] = sorted(map(repr, settings.metric_parameters.items()))
    identity["interactions"] = _digest(positions_of(settings.interactions, variables))
    identity["warm_start"] = _digest(
        [
            (
                variables.solution_of(start.solution),
                start.fitness and float(start.fitness),
                float(start.violation),
            )
            for start in settings.warm_start
        ]
    )
    identity["problem"] = _digest(
        variables.plain(),
        problem.terms,
        problem.integers,
        problem.reals,
        getattr(problem.function, "__qualname__", None),
    )
    return identity


def _digest(*parts: Any) -> str:
    return hashlib.sha256(encode(parts)).hexdigest()
