"""A checkpoint's SQLite file: named records, and the log's blocks. All have checksums."""

import sqlite3
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from os import PathLike
from pathlib import Path
from typing import Any, Self, TypeVar

import msgspec

from ltga.core.errors import LtgaError, SpecError
from ltga.core.log import format1
from ltga.core.text import one_line
from ltga.core.trials.entry import Entry, pack, unpack
from ltga.core.trials.spool import Block

Record = TypeVar("Record")

FORMAT_VERSION = 2
_APPLICATION_ID = int.from_bytes(b"ltgc")
_SCHEMA = (
    "CREATE TABLE records (name TEXT PRIMARY KEY, data BLOB NOT NULL)",
    "CREATE TABLE blocks (edition INTEGER, size INTEGER, last_id INTEGER, data BLOB NOT NULL)",
    "CREATE UNIQUE INDEX blocks_in_order ON blocks (edition, last_id)",
    # The latest edition's entries that are in no block yet, as they arrived.
    "CREATE TABLE recent (data BLOB NOT NULL)",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)


class CheckpointFile:
    """One process may write it, while any number read. A writer waits `patience` seconds."""

    def __init__(
        self, path: str | PathLike[str], *, writes: bool = True, patience: float = 5.0
    ) -> None:
        self.path = Path(path)
        self.on_damage: Callable[[LtgaError], None] = _refuse  # If it returns, the part is skipped.
        self._upgraded: dict[str, bytes] | None = None  # the records of a file in an older format
        with ExitStack() as opened, self._explained(SpecError):
            uri = f"{self.path.absolute().as_uri()}?mode={'rwc' if writes else 'rw'}"
            self._db = opened.enter_context(_connected(uri, patience))
            self._version()  # so that nothing is made beside a file that is no checkpoint
            if writes:
                # SQLite's locks end with their process, even if it has forked, and work anywhere.
                uri = Path(f"{self.path.resolve()}-lock").as_uri()
                lock = opened.enter_context(_connected(uri, patience))
                lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
                opened.callback(self._db.close)  # before the lock is given up
            self._prepare(writes)
            self.close = opened.pop_all().close

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *raised: object) -> None:
        self.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Writes are all made or none, and reads see one moment. It may be nested."""
        with self._explained(), ExitStack() as stack:
            if not self._db.in_transaction:
                stack.enter_context(self._db).execute("BEGIN")
            yield

    def sync(self) -> None:
        """What is committed outlives the process; after this, it outlives a power cut."""
        with self._explained():
            self._db.execute("PRAGMA wal_checkpoint")

    def read(self, name: str) -> bytes | None:
        if self._upgraded is not None:
            return self._upgraded.get(name)
        rows = self._select("SELECT data FROM records WHERE name = ?", name)
        return next((data for (data,) in rows), None)

    def load(self, name: str, kind: type[Record]) -> Record | None:
        """A record that is MessagePack."""
        with self._explained():
            data = self.read(name)
            return None if data is None else msgspec.msgpack.decode(data, type=kind)

    def write(self, records: Mapping[str, bytes | None]) -> None:
        """None removes a record."""
        with self.transaction():
            for name, data in records.items():
                self._db.execute("DELETE FROM records WHERE name = ?", (name,))
                if data is not None:
                    self._db.execute("INSERT INTO records VALUES (?, ?)", (name, _signed(data)))

    def blocks(self, edition: int, first_id: int = 0) -> Iterator[Block]:
        query = "SELECT size, last_id, data FROM blocks WHERE edition = ? AND last_id >= ?"
        return map(Block._make, self._select(f"{query} ORDER BY last_id", edition, first_id))

    def recent(self, edition: int) -> list[Entry]:
        """In the order of their ids. After Ctrl-C, some may have been written a second time."""
        rows = self._select("SELECT data FROM recent")
        entries = {entry.id: entry for (data,) in rows for entry in unpack(data)}
        query = "SELECT last_id, data FROM blocks WHERE edition = ? ORDER BY last_id DESC LIMIT 1"
        sealed = max((last_id for last_id, _ in self._select(query, edition)), default=-1)
        return [entries[id_] for id_ in sorted(entries) if id_ > sealed]

    def add_block(self, edition: int, block: Block) -> None:
        row = edition, block.size, block.last_id, _signed(block.data)
        with self._explained():
            self._db.execute("INSERT INTO blocks VALUES (?, ?, ?, ?)", row)

    def add_recent(self, entries: Sequence[Entry]) -> None:
        with self._explained():
            self._db.execute("INSERT INTO recent VALUES (?)", (_signed(pack(entries)),))

    def replace_recent(self, entries: Sequence[Entry]) -> None:
        with self.transaction():
            self._db.execute("DELETE FROM recent")
            if entries:
                self.add_recent(entries)

    def _version(self) -> int:
        """0 for a new file."""
        query = "SELECT *, (SELECT count(*) FROM sqlite_master) "
        [(application, version, tables)] = self._db.execute(
            f"{query} FROM pragma_application_id, pragma_user_version"
        )
        if tables and application != _APPLICATION_ID:
            raise SpecError(f"{self.path} is not an ltga checkpoint")
        if version > FORMAT_VERSION:
            raise SpecError(f"the checkpoint {self.path} was written by a newer ltga")
        return int(version) if tables else 0

    def _prepare(self, writes: bool) -> None:
        if writes:
            self._db.executescript("PRAGMA synchronous = NORMAL; PRAGMA journal_mode = WAL")
            # A checksum cannot tell of a row that can no longer be found.
            if self._db.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
                raise self._damage()
        if (version := self._version()) == FORMAT_VERSION:
            return
        stored = dict(self._db.execute("SELECT name, data FROM records")) if version else {}
        records = format1.upgraded(stored)
        if not writes:
            self._upgraded = records
            return
        with self.transaction():
            for statement in ("DROP TABLE IF EXISTS records", *_SCHEMA):
                self._db.execute(statement)
            self.write(records)

    def _select(self, query: str, *values: object) -> Iterator[tuple[Any, ...]]:
        """The last column is data, which is checked."""
        with self._explained():
            for *columns, data in self._db.execute(query, values) if self._upgraded is None else ():
                if isinstance(data, bytes) and _signed(data[4:]) == data:
                    yield *columns, data[4:]
                else:
                    self.on_damage(self._damage())

    def _damage(self) -> SpecError:
        return SpecError(f"the checkpoint {self.path} cannot be used: a part of it is damaged")

    @contextmanager
    def _explained(self, kind: type[LtgaError] = LtgaError) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError, UnicodeDecodeError) as error:
            is_busy = getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY"
            cause = "another run is using it" if is_busy else one_line(str(error))
            raise kind(f"the checkpoint {self.path} cannot be used: {cause}") from error


def is_being_written(path: Path) -> bool:
    """Whether a process holds the writer's lock. One that wants it waits out this glance."""
    try:
        with _connected(f"{Path(f'{path.resolve()}-lock').as_uri()}?mode=ro", 0) as lock:
            lock.execute("PRAGMA user_version")
    except sqlite3.Error as error:
        return error.sqlite_errorname == "SQLITE_BUSY"
    return False


def remove_checkpoint(path: str | PathLike[str]) -> None:
    for suffix in ("", "-wal", "-shm", "-journal", "-lock"):
        Path(f"{Path(path)}{suffix}").unlink(missing_ok=True)


def _connected(uri: str, patience: float) -> closing[sqlite3.Connection]:
    return closing(
        sqlite3.connect(uri, patience, isolation_level=None, check_same_thread=False, uri=True)
    )


def _refuse(error: LtgaError) -> None:
    raise error


def _signed(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(4) + data
