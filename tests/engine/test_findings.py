"""What a checkpoint tells those who watch its run."""

import itertools
import math

import pytest

from ltga.core.log.file import CheckpointFile, is_being_written
from ltga.core.log.findings import Findings
from ltga.engine import RunError, Study, solve
from ltga.engine.driver import run

PAIRS = [[at, at + 1] for at in range(0, 20, 2)]


def pairs(x):
    return sum((1 + a / 7) * (x[a] == x[b]) + 0.1 * x[a] for a, b in PAIRS)


def findings(path):
    with CheckpointFile(path, writes=False) as file:
        return Findings.read(file)


@pytest.mark.parametrize("function", [pairs, lambda x: math.log(1 + pairs(x))])
def test_findings_are_noted_as_a_run_goes_and_never_steer_it(function, tmp_path, monkeypatch):
    how = {"variables": 20, "seed": 1, "max_evaluations": 700}
    path, seen, calls = tmp_path / "run.ltga", [], itertools.count(1)
    unwatched = solve(function, report_model=True, **how)

    def watched(x):
        if next(calls) % 23 == 0:
            driver.findings_pacer._due_at, driver.clock.due[0] = 0, 1
            seen.append(findings(path).stop_reason if is_being_written(path) else "idle")
        return function(x)

    def finish(self, saved, real=run.Driver.finish):
        nonlocal driver
        driver = self
        return real(self, saved)

    driver = None
    monkeypatch.setattr(run.Driver, "finish", finish)
    result = solve(watched, checkpoint=path, **how)
    assert [t.solution for t in result.trials] == [t.solution for t in unwatched.trials]
    assert set(seen) == {None} and not is_being_written(path)
    noted = findings(path)
    assert (noted.stop_reason, noted.limits) == (result.stop_reason, {"max_evaluations": 700})
    assert noted.interactions == unwatched.interactions
    assert function is not pairs or (noted.interactions, len(noted.tree)) == (PAIRS, 19)


def test_a_failure_is_noted_with_its_cause(tmp_path):
    with pytest.raises(RunError) as raised:
        solve(lambda x: math.nan, variables=20, max_evaluations=5, checkpoint=tmp_path / "run")
    noted = findings(tmp_path / "run")
    assert (noted.stop_reason, noted.error) == ("failed", str(raised.value))


def test_a_study_notes_its_end(tmp_path):
    with Study(variables=20, seed=1, target=15, checkpoint=tmp_path / "study") as study:
        while trial := study.ask():
            study.tell(trial.id, sum(trial.solution))
    assert findings(tmp_path / "study").stop_reason == "target"
