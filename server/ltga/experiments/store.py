"""The answers to tasks, kept on disk: it is what lets experiments resume, and share their work."""

import hashlib
import sqlite3
from functools import cache
from importlib.metadata import entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, get_type_hints

import msgspec

from ltga.core.errors import LtgaError
from ltga.experiments.tasks import Example, Optimum, Trial

Task = Optimum | Example | Trial


class Store:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._database: sqlite3.Connection | None = None
        self._execute("CREATE TABLE IF NOT EXISTS answers (task BLOB PRIMARY KEY, answer BLOB)")

    def get(self, task: Task) -> Any:
        found = self._execute("SELECT answer FROM answers WHERE task = ?", key_of(task))
        return msgspec.json.decode(found[0][0], type=_answer_type(type(task))) if found else None

    def put(self, task: Task, answer: Any) -> None:
        self._execute("REPLACE INTO answers VALUES (?, ?)", key_of(task), _encode(answer))

    def close(self) -> None:
        if self._database:
            self._database.close()

    def _execute(self, statement: str, *values: bytes) -> list[Any]:
        try:
            self._database = self._database or sqlite3.connect(self._path, isolation_level=None)
            return self._database.execute(statement, values).fetchall()
        except sqlite3.Error as error:
            raise LtgaError(f"{self._path}: {error}") from None


def key_of(task: Task) -> bytes:
    """An answer is not reused once the code of ltga or of its plugins has changed."""
    metric = None if isinstance(task, Optimum) else task.settings.get("metric")
    packages = ["ltga", *_packages("problems", task.case.plugin), *_packages("metrics", metric)]
    return _encode([task, list(map(_digest, packages))])


def answer_under(key: bytes, task: Task) -> Any:
    """What a worker runs: its answer is stored under a key that names the caller's code."""
    if key_of(task) != key:
        raise LtgaError("a worker has another version of ltga or of a plugin; install the same")
    return task()


@cache
def _packages(kind: str, plugin: str | None) -> list[str]:
    entries = entry_points(group=f"ltga.{kind}", name=plugin or "")
    return sorted({entry.module.partition(".")[0] for entry in entries})


@cache
def _digest(package: str) -> str:
    """Of all its Python files, wherever they are installed."""
    files: list[Path] = []
    if (spec := find_spec(package)) and spec.submodule_search_locations:
        files = [f for root in spec.submodule_search_locations for f in Path(root).rglob("*.py")]
    elif spec and spec.origin:
        files = [Path(spec.origin)]
    digests = {hashlib.sha256(file.read_bytes()).digest() for file in files if file.is_file()}
    return hashlib.sha256(b"".join(sorted(digests))).hexdigest()[:16]


def _encode(value: Any) -> bytes:
    return msgspec.json.encode(value, order="sorted")


@cache
def _answer_type(kind: type[Task]) -> Any:
    return get_type_hints(kind.__call__)["return"]
