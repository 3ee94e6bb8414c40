"""What a run notes in its checkpoint only for those who watch it. Nothing resumes from this."""

from typing import Self

import msgspec

from ltga.core.log.file import CheckpointFile
from ltga.core.result import StopReason
from ltga.core.update import Merge

MOST_VARIABLES = 1000  # A larger tree costs time to note, and is too fine to look at.
LIMITS = "target", "max_evaluations", "max_seconds", "max_generations"


class Findings(msgspec.Struct):
    limits: dict[str, int | float] = {}
    tree: list[Merge] = []
    interactions: list[list[int]] = []  # groups of variables, by place
    stop_reason: StopReason | None = None  # None while it goes on, and after a kill
    error: str = ""

    @classmethod
    def read(cls, file: CheckpointFile) -> Self:
        return file.load("findings", cls) or cls()

    def write(self, file: CheckpointFile) -> None:
        file.write({"findings": msgspec.msgpack.encode(self)})
