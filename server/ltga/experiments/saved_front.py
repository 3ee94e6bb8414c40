"""What a picture of a front is drawn from: a run's trials, its result or its updates."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from ltga.core.errors import SpecError
from ltga.core.instance_file import decode_text, read_file
from ltga.core.log.file import CheckpointFile
from ltga.core.log.reading import StoredLog
from ltga.core.objectives import Objectives
from ltga.core.pareto import Points
from ltga.core.trials.sequence import Trials
from ltga.core.update import FrontChange
from ltga.experiments.saved_run import is_checkpoint

MOST_BEHIND = 5000  # trials that are drawn behind a front


class _Trial(msgspec.Struct):
    fitness: dict[str, float]


class _Record(msgspec.Struct):
    """A result has its whole front, and an update a change of it."""

    best_fitness: float | list[float] | None
    objectives: dict[str, str] = {}
    front: list[_Trial] | FrontChange | None = None


@dataclass(frozen=True)
class SavedFront:
    """Its points are in the user's units, one in each row."""

    objectives: dict[str, str]  # Updates name none, and then each direction is empty.
    points: Points
    behind: Points  # a sample of the feasible trials, where they are at hand

    @classmethod
    def of(cls, objectives: dict[str, str], points: list[Any], behind: list[Any]) -> SavedFront:
        if not objectives:
            raise SpecError("it has only one objective, and so no front")
        if not points:
            raise SpecError("its front is empty, since no evaluation was feasible")
        sample = np.array(behind, np.float64).reshape(-1, len(objectives))
        return cls(objectives, np.array(points, np.float64), sample)

    @classmethod
    def of_trials(cls, trials: Trials, objectives: Objectives) -> SavedFront:
        sample = trials[:: len(trials) // MOST_BEHIND + 1] if objectives else []
        behind = [trial.fitness for trial in sample if trial.fitness and not trial.violation]
        return cls.of(objectives, [trial.fitness for trial in trials.front], behind)

    @classmethod
    def read(cls, path: str) -> SavedFront:
        """A checkpoint, or what --json or --jsonl wrote."""
        if is_checkpoint(Path(path)):
            with CheckpointFile(path, writes=False) as file, file.transaction():
                log = StoredLog(file)
                return cls.of_trials(log.trials(), log.objectives)
        content = read_file(path)
        try:
            records = msgspec.json.Decoder(_Record).decode_lines(decode_text(content))
            return cls._of_records(records)
        except SpecError:
            raise
        except (ValueError, KeyError, RecursionError) as error:
            raise SpecError(
                f"it is no checkpoint, and not what --json or --jsonl writes: {error}"
            ) from None

    @classmethod
    def _of_records(cls, records: list[_Record]) -> SavedFront:
        if not records:
            raise SpecError("it is empty")
        last = records[-1]
        if isinstance(last.front, list):
            points = [[trial.fitness[name] for name in last.objectives] for trial in last.front]
            return cls.of(Objectives.parse(last.objectives), points, [])
        front: dict[int, tuple[float, ...]] = {}
        for record in records:
            if isinstance(record.front, FrontChange):
                record.front.apply(front)
        count = len(last.best_fitness) if isinstance(last.best_fitness, list) else 0
        if any(len(point) != count for point in front.values()) or count == 1:
            raise ValueError("its points have other objectives than its best fitness")
        names = [f"objective {number + 1}" for number in range(count)]
        return cls.of(dict.fromkeys(names, ""), list(front.values()), [])
