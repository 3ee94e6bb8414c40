"""What a program is asked, and its answer: a number or JSON, on one line."""

import contextlib
import json
import math

from ltga.core.answers import read_answer
from ltga.core.dispatch.batch import Batch, Fault
from ltga.core.evaluator import Answer
from ltga.core.text import one_line

MAX_LINE_BYTES = 2**20


def candidates_of(batch: Batch) -> list[object]:
    """Values by name, or else positions."""
    return [batch.variables.values_of(row) or row for row in batch.candidates.tolist()]


def read_line(line: bytes, name: str, advice: str) -> Answer:
    """Raises Fault, with the advice, if the line is no answer."""
    with contextlib.suppress(ValueError):
        return Answer(float(line))  # also takes the nan and inf that C prints
    try:
        match json.loads(line):
            case {"error": error} as answer if error:
                return read_answer({**answer, "error": one_line(str(error))})
            case {"fitness": None} as answer:  # JSON has no NaN, and JavaScript writes null for it.
                return read_answer({"fitness": math.nan, "extras": answer.get("extras")})
            case None | [None, _]:
                return Answer(math.nan)
            case answer:
                return read_answer(answer)
    except (ValueError, TypeError, OverflowError, RecursionError) as mistake:
        if b'"fitness"' in line:  # meant as an answer, and so no stray line of a log
            advice = str(mistake)
    raise Fault(f"{name} printed {shown(line)}, which is not a fitness; {advice}")


def shown(output: bytes) -> str:
    return repr(output[:80].decode(errors="replace").strip())
