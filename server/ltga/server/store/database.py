"""The store's SQLite file: its format, its lock, and the threads that keep it off the loop."""

import asyncio
import sqlite3
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

import filelock

from ltga.core.errors import LimitError, LtgaError
from ltga.server.store import labels

T = TypeVar("T")

APPLICATION_ID = int.from_bytes(b"ltga")
CHECKPOINTS = "checkpoints"  # the folder beside the database

# A BLOB is a serialized message of ltga.v1. Those that may be large have a table each, because
# SQLite rewrites a whole row to change any of it.
_FORMAT_1 = f"""
CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    request_id TEXT UNIQUE,            -- as `request_key` gives it
    digest TEXT NOT NULL,              -- of the spec as it was sent
    unfinished INTEGER NOT NULL,
    run BLOB NOT NULL,                 -- a Run as it is listed, without its progress
    progress BLOB NOT NULL DEFAULT x'',
    filler INTEGER NOT NULL DEFAULT 0  -- the weight of its updates that improve nothing
);
CREATE INDEX unfinished_runs ON runs (number) WHERE unfinished;
CREATE TABLE problems (
    id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    problem BLOB NOT NULL
);
CREATE TABLE plans (
    id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    threads INTEGER NOT NULL,
    memory INTEGER NOT NULL,
    remote INTEGER NOT NULL,
    settings BLOB NOT NULL
);
CREATE TABLE results (
    id TEXT PRIMARY KEY REFERENCES runs (id) ON DELETE CASCADE,
    result BLOB NOT NULL
);
CREATE TABLE updates (
    id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    sequence INTEGER NOT NULL,
    improves INTEGER NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (id, sequence)
);
PRAGMA application_id = {APPLICATION_ID};
"""
_FORMAT_2 = """
CREATE TABLE leases (
    id TEXT NOT NULL REFERENCES runs (id) ON DELETE CASCADE,
    trial INTEGER NOT NULL,
    expires REAL NOT NULL,  -- in seconds since 1970; infinity for never, and 0 once it is told
    request_id TEXT,
    PRIMARY KEY (id, trial)
);
CREATE INDEX leases_by_expiry ON leases (id, expires);
CREATE INDEX leases_by_request ON leases (id, request_id);
CREATE TABLE labels (
    number INTEGER PRIMARY KEY REFERENCES runs (number) ON DELETE CASCADE,
    id TEXT NOT NULL UNIQUE,
    owner TEXT NOT NULL,
    state TEXT NOT NULL,
    words TEXT NOT NULL
);
"""
_STEPS = (_FORMAT_1, _FORMAT_2)  # each from the format before it
FORMAT_VERSION = len(_STEPS)


class StoreError(LimitError):
    """The store cannot be used just now: most likely, its disk is full."""


class Database:
    """Each read and each write is one transaction. Reads never wait for writes."""

    def __init__(self, folder: Path) -> None:
        self._lock = filelock.FileLock(folder / "lock", mode=0o600, blocking=False)
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock.acquire()
            _keep_private(folder)
            self._writer = _Session(folder / "runs.sqlite")
            self._writer.prepare()
            self._reader = _Session(folder / "runs.sqlite")
        except filelock.Timeout:
            raise LtgaError(f"another server is using {str(folder)!r}") from None
        except (OSError, sqlite3.Error) as error:
            raise LtgaError(f"cannot open the store in {str(folder)!r}: {error}") from None

    def close(self) -> None:
        self._reader.close()
        self._writer.close()
        self._lock.release()

    async def read(self, work: Callable[[sqlite3.Connection], T]) -> T:
        return await self._reader.transact("read", work)

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """What `work` wrote is on disk when this returns."""
        return await self._writer.transact("write to", work)


def _keep_private(folder: Path) -> None:
    """The folder itself may be the user's, with other things in it, so it is left as it is."""
    # SQLite gives the files that it makes beside a database the database's own permissions.
    (folder / "runs.sqlite").touch(0o600)
    (folder / CHECKPOINTS).mkdir(0o700, exist_ok=True)
    for path in (folder / CHECKPOINTS, folder / "lock", *folder.glob("runs.sqlite*")):
        if (mode := path.stat().st_mode) & 0o077:
            path.chmod(mode & 0o700)


class _Session:
    def __init__(self, path: Path) -> None:
        self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        self._thread = ThreadPoolExecutor(1, "store")

    def prepare(self) -> None:
        connection = self._connection
        application, version, tables = connection.execute(
            "SELECT *, (SELECT count(*) FROM sqlite_master) "
            "FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application != APPLICATION_ID:
            raise sqlite3.DatabaseError("runs.sqlite belongs to another program")
        if version > FORMAT_VERSION:
            raise sqlite3.DatabaseError(
                f"it has format {version}, and this version of ltga reads up to {FORMAT_VERSION}"
            )
        if not tables:
            connection.execute("PRAGMA auto_vacuum = FULL")  # a deleted run gives its space back
        connection.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA journal_size_limit = 16777216;"
            "PRAGMA synchronous = FULL; PRAGMA foreign_keys = ON;"
        )
        if steps := "".join(_STEPS[version if tables else 0 :]):
            with connection:
                connection.executescript(f"BEGIN; {steps} PRAGMA user_version = {FORMAT_VERSION};")
                labels.put_all(connection)

    def close(self) -> None:
        self._thread.shutdown()
        self._connection.close()

    async def transact(self, verb: str, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return await asyncio.wrap_future(self._thread.submit(self._transact, work))
        except (sqlite3.Error, OSError) as error:
            raise StoreError(f"the server cannot {verb} its store: {error}") from None

    def _transact(self, work: Callable[[sqlite3.Connection], T]) -> T:
        with self._connection:
            self._connection.execute("BEGIN")
            return work(self._connection)
