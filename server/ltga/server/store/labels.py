"""What runs are found by. It has its own table, so a search reads no run that it skips."""

from collections.abc import Container, Iterator
from dataclasses import dataclass
from sqlite3 import Connection

from ltga.v1 import run_pb2

LONGEST_PART = 200  # characters of an instance's name that can be searched


@dataclass(frozen=True)
class Selection:
    unfinished: bool = False
    search: str = ""
    owner: str = ""


def put(db: Connection, run: run_pb2.Run) -> None:
    parts = run.name, run.owner, run.problem.plugin, run.problem.instance_name
    words = " ".join(part[:LONGEST_PART] for part in parts).casefold()
    state = run_pb2.RunState.Name(run.state).removeprefix("RUN_STATE_").lower()
    db.execute(
        "INSERT OR REPLACE INTO labels SELECT number, id, ?, ?, ? FROM runs WHERE id = ?",
        (run.owner, state, words, run.id),
    )


def put_all(db: Connection) -> None:
    for (listed,) in db.execute("SELECT run FROM runs"):
        put(db, run_pb2.Run.FromString(listed))


def select(
    db: Connection, selection: Selection, before: int, running: Container[str]
) -> Iterator[int]:
    """The runs' numbers, the newest first. The store has a run as queued until it ends."""
    words = set(selection.search.casefold().split())
    rows = db.execute(
        "SELECT number, id, state, words FROM labels WHERE number < ? AND ? IN ('', owner) "
        "AND (state = 'queued' OR NOT ?) ORDER BY number DESC",
        (before, selection.owner, selection.unfinished),
    )
    try:
        for number, run_id, state, text in rows:
            text = f"{text} {'running' if run_id in running else state}"
            if all(word in text or run_id.startswith(word) for word in words):
                yield number
    finally:
        rows.close()
