"""What is told to a study, as a message and back."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

from ltga.client.messages import read_field, read_fitness, to_message
from ltga.core.answers import write_extras
from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer
from ltga.v1 import study_pb2 as api

Subject = int | Mapping[Any, Any] | Sequence[int]  # a trial's id, or values, or a solution


def write_outcome(subject: Subject, answer: Answer) -> api.Outcome:
    key = "values" if isinstance(subject, Mapping) else "solution"
    fields = {
        "trial_id" if isinstance(subject, int) else key: subject,
        "fitness": answer.fitness,
        "violation": answer.violation,
        "error": answer.error,
        "extras_json": answer.extras,
        "duration": answer.duration,
    }
    return to_message(fields, api.Outcome)


def read_outcome(message: api.Outcome) -> tuple[Subject, Answer]:
    if message.HasField("trial_id") + bool(message.values) + bool(message.solution) != 1:
        raise SpecError("give one of trial_id, values and solution")
    if (fitness := read_fitness(message)) is None and not message.error:
        raise SpecError("give its fitness_values or fitness, or else an error")
    try:
        extras = message.extras_json and write_extras(json.loads(message.extras_json))
    except (ValueError, RecursionError) as error:
        raise SpecError(f"extras_json: {error}") from None
    answer = Answer(math.nan, 0.0, message.error, extras)
    if not message.error and fitness is not None:
        values = fitness if isinstance(fitness, tuple) else [fitness]
        answer = Answer.of(values, message.violation, extras)
    answer.duration = message.duration
    return read_field(message, "values") or list(message.solution) or message.trial_id, answer
