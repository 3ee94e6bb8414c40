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
FRONT_MEASURES = "front_size", "hypervolume"


def measures_of(update: Update) -> dict[str, float | None]:
    """With several objectives, those of the front too, and the best fitness is the first's."""
    measures = {name: getattr(update, name) for name in MEASURES}
    if isinstance(best := update.best_fitness, tuple):
        measures["best_fitness"] = best[0]
        measures |= {name: getattr(update, name) for name in FRONT_MEASURES}
    return measures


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
    """Writes to a file, or to a stream, which it leaves open.

    A file's old content goes at the first write, so a run that is refused destroys nothing.
    With `append` it stays, as it should when a run is resumed.
    """

    def __init__(self, target: str | os.PathLike[str] | TextIO, *, append: bool = False) -> None:
        self._owned = self._stale = False
        self._kept_first_line = ""
        if isinstance(target, str | os.PathLike):
            self._owned, self._stale = True, Path(target).is_file()
            if self._stale and append:
                with Path(target).open(encoding="utf-8", errors="replace") as earlier:
                    self._stale, self._kept_first_line = False, earlier.readline()
            target = Path(target).open("a", encoding="utf-8", newline="")  # noqa: SIM115
        self._stream = target

    def write(self, text: str) -> None:
        if self._stale:
            self._stream.truncate(0)
            self._stale = False
        self._stream.write(text)
        self._stream.flush()

    def close(self) -> None:
        if self._owned:
            self._stream.close()
