"""A run's stored updates: all that improve, and a bounded selection of the rest.

Changes of a front are kept until room runs short and the whole front has been sent since.
"""

from collections.abc import Iterator
from itertools import repeat
from sqlite3 import Connection

from ltga.core.update import thinned
from ltga.server.workers.protocol import NEW_BEST, NEW_FRONT, Entry, Progress
from ltga.v1 import run_pb2

# An update weighs its bytes, or the least weight. So up to 4,096 are kept, or fewer large ones.
LEAST_WEIGHT = 2**11
MAX_FILLER = 2**23
PAGE_BYTES = 2**16


def append(db: Connection, run_id: str, progress: Progress) -> None:
    entries = progress.entries
    if not entries:
        return
    db.executemany(
        "INSERT INTO updates VALUES (?, ?, ?, ?)",
        [(run_id, entry.sequence, entry.improves, entry.update) for entry in entries],
    )
    added = sum(max(len(one.update), LEAST_WEIGHT) for one in entries if one.improves != NEW_BEST)
    db.execute(
        "UPDATE runs SET progress = ?, filler = filler + ? WHERE id = ?",
        (progress.latest, added, run_id),
    )
    [(filler,)] = db.execute("SELECT filler FROM runs WHERE id = ?", (run_id,))
    if filler > MAX_FILLER:
        _drop_old_front_changes(db, run_id)
        _thin(db, run_id)


def page(db: Connection, run_id: str, after: int) -> list[Entry]:
    rows = db.execute(
        "SELECT sequence, improves, body FROM updates WHERE id = ? AND sequence > ? "
        "ORDER BY sequence",
        (run_id, after),
    )
    entries, size = [], 0
    while size < PAGE_BYTES and (row := rows.fetchone()):
        entries.append(Entry(*row))
        size += len(entries[-1].update)
    rows.close()
    return entries


def every(db: Connection, run_id: str) -> Iterator[run_pb2.Update]:
    for (body,) in db.execute("SELECT body FROM updates WHERE id = ? ORDER BY sequence", (run_id,)):
        yield run_pb2.Update.FromString(body)


def last_improvement(db: Connection, run_id: str) -> run_pb2.Update:
    query = "SELECT body FROM updates WHERE id = ? AND improves = ? ORDER BY sequence DESC"
    rows = db.execute(f"{query} LIMIT 1", (run_id, NEW_BEST))
    return run_pb2.Update.FromString(next(rows, [b""])[0])


def _drop_old_front_changes(db: Connection, run_id: str) -> None:
    """Those before the last whole front. Earlier whole ones are still true, and become filler."""
    query = "FROM updates WHERE id = ? AND improves >= ?"
    if not db.execute(f"SELECT 1 {query} LIMIT 1", (run_id, NEW_FRONT)).fetchall():
        return
    is_superseded = False
    newest_first = f"SELECT rowid, improves, body {query} ORDER BY sequence DESC"
    for row, improves, body in db.execute(newest_first, (run_id, NEW_BEST)).fetchall():
        update = run_pb2.Update.FromString(body)
        if is_superseded and update.HasField("front"):
            if improves == NEW_BEST or not update.front.whole:
                update.ClearField("front")
            changed = improves == NEW_BEST, update.SerializeToString(), row
            db.execute("UPDATE updates SET improves = ?, body = ? WHERE rowid = ?", changed)
        is_superseded = is_superseded or update.front.whole


def _thin(db: Connection, run_id: str) -> None:
    query = "SELECT rowid, length(body) FROM updates WHERE id = ? AND NOT improves"
    sizes = dict(db.execute(f"{query} ORDER BY sequence", (run_id,)).fetchall())
    kept = thinned(list(sizes), repeat(False))
    db.executemany("DELETE FROM updates WHERE rowid = ?", zip(sizes.keys() - kept))
    filler = sum(max(sizes[row], LEAST_WEIGHT) for row in kept)
    db.execute("UPDATE runs SET filler = ? WHERE id = ?", (filler, run_id))
