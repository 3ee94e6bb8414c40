"""What a run saves, and how it takes up from there.

A compiled search resumes from its latest snapshot. Any other is searched again from the start,
with the journal's answers. Both need the very code that wrote them; other code begins a new
search from the saved solutions, and carries the counts and the history on.
"""

import time
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec

from ltga.core.errors import SpecError
from ltga.core.evaluator import Evaluator
from ltga.core.settings import Settings
from ltga.core.update import Update
from ltga.engine.accounts.individual import Individual
from ltga.engine.accounts.ledger import Tally
from ltga.engine.driver.checkpoint_file import CheckpointFile
from ltga.engine.driver.edits import confirm, edition_of
from ltga.engine.driver.identity import code_of, identity_of
from ltga.engine.driver.setup import Setup
from ltga.engine.driver.snapshot import State, decode, encode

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

    def claim(self, setup: Setup, evaluator: Evaluator | None) -> None:
        problem, settings = setup.problem, setup.settings
        identity, code = identity_of(problem, settings), code_of(settings)
        for name, stored in reversed((self._identity or {}).items()):  # the problem first
            if identity.get(name, stored) != stored:
                raise SpecError(
                    f"the checkpoint {self.file.path} is of a run with another {name}; "
                    "repeat that run's options, or name a new file"
                )
        edition, stored_edition = edition_of(problem), self.file.read("edition")
        if stored_edition not in (None, edition):
            if best := self.progress.tally.best:
                confirm(best, setup, evaluator, self.file.path)
            else:  # It ended within moments, and left nothing to check its few answers by.
                self.forget()
        if self.file.read("code") == code:
            self.origin = self._load("origin", Progress) or self.origin
            if stored_edition != edition:
                self.file.write({"edition": edition})
        else:
            self.origin = replace(self.progress, history=[])
            records = {"identity": identity, "origin": self.origin, "progress": self.progress}
            encoded = {name: encode(record) for name, record in records.items()}
            self.file.write({**encoded, "code": code, "edition": edition}, erase=True)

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
