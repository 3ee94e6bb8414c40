"""Where the run in a checkpoint stands, told from the file alone."""

from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from ltga.core.log.file import is_being_written
from ltga.core.log.findings import Findings
from ltga.core.result import StopReason
from ltga.core.trials.entry import Entry, rank
from ltga.core.trials.front import measures
from ltga.core.trials.sequence import best_distinct, describe
from ltga.server.web.overview import Overview
from ltga.server.web.reading.columns import VIOLATION
from ltga.server.web.reading.index import Reading, opened

_STATES = {None: "interrupted", StopReason.CANCELLED: "cancelled", StopReason.FAILED: "failed"}


def standing(path: Path) -> Overview:
    is_running = is_being_written(path)  # Asked first, or a run might end unseen in between.
    with opened(path) as reading:
        findings, index, trials = Findings.read(reading.file), reading.index, reading.trials
        run = Overview(problem="study" if reading.study else "embedded", time=_last_written(path))
        run.is_study = bool(reading.study)
        settings = findings.limits | reading.settings
        run.set_goal(settings | {"objectives": index.goals})
        run.set_settings(settings)
        run.set_progress(reading.progress.latest)
        if len(trials) > run.evaluations:  # The log is written before the progress.
            run.evaluations = len(trials)
            run.failed_evaluations = int(np.isnan(trials[VIOLATION]).sum())
        if best := _best(reading):
            run.best, run.violation = best.answer.value, max(best.answer.violation, 0.0)
            solution, values = describe(index.variables, best.candidate)
            run.set_values(values, solution)
        if index.objectives and run.hypervolume is None:
            measured = measures(
                reading.front, index.objectives, reading.settings.get("reference") or {}
            )
            run.front_size, run.hypervolume = measured["front_size"], measured["hypervolume"]
        reason = findings.stop_reason
        if reading.study:
            run.pending = reading.pending
            if len(trials) >= run.limits.get("max_evaluations", np.inf):
                reason = reason or StopReason.MAX_EVALUATIONS
            run.state = "finished" if reason and not run.pending else "open"
        elif is_running:
            run.state = "running"
        else:
            run.state = _STATES.get(reason, "finished")
        if run.state not in ("running", "open"):
            run.stop_reason, run.error = reason, findings.error
    return run


def _best(reading: Reading) -> Entry | None:
    index, trials, kept = reading.index, reading.trials, reading.progress.kept[:1]
    maximize = bool(index.signs[0] > 0)
    if reading.settings.get("noisy"):
        return next(iter(kept or best_distinct(trials.entries, 1, maximize)), None)
    violations = trials[VIOLATION]
    least = np.flatnonzero(violations == np.fmin.reduce(violations, initial=np.inf))
    if len(least):
        signed = trials[index.fitness[0]][least] * index.signs[0]
        kept = [*kept, *trials.at(least[[signed.argmax()]])]
    return max(kept, key=lambda entry: rank(entry.answer, maximize), default=None)


def _last_written(path: Path) -> datetime:
    """A reader makes an empty write-ahead log, which does not count."""
    files = [path.stat()]
    with suppress(FileNotFoundError):
        files.append(Path(f"{path.resolve()}-wal").stat())
    return datetime.fromtimestamp(max((f.st_mtime for f in files if f.st_size), default=0), UTC)
