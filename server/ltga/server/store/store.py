"""The runs on disk: their specs, updates, results and checkpoints."""

import asyncio
from collections.abc import Container
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from sqlite3 import Connection
from typing import Any

from ltga.client.errors import NotFoundError, RequestIdError, StateError
from ltga.server import summaries
from ltga.server.store import labels, leases, trials, updates
from ltga.server.store.database import CHECKPOINTS, Database
from ltga.server.workers.protocol import Entry, Needs, Plan, Progress
from ltga.v1 import run_pb2
from ltga.v1.optimizer_pb2 import ListTrialsResponse


@dataclass(frozen=True)
class Unfinished:
    id: str
    needs: Needs
    plugin: str
    owner: str
    latest: bytes

    @classmethod
    def of(cls, run: run_pb2.Run, needs: Needs, latest: bytes = b"") -> "Unfinished":
        return cls(run.id, needs, run.problem.plugin, run.owner, latest)


class Store:
    def __init__(self, folder: Path) -> None:
        self._database = Database(folder)
        self._checkpoints = folder / CHECKPOINTS

    def close(self) -> None:
        self._database.close()

    def checkpoint(self, run_id: str) -> Path:
        return self._checkpoints / f"{run_id}.sqlite"

    async def requested(self, owner: str, request_id: str, digest: str) -> str | None:
        """The id of the run that this request made before."""
        return await self._database.read(lambda db: _requested(db, owner, request_id, digest))

    async def add(
        self, run: run_pb2.Run, request_id: str, digest: str, problem: bytes, plan: Plan
    ) -> str:
        """Gives the run's id, or that of the run which the same request made in the meantime."""

        def add(db: Connection) -> str:
            if earlier := _requested(db, run.owner, request_id, digest):
                return earlier
            db.execute(
                "INSERT INTO runs (id, request_id, digest, unfinished, run) VALUES (?, ?, ?, 1, ?)",
                (run.id, request_key(run.owner, request_id), digest, run.SerializeToString()),
            )
            labels.put(db, run)
            db.execute("INSERT INTO problems VALUES (?, ?)", (run.id, problem))
            _put_plan(db, run.id, plan)
            return run.id

        return await self._database.write(add)

    async def reopen(self, run_id: str, plan: Plan) -> Unfinished:
        def reopen(db: Connection) -> Unfinished:
            latest = _ended(db, run_id)
            _put_run(db, run := summaries.reopened(_listed(db, run_id), plan.settings))
            _put_plan(db, run_id, plan)
            db.execute("DELETE FROM results WHERE id = ?", (run_id,))
            return Unfinished.of(run, plan.needs, latest)

        return await self._database.write(reopen)

    async def replan(self, run_id: str, plan: Plan) -> None:
        def replan(db: Connection) -> None:
            _put_run(db, summaries.reopened(_listed(db, run_id), plan.settings))
            _put_plan(db, run_id, plan)

        await self._database.write(replan)

    async def append(self, run_id: str, progress: Progress) -> None:
        await self._database.write(lambda db: updates.append(db, run_id, progress))

    async def finish(self, run_id: str, progress: Progress, result: run_pb2.Result) -> None:
        def finish(db: Connection) -> None:
            updates.append(db, run_id, progress)
            _put_run(db, summaries.ended(_listed(db, run_id), summaries.brief(result)))
            db.execute("INSERT INTO results VALUES (?, ?)", (run_id, result.SerializeToString()))

        await self._database.write(finish)

    async def delete(self, run_id: str) -> None:
        def delete(db: Connection) -> None:
            _ended(db, run_id)
            # The checkpoint goes first: on a full disk, that makes room for the transaction.
            for file in self._checkpoints.glob(f"{self.checkpoint(run_id).name}*"):
                file.unlink()
            db.execute("DELETE FROM runs WHERE id = ?", (run_id,))

        await self._database.write(delete)

    async def unfinished(self) -> list[Unfinished]:
        query = (
            "SELECT threads, memory, remote, run, progress "
            "FROM runs JOIN plans USING (id) WHERE unfinished ORDER BY number"
        )
        rows = await self._database.read(lambda db: db.execute(query).fetchall())
        return [
            Unfinished.of(_run(run), Needs(threads, memory, bool(remote)), latest)
            for threads, memory, remote, run, latest in rows
        ]

    async def spec(self, run_id: str) -> tuple[bytes, bytes]:
        """The problem and the settings."""
        query = "SELECT problem, settings FROM problems JOIN plans USING (id) WHERE id = ?"
        problem, settings = await self._database.read(lambda db: _row(db, query, run_id))
        return problem, settings

    async def get(self, run_id: str) -> run_pb2.Run:
        """The state of an unfinished run is given as queued."""
        query = "SELECT run, progress, result FROM runs LEFT JOIN results USING (id) WHERE id = ?"
        return _run(*await self._database.read(lambda db: _row(db, query, run_id)))

    async def owner(self, run_id: str) -> str:
        query = "SELECT owner FROM labels WHERE id = ?"
        return str((await self._database.read(lambda db: _row(db, query, run_id)))[0])

    async def page(
        self, before: int, size: int, selection: labels.Selection, running: Container[str]
    ) -> tuple[list[run_pb2.Run], int]:
        """Runs numbered below `before`, and what to ask for next: 0 if there are no more."""

        def page(db: Connection) -> tuple[list[run_pb2.Run], int]:
            runs: list[run_pb2.Run] = []
            taken = 0
            for number in list(islice(labels.select(db, selection, before, running), size + 1)):
                if len(runs) == size or taken > trials.PAGE_BYTES:
                    return runs, number + 1
                [row] = db.execute("SELECT run, progress FROM runs WHERE number = ?", (number,))
                runs.append(_run(*row))
                taken += runs[-1].ByteSize()
            return runs, 0

        return await self._database.read(page)

    async def count_by_state(self) -> dict[str, int]:
        query = "SELECT state, count(*) FROM labels GROUP BY state"
        return await self._database.read(lambda db: dict(db.execute(query).fetchall()))

    async def events(self, run_id: str, after: int) -> list[Entry] | run_pb2.Result:
        """The next updates or, if there are none and the run has ended, its result."""

        def events(db: Connection) -> list[Entry] | run_pb2.Result:
            if entries := updates.page(db, run_id, after):
                return entries
            query = "SELECT result FROM runs LEFT JOIN results USING (id) WHERE id = ?"
            (result,) = _row(db, query, run_id)
            return [] if result is None else run_pb2.Result.FromString(result)

        return await self._database.read(events)

    async def latest(self, run_id: str) -> tuple[run_pb2.Update, run_pb2.Update]:
        """The last update, and the one that brought the best solution so far."""
        return await self._database.read(lambda db: _latest(db, run_id))

    async def reported(self, run_id: str) -> bytes:
        """The last update, with the best solution so far."""

        def reported(db: Connection) -> bytes:
            latest, best = _latest(db, run_id)
            latest.best_solution.extend(best.best_solution)
            latest.best_values.extend(best.best_values)
            return latest.SerializeToString()

        return await self._database.read(reported)

    async def trials(
        self, run_id: str, start: int, size: int, top: int, front: bool
    ) -> ListTrialsResponse:
        await self._database.read(lambda db: _listed(db, run_id))
        return await asyncio.to_thread(
            trials.page, self.checkpoint(run_id), start, size, top, front
        )

    async def leases(self, run_id: str, request_id: str, now: float) -> tuple[list[int], list[int]]:
        """The trials that this request was given before, and those whose leases still hold."""
        return await self._database.read(
            lambda db: (
                leases.of_request(db, run_id, request_id),
                leases.unexpired(db, run_id, now),
            )
        )

    async def grant_leases(
        self, run_id: str, ids: list[int], expires: float, request_id: str
    ) -> None:
        await self._database.write(lambda db: leases.grant(db, run_id, ids, expires, request_id))

    async def end_leases(self, run_id: str, ids: list[int]) -> None:
        await self._database.write(lambda db: leases.end(db, run_id, ids))

    async def best_so_far(self, run_id: str) -> run_pb2.Result:
        """From the stored updates, for a run whose worker cannot say."""

        def best_so_far(db: Connection) -> run_pb2.Result:
            return summaries.best_so_far(_listed(db, run_id).settings, updates.every(db, run_id))

        return await self._database.read(best_so_far)


def _row(db: Connection, query: str, run_id: str) -> Any:
    rows = db.execute(query, (run_id,)).fetchall()
    if not rows:
        raise NotFoundError(f"there is no run {run_id[:80]!r}")
    return rows[0]


def _run(listed: bytes, progress: bytes = b"", result: bytes | None = None) -> run_pb2.Run:
    run = run_pb2.Run.FromString(listed)
    if progress:
        run.progress.ParseFromString(progress)
    summaries.abridge(run)
    if result is not None:
        run.result.ParseFromString(result)
    return run


def _latest(db: Connection, run_id: str) -> tuple[run_pb2.Update, run_pb2.Update]:
    (progress,) = _row(db, "SELECT progress FROM runs WHERE id = ?", run_id)
    latest = run_pb2.Update.FromString(progress)
    has_best = latest.HasField("best_fitness")
    return latest, updates.last_improvement(db, run_id) if has_best else run_pb2.Update()


def _listed(db: Connection, run_id: str) -> run_pb2.Run:
    return _run(*_row(db, "SELECT run FROM runs WHERE id = ?", run_id))


def _ended(db: Connection, run_id: str) -> bytes:
    """The last update of a run that must have ended."""
    unfinished, latest = _row(db, "SELECT unfinished, progress FROM runs WHERE id = ?", run_id)
    if unfinished:
        raise StateError(f"run {run_id} has not ended; wait for it or cancel it first")
    return bytes(latest)


def request_key(owner: str, request_id: str) -> str | bytes | None:
    """Keeps owners' ids apart: no name has a space, and to SQLite no bytes equal any text."""
    if not request_id:
        return None
    return f"{owner} {request_id}".encode() if owner else request_id


def _requested(db: Connection, owner: str, request_id: str, digest: str) -> str | None:
    query = "SELECT id, digest FROM runs WHERE request_id = ?"
    rows = db.execute(query, (request_key(owner, request_id),)).fetchall()
    if rows and rows[0][1] != digest:
        raise RequestIdError(
            f"request_id {request_id!r} made run {rows[0][0]}, of another spec or name"
        )
    return str(rows[0][0]) if rows else None


def _put_run(db: Connection, run: run_pb2.Run) -> None:
    db.execute(
        "UPDATE runs SET run = ?, unfinished = ? WHERE id = ?",
        (run.SerializeToString(), not run.HasField("result"), run.id),
    )
    labels.put(db, run)


def _put_plan(db: Connection, run_id: str, plan: Plan) -> None:
    db.execute(
        "INSERT OR REPLACE INTO plans VALUES (?, ?, ?, ?, ?)",
        (run_id, plan.needs.threads, plan.needs.memory, plan.needs.remote, plan.settings),
    )
