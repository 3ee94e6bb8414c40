"""A run's trials, fetched from its server."""

import json
import math
from collections.abc import Iterator
from contextlib import closing
from functools import partial

import msgspec

from ltga.client.connection import Connection
from ltga.client.endpoint import Endpoint
from ltga.core.evaluator import Answer
from ltga.core.result import Result
from ltga.core.settings import Settings
from ltga.core.trials.entry import Entry
from ltga.core.trials.sequence import Contents, Described, Trials
from ltga.core.trials.spool import Block, Spool
from ltga.core.variables import Variables
from ltga.v1 import optimizer_pb2 as api
from ltga.v1 import run_pb2

PAGE_SIZE = 10_000
ALL_KEPT = 1000  # more solutions than any run keeps


def served_trials(
    endpoint: Endpoint, run_id: str, goal: Result | Settings, variables: Variables | None
) -> Trials:
    """They are fetched on first use, which may be after the client is closed."""
    load, front = partial(_fetch, endpoint, run_id), partial(_fetch_front, endpoint, run_id)
    return Trials(load, partial(_describe, variables), bool(goal.maximize), goal.objectives, front)


def _fetch_front(endpoint: Endpoint, run_id: str) -> list[Entry]:
    with closing(Connection(endpoint, reconnect_seconds=0)) as connection:
        return [entry for page in _pages(connection, run_id, front=True) for entry in page]


def _fetch(endpoint: Endpoint, run_id: str) -> Contents:
    with closing(Connection(endpoint, reconnect_seconds=0)) as connection:
        spool = Spool(map(Block.of, _pages(connection, run_id)))
        pages = () if len(spool) else _pages(connection, run_id, top=ALL_KEPT)
        return spool, [entry for page in pages for entry in page]


def _pages(
    connection: Connection, run_id: str, top: int = 0, front: bool = False
) -> Iterator[list[Entry]]:
    request = api.ListTrialsRequest(run_id=run_id, page_size=PAGE_SIZE, top=top, front=front)
    while True:
        page = connection.call("ListTrials", request)
        if page.trials:
            yield list(map(_entry, page.trials))
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token


def _entry(trial: run_pb2.Trial) -> Entry:
    value = trial.fitness if trial.HasField("fitness") else math.nan
    answer = Answer(value, trial.violation, trial.error, trial.extras_json, trial.duration)
    answer.others = tuple(trial.fitness_values[1:])
    return Entry(
        trial.id, msgspec.msgpack.encode((bytes(trial.solution), trial.values_json)), answer
    )


def _describe(variables: Variables | None, candidate: bytes) -> Described:
    solution, text = msgspec.msgpack.decode(candidate)
    values = json.loads(text) if text else None
    return list(solution), variables.own_values(values) if variables and values else values
