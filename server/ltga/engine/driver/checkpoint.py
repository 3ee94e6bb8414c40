"""What a run saves as it goes.

A search resumes from its latest snapshot, which is taken between two epochs. The way from there
is gone again, with the answers in the log or in a compiled function's memo.
"""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from ltga.core.log.file import CheckpointFile
from ltga.core.log.log import Log
from ltga.core.log.records import Edition, Progress
from ltga.core.settings import Settings
from ltga.core.trials.entry import Entry
from ltga.engine.accounts.ledger import Tally
from ltga.engine.driver.identity import identity_of
from ltga.engine.driver.setup import Setup
from ltga.engine.driver.snapshot import decode, encode
from ltga.engine.fitness.compiled import Memo
from ltga.engine.kernels.arrays import Bytes
from ltga.engine.search.search import Search

SAVE_SECONDS = 2.0
COST_FACTOR = 100  # Saving waits this many times as long as it has taken.


@dataclass
class Snapshot:
    """Only the code that wrote one reads it. Before the first epoch, it has only `starts`."""

    tally: Tally = field(default_factory=Tally)
    next_id: int = 0  # in the log
    starts: list[Bytes] = field(default_factory=list)
    epoch: int = 0
    algorithm: bytes = b""


class Pacer:
    def __init__(self, least_seconds: float) -> None:
        self._least_seconds = least_seconds
        self._due_at = time.perf_counter() + least_seconds

    @property
    def is_due(self) -> bool:
        return time.perf_counter() >= self._due_at

    @contextmanager
    def timing(self) -> Iterator[None]:
        began = time.perf_counter()
        yield
        now = time.perf_counter()
        pause = max(self._least_seconds, COST_FACTOR * (now - began))
        self._due_at = max(self._due_at, now + pause)


class Checkpoint:
    def __init__(self, file: CheckpointFile) -> None:
        self.file = file
        self.identity = file.load("identity", dict[str, Any]) or {}
        self.editions = file.load("editions", list[Edition]) or []
        self.progress = file.load("progress", Progress) or Progress()
        self.log = Log(file, max(len(self.editions) - 1, 0))
        self.memo = file.load("memo", Memo) or {}
        self._save_pacer, self._snapshot_pacer = Pacer(SAVE_SECONDS), Pacer(0.0)
        self._held: bytes | None = None  # the latest snapshot, until it is saved

    def complete(self, settings: Settings) -> Settings:
        """What the user left to the engine is as it was before."""
        seed = self.identity.get("seed") if settings.seed is None else settings.seed
        parallelism = settings.parallelism or self.identity.get("parallelism")
        return replace(settings, seed=seed, parallelism=parallelism)

    def begin_edition(self, setup: Setup, entries: Iterable[Entry]) -> None:
        """The earlier ones stay in the file. Call it in one transaction with `begin_search`."""
        self.log.seal(before=self.log.next_id)
        if not len(self.log):
            del self.editions[-1:]
        self.log = Log(self.file, len(self.editions))
        self.log.extend(entries, setup.problem.variables.width)
        self.editions.append(Edition.of(setup.problem.variables, setup.settings))
        self.file.write({"editions": encode(self.editions)})

    def begin_search(
        self, setup: Setup, fingerprint: bytes, origin: Snapshot, progress: Progress
    ) -> None:
        self.progress, identity = progress, identity_of(setup.problem, setup.settings)
        self.memo.clear()
        records = {"identity": identity, "snapshot": origin, "progress": progress}
        encoded = {name: encode(record) for name, record in records.items()}
        self.file.write({**encoded, "fingerprint": fingerprint, "memo": None})

    def name_version(self, version: str | None) -> None:
        if self.editions[-1].version != version:
            self.editions[-1].version = version
            self.file.write({"editions": encode(self.editions)})

    def forget_errors(self, first_id: int) -> None:
        """Those of an outage. They are asked for again, so they no longer count."""
        latest, before = self.progress.latest, len(self.log)
        with self.file.transaction():
            self.log.forget_errors(first_id)
            forgotten = min(before - len(self.log), latest.failed_evaluations)
            self.progress.latest = replace(
                latest,
                evaluations=latest.evaluations - forgotten,
                failed_evaluations=latest.failed_evaluations - forgotten,
            )
            self.file.write({"progress": encode(self.progress)})

    def load_snapshot(self) -> Snapshot:
        data = self.file.read("snapshot")
        return decode(data, Snapshot) if data else Snapshot()

    def offer_snapshot(self, search: Search, epoch: int, algorithm: object) -> None:
        """A stop comes in the middle of an epoch, so the snapshot for it is taken beforehand."""
        ledger, oracle = search.ledger, search.oracle
        next_id = oracle.next_id if oracle else 0
        # Near the budget's end, lanes take other turns than they would in a longer run.
        is_hemmed_in = ledger.has_run_short and len(search.lanes) > 1
        if next_id is None or is_hemmed_in or not self._snapshot_pacer.is_due:
            return
        with self._snapshot_pacer.timing():
            snapshot = Snapshot(ledger.tally, next_id, [], epoch, encode(algorithm))
            self._held = encode(snapshot)
        self.memo.clear()

    @property
    def is_due(self) -> bool:
        return self._save_pacer.is_due

    def save(self, progress: Callable[[], Progress]) -> None:
        with self._save_pacer.timing():
            self.log.flush()
            self.progress = progress()
            self.file.write({"progress": encode(self.progress), "memo": encode(self.memo)})
            self.file.sync()
        if self._held:
            with self._snapshot_pacer.timing():
                self.file.write({"snapshot": self._held})
                self.file.sync()
            self._held = None
