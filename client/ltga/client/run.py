"""A run, as a server describes it."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from ltga.core.result import Result
from ltga.core.settings import Settings
from ltga.core.spec import ProblemSpec
from ltga.core.update import Update


class RunState(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    FINISHED = "finished"
    CANCELLED = "cancelled"
    FAILED = "failed"


@dataclass(frozen=True)
class Run:
    id: str
    state: RunState
    problem: ProblemSpec  # without its instance
    settings: Settings  # with the server's choices, without warm_start and interactions
    create_time: datetime
    progress: Update | None = None  # the latest update, without its solution and tree
    result: Result | None = None  # in a list of runs, without its solution, tree and history
    name: str = ""
    owner: str = ""  # the name of the token that created it
