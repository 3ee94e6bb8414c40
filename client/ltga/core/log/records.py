"""A checkpoint's records that every later version must read. A new field needs a default."""

import json
from typing import Self

import msgspec

from ltga.core.settings import Settings
from ltga.core.trials.entry import Entry
from ltga.core.update import Update
from ltga.core.variables import Variables


class Edition(msgspec.Struct):
    """The objective that a part of the log is of. A change to it begins another edition."""

    variables: str  # as JSON; empty if format 1 did not say
    maximize: bool
    version: str | None = None  # the user's `objective_version`
    objectives: dict[str, str] = {}

    @classmethod
    def of(cls, variables: Variables, settings: Settings) -> Self:
        plain = json.dumps(variables.plain())
        return cls(plain, bool(settings.maximize), settings.objective_version, settings.objectives)

    def parsed_variables(self) -> Variables | None:
        return Variables.parse(json.loads(self.variables)) if self.variables else None


class Progress(msgspec.Struct):
    """How far a run has got."""

    latest: Update = msgspec.field(default_factory=Update)  # without its solution and tree
    recombinations: int = 0
    improved_at: int = 0  # the count of evaluations that the best took
    kept: list[Entry] = []  # the best solution, then others of the population, or of the front
    history: list[Update] = []
