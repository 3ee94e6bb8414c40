"""What a program is asked, and its answer: numbers or JSON, on one line."""

import contextlib
import json
import math
from collections.abc import Sequence
from typing import Any

from ltga.core.answers import read_answer
from ltga.core.dispatch.batch import Batch, Fault
from ltga.core.evaluator import Answer
from ltga.core.objectives import HOW_TO_DECLARE
from ltga.core.text import one_line

MAX_LINE_BYTES = 2**20


def candidates_of(batch: Batch) -> list[object]:
    """Values by name, or else positions."""
    return [batch.variables.values_of(row) or row for row in batch.candidates.tolist()]


def read_line(line: bytes, objectives: Sequence[str], name: str, advice: str) -> Answer:
    """Raises Fault, with the advice, if the line is no answer."""
    if not objectives:
        with contextlib.suppress(ValueError):
            return Answer(float(line))  # also takes the nan and inf that C prints
    numbers = _numbers(line)
    try:
        parsed: Any = numbers if objectives and numbers else json.loads(line)
        match parsed:
            case {"fitness": None} as answer if "fitness" not in objectives:
                # JSON has no NaN, and JavaScript writes null for it.
                given = {key: answer.get(key) for key in ("error", "extras")}
                outcome = read_answer({"fitness": math.nan, **given})
            case None | [None, _]:
                return Answer(math.nan)
            case [float(only)] if objectives and not math.isfinite(only):
                return Answer(only)
            case answer:
                outcome = read_answer(answer, objectives)
        outcome.error = one_line(outcome.error)
        return outcome
    except (ValueError, TypeError, OverflowError, RecursionError) as mistake:
        # One that was meant as an answer is no stray line of a log.
        is_meant = objectives and not isinstance(mistake, json.JSONDecodeError)
        if is_meant or b'"fitness"' in line or HOW_TO_DECLARE in str(mistake):
            advice = str(mistake)
        elif objectives:
            advice += f"; an answer is a number for each of {', '.join(objectives)}, between spaces"
        elif len(numbers) > 1:
            advice += f"; for several objectives, {HOW_TO_DECLARE}"
    raise Fault(f"{name} printed {shown(line)}, which is not a fitness; {advice}")


def _numbers(line: bytes) -> list[float]:
    """Between spaces. A comma might be a decimal one, so it separates nothing."""
    try:
        return list(map(float, line.split()))
    except ValueError:
        return []


def shown(output: bytes) -> str:
    return repr(output[:80].decode(errors="replace").strip())
