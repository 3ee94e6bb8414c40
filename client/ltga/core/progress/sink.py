"""The interface of everything that takes a run's updates."""

import os
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Self, TextIO

from ltga.core.update import Update

# The fields of an update that are numbers.
MEASURES = (
    "sequence",
    "generation",
    "evaluations",
    "partial_evaluations",
    "failed_evaluations",
    "local_search_steps",
    "seconds",
    "best_fitness",
    "best_violation",
    "mean_fitness",
    "diversity",
)


class Sink(ABC):
    @abstractmethod
    def __call__(self, update: Update) -> None:
        """Takes one update, and holds nothing back from readers."""

    def close(self) -> None:  # noqa: B027 - not every sink has something to release
        pass

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class TextSink(Sink):
    """Writes to a file, which it replaces, or to a stream, which it leaves open."""

    def __init__(self, target: str | os.PathLike[str] | TextIO) -> None:
        self._owned = isinstance(target, str | os.PathLike)
        if isinstance(target, str | os.PathLike):
            target = Path(target).open("w", encoding="utf-8", newline="")  # noqa: SIM115
        self.stream: TextIO = target

    def close(self) -> None:
        if self._owned:
            self.stream.close()
