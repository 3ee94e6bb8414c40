"""The trials that a study has given out: to which request, and until when."""

from collections.abc import Iterable
from sqlite3 import Connection


def unexpired(db: Connection, run_id: str, now: float) -> list[int]:
    rows = db.execute("SELECT trial FROM leases WHERE id = ? AND expires > ?", (run_id, now))
    return [trial for (trial,) in rows]


def of_request(db: Connection, run_id: str, request_id: str) -> list[int]:
    query = "SELECT trial FROM leases WHERE id = ? AND request_id = ?"
    return [trial for (trial,) in db.execute(query, (run_id, request_id))]


def grant(
    db: Connection, run_id: str, trials: Iterable[int], expires: float, request_id: str
) -> None:
    rows = [(run_id, trial, expires, request_id or None) for trial in trials]
    db.executemany("INSERT OR REPLACE INTO leases VALUES (?, ?, ?, ?)", rows)


def end(db: Connection, run_id: str, trials: Iterable[int]) -> None:
    """The row stays, so that a late repeat of its request is still known for one."""
    rows = [(run_id, trial) for trial in trials]
    db.executemany("UPDATE leases SET expires = 0 WHERE id = ? AND trial = ?", rows)
