"""Batches and answers as gRPC messages, for both ends and both ways of connecting."""

import functools
import json
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ltga.core.answers import write_extras
from ltga.core.dispatch.batch import Batch, Blame, Fault
from ltga.core.dispatch.capacity import capacity_of, plain_forms, values_json
from ltga.core.evaluator import Answers
from ltga.core.text import one_line
from ltga.core.variables import Variables
from ltga.v1 import evaluator_pb2 as api

JOINED = "ltga-joined"  # the header by which a server accepts a Hello


def write_batch(batch: Batch, batch_id: int, message: api.EvaluateRequest) -> None:
    """Fills a message in place, which saves a copy of the candidates."""
    message.batch_id = batch_id
    message.ids.extend(batch.ids.tolist())
    message.variable_count = len(batch.variables)
    message.timeout_seconds = batch.timeout or 0.0
    message.objectives.extend(batch.objectives)
    if not (variables := batch.variables).are_lists:
        plain = (variables.values_of(row) for row in batch.candidates)
        message.candidates_json.extend(map(values_json, plain))
        message.MergeFromString(_names_field(variables))
    elif capacity_of(batch.variables).lists_all_values:
        message.candidates = batch.candidates.tobytes()
        message.MergeFromString(_names_field(batch.variables))
    else:
        _write_values_in_use(batch, message)


def read_batch(message: api.EvaluateRequest) -> Batch:
    names = tuple((variable.name, variable.values_json) for variable in message.variables)
    variables = _variables(message.variable_count, names)
    if message.candidates_json:
        rows = np.array([variables.solution_of(json.loads(one)) for one in message.candidates_json])
    else:
        rows = np.frombuffer(message.candidates, np.uint8).reshape(-1, message.variable_count)
    ids, timeout = np.array(message.ids, np.int64), message.timeout_seconds or None
    return Batch(ids, rows, variables, timeout, tuple(message.objectives))


def write_outcome(
    outcome: Answers | Fault, batch_id: int, message: api.EvaluateResponse, objectives: int = 0
) -> None:
    """`objectives` is how many the request named."""
    message.batch_id = batch_id
    if isinstance(outcome, Fault):
        message.fault.text = str(outcome)
        message.fault.interrupted = outcome.blame <= Blame.LOST
        return
    if objectives:
        matrix = np.full((len(outcome.ids), objectives), np.nan)
        matrix[:, 0] = outcome.values
        if outcome.others is not None:
            matrix[:, 1:] = outcome.others
        message.fitness_values.extend(matrix.ravel().tolist())
    else:
        message.fitness.extend(outcome.values.tolist())
    if outcome.violations.any():
        message.violations.extend(outcome.violations.tolist())
    if outcome.errors:
        message.errors.extend(one_line(outcome.errors.get(i, "")) for i in outcome.ids.tolist())
    if outcome.extras:
        message.extras_json.extend(outcome.extras.get(i, "") for i in outcome.ids.tolist())
    if outcome.durations is not None:
        message.durations.extend(outcome.durations.tolist())


def read_outcome(message: api.EvaluateResponse, batch: Batch) -> Answers | Fault:
    """Raises Fault if the message cannot be an answer to the batch."""
    if message.HasField("fault"):
        blame = Blame.LOST if message.fault.interrupted else Blame.CRASHED
        return Fault(message.fault.text or "the evaluator reported a fault", blame)
    count = len(batch.ids)
    values = _read_values(message, batch)
    for name in "violations", "errors", "extras_json", "durations":
        if (given := len(getattr(message, name))) not in (0, count):
            raise Fault(f"{name} has {given} entries, for a batch of {count}", Blame.NONE)
    violations = np.array(message.violations) if message.violations else np.zeros(count)
    errors = {}
    for position, text in enumerate(message.errors):
        if text:
            values[position] = np.nan
            errors[int(batch.ids[position])] = one_line(text)
    texts = zip(batch.ids.tolist(), message.extras_json, strict=False)
    extras = {id_: _checked_extras(text) for id_, text in texts if text}
    durations = np.array(message.durations) if message.durations else None
    if batch.objectives:
        answers = Answers.of_matrix(batch.ids, values, violations)
        return replace(answers, errors=errors, extras=extras, durations=durations)
    return Answers(batch.ids, values, violations, errors, extras, durations)


def _read_values(message: api.EvaluateResponse, batch: Batch) -> NDArray[np.float64]:
    """With several objectives, a column for each."""
    count, width = len(batch.ids), len(batch.objectives)
    if not width:
        if (given := len(message.fitness)) != count:
            raise Fault(f"fitness has {given} entries, for a batch of {count}", Blame.NONE)
        return np.array(message.fitness, np.float64)
    if message.fitness:  # An evaluator that knows of only one may have made the second a violation.
        raise Fault(
            f"the run has the objectives {', '.join(batch.objectives)}, and an evaluator answered "
            "with fitness instead of fitness_values; it may need a newer ltga",
            Blame.NONE,
        )
    if (given := len(message.fitness_values)) != count * width:
        text = f"fitness_values has {given} entries, for {width} objectives of a batch of {count}"
        raise Fault(text, Blame.NONE)
    return np.array(message.fitness_values, np.float64).reshape(count, width)


def _checked_extras(text: str) -> str:
    try:
        return write_extras(json.loads(text))
    except (ValueError, RecursionError) as error:
        raise Fault(f"extras_json cannot be read: {error}", Blame.NONE) from None


def _write_values_in_use(batch: Batch, message: api.EvaluateRequest) -> None:
    candidates = np.empty_like(batch.candidates)
    for column, (name, values) in enumerate(plain_forms(batch.variables).items()):
        used, candidates[:, column] = np.unique(batch.candidates[:, column], return_inverse=True)
        message.variables.add(name=name, values_json=values_json([values[at] for at in used]))
    message.candidates = candidates.tobytes()


@functools.lru_cache(maxsize=16)
def _names_field(variables: Variables) -> bytes:
    message = api.EvaluateRequest()
    for name, values in plain_forms(variables).items():
        message.variables.add(name=name, values_json=values_json(values))
    return message.SerializeToString()


@functools.lru_cache(maxsize=16)
def _variables(count: int, names: tuple[tuple[str, str], ...]) -> Variables:
    """Without names, an evaluator is not told the alphabets' sizes, and has no use for them."""
    return Variables.parse({name: json.loads(values) for name, values in names} or count)
