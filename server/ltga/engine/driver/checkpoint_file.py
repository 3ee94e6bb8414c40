"""A checkpoint's SQLite file: a few named records, and the journal of evaluators' answers."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

import msgspec

from ltga.core.errors import LtgaError, SpecError
from ltga.core.evaluator import Answer

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"ltgc")
_SCHEMA = f"""
BEGIN;
CREATE TABLE records (name TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE journal (id INTEGER PRIMARY KEY, answers BLOB NOT NULL);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""
_Entry = tuple[int, int, Answer]  # the evaluation's number, its candidate's CRC-32, the answer


class CheckpointFile:
    """Locked against other runs while it is open."""

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path = Path(path)
        self._noted: list[_Entry] = []
        self._recalled: dict[tuple[int, int], Answer] = {}
        self._next_row = 0
        with self._explained(SpecError):
            self._db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
            try:
                self._prepare()
                self._last_row = self._one("SELECT max(id) FROM journal") or 0
            except BaseException:
                self._db.close()
                raise

    def close(self) -> None:
        self._db.close()

    def read(self, name: str) -> bytes | None:
        with self._explained(SpecError):
            data: bytes | None = self._one("SELECT data FROM records WHERE name = ?", name)
        return data

    def write(self, records: dict[str, bytes], erase: bool = False) -> None:
        """All or nothing. `erase` first removes every other record, and the journal."""
        self.flush()
        with self._explained(), self._db:
            self._db.execute("BEGIN")
            if erase:
                self._db.execute("DELETE FROM records")
                self._db.execute("DELETE FROM journal")
                self._last_row = 0
            self._db.executemany("REPLACE INTO records VALUES (?, ?)", records.items())

    def sync(self) -> None:
        """What is committed outlives the process; after this, it outlives a power cut."""
        with self._explained():
            self._db.execute("PRAGMA wal_checkpoint")

    def recall(self, number: int, checksum: int) -> Answer | None:
        """Answers were written as they came, so this reads only a window's length ahead."""
        while (number, checksum) not in self._recalled and self._next_row < self._last_row:
            self._next_row += 1
            with self._explained():
                row = self._one("SELECT answers FROM journal WHERE id = ?", self._next_row)
                for *key, answer in msgspec.msgpack.decode(row, type=list[_Entry]):
                    self._recalled[key[0], key[1]] = answer
        return self._recalled.pop((number, checksum), None)

    def note(self, number: int, checksum: int, answer: Answer) -> None:
        self._noted.append((number, checksum, answer))

    def flush(self) -> None:
        if self._noted:
            with self._explained():
                row = msgspec.msgpack.encode(self._noted)
                self._db.execute("INSERT INTO journal (answers) VALUES (?)", (row,))
            self._noted = []

    def _prepare(self) -> None:
        self._db.execute("PRAGMA locking_mode = EXCLUSIVE")
        is_new = not self._one("SELECT count(*) FROM sqlite_master")
        if not is_new and self._one("PRAGMA application_id") != _APPLICATION_ID:
            raise SpecError(f"{self.path} is not an ltga checkpoint")
        if self._one("PRAGMA user_version") > FORMAT_VERSION:
            raise SpecError(f"the checkpoint {self.path} was written by a newer ltga")
        self._db.execute("PRAGMA synchronous = NORMAL")
        self._db.execute("PRAGMA journal_mode = WAL")
        self._db.executescript(_SCHEMA if is_new else "BEGIN IMMEDIATE; COMMIT;")

    def _one(self, query: str, *values: object) -> Any:
        row = self._db.execute(query, values).fetchone()
        return row[0] if row else None

    @contextmanager
    def _explained(self, kind: type[LtgaError] = LtgaError) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError) as error:
            is_busy = getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY"
            cause = "another run is using it" if is_busy else error
            raise kind(f"the checkpoint {self.path} cannot be used: {cause}") from error


def remove_checkpoint(path: str | PathLike[str]) -> None:
    for suffix in ("", "-wal", "-shm", "-journal"):
        Path(f"{Path(path)}{suffix}").unlink(missing_ok=True)
