"""What a user's objective may answer, for one candidate and for a batch.

`objectives` are the names of several, and empty for one.
"""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.errors import SpecError
from ltga.core.evaluator import Answer, Answers
from ltga.core.objectives import HOW_TO_DECLARE

MAX_EXTRAS_BYTES = 2**20
_NUMBERS = float, int, np.integer, np.floating


def read_fitness(answer: Any) -> tuple[float, float]:
    """From a number, a (fitness, violation) pair, or a dict with those two keys."""
    match answer:
        case float() | int():
            return float(answer), 0.0
        case {"error": error} if error and not _are_objectives(answer):
            raise ValueError(error)
        case {"fitness": value}:
            # A misspelt violation must not pass for none.
            for key in answer.keys() - {"fitness", "violation", "extras", "error"}:
                raise ValueError(
                    f"an answer has fitness, violation, extras or error, not {key!r:.80}"
                )
            return _number(value), _violation(answer.get("violation", 0.0))
        case [value, violation]:
            return _number(value), _violation(violation)
        case [value]:
            return _number(value), 0.0
        case None | str() | bytes() | list() | tuple() | dict():
            advice = f"; for several objectives, {HOW_TO_DECLARE}" * _are_objectives(answer)
            raise TypeError(
                f"expected a fitness or (fitness, violation), not {answer!r:.80}{advice}"
            )
    return _number(answer), 0.0


def _are_objectives(answer: Any) -> bool:
    """Whether it looks like the values of several."""
    if isinstance(answer, Mapping):
        answer = [] if "fitness" in answer else [answer[key] for key in answer if key != "extras"]
    is_list = isinstance(answer, list | tuple) and len(answer) > 1
    return is_list and all(isinstance(value, _NUMBERS) for value in answer)


def _number(given: Any) -> float:
    """A model's prediction for one row is an array of one element."""
    if not isinstance(given, np.ndarray):
        return float(given)
    if given.size != 1:
        raise TypeError(f"expected one number, not an array of the shape {given.shape}")
    return float(_numbers(given).item())


def _violation(given: Any) -> float:
    """Of several constraints, only those that are broken count."""
    if isinstance(given, list | tuple | np.ndarray):
        return float(np.maximum(_numbers(given), 0.0).sum())
    return float(given)


def _numbers(given: Any) -> NDArray[np.float64]:
    """A masked entry is NaN, and so a failed evaluation."""
    if isinstance(given, list | tuple) and any(np.ma.isMaskedArray(entry) for entry in given):
        return np.array(list(map(_numbers, given)))
    if np.ma.isMaskedArray(given):
        given = np.ma.filled(given.astype(np.float64), math.nan)
    return np.array(given, np.float64)


def read_answer(answer: Any, objectives: Sequence[str] = ()) -> Answer:
    """From what `read_fitness` takes, where a dict may also have `extras` or an `error`."""
    if objectives:
        return _read_several(answer, objectives)
    if isinstance(answer, _NUMBERS):
        return Answer(float(answer))
    if not isinstance(answer, Mapping):
        return Answer(*read_fitness(answer))
    extras = "" if answer.get("extras") is None else write_extras(answer["extras"])
    if (error := answer.get("error")) and not _are_objectives(answer):
        return Answer.failure(str(error), extras)
    return Answer(*read_fitness(answer), extras=extras)


def _read_several(answer: Any, objectives: Sequence[str]) -> Answer:
    """The values by name or in order: alone, paired with a violation, or under "fitness"."""
    if not isinstance(answer, Mapping):
        if isinstance(answer, list | tuple) and len(answer) == 2 and _has_several(answer[0]):
            return Answer.of(_values(answer[0], objectives), _violation(answer[1]))
        return Answer.of(_values(answer, objectives))
    rest = dict(answer)
    extras = "" if (given := rest.pop("extras", None)) is None else write_extras(given)
    # An objective may be named "error" too, and is then told from a failure by being no text.
    is_text = isinstance(rest.get("error"), str | BaseException)
    if (is_text or "error" not in objectives) and (error := rest.pop("error", None)):
        return Answer.failure(str(error), extras)
    violation = _violation(rest.pop("violation", 0.0))
    values = rest["fitness"] if rest.keys() == {"fitness"} else rest
    return Answer.of(_values(values, objectives), violation, extras)


def _has_several(given: Any) -> bool:
    return isinstance(given, Mapping | list | tuple) or getattr(given, "size", 1) > 1


def _values(given: Any, objectives: Sequence[str]) -> list[float]:
    """A failure is NaN for all, or None or NaN for one of them."""
    if isinstance(given, _NUMBERS) and not math.isfinite(given):
        return [float(given)]
    if set(getattr(given, "_fields", ())) == set(objectives):  # a named tuple, in any order
        given = given._asdict()
    if hasattr(given, "keys") and (isinstance(given, Mapping) or objectives[0] in given):
        given = _by_name(dict(given), objectives)
    elif hasattr(given, "__array__"):
        given = _numbers(given).ravel().tolist()
    if not isinstance(given, list | tuple) or len(given) != len(objectives):
        raise TypeError(f"expected a number for each of {', '.join(objectives)}, not {given!r:.80}")
    return [math.nan if value is None else _number(value) for value in given]


def _by_name(given: Mapping[Any, Any], objectives: Sequence[str]) -> list[Any]:
    for name in objectives:
        if name not in given:
            raise ValueError(f"the answer lacks the objective {name!r}; it has {list(given)!r:.80}")
    for key in given.keys() - set(objectives):  # A misspelt violation must not pass for none.
        raise ValueError(
            f"an answer has {', '.join(objectives)}, violation or extras, not {key!r:.80}"
        )
    return [given[name] for name in objectives]


def told_answer(given: Any, objectives: Sequence[str] = ()) -> Answer:
    """What a study is told is the caller's own input, so nonsense is refused and not recorded."""
    try:
        if not isinstance(given, Answer):
            return read_answer(given, objectives)
        if math.isfinite(given.value) and len(given.values) != max(len(objectives), 1):
            wanted = f"each of {', '.join(objectives)}" if objectives else "one objective"
            raise ValueError(f"expected a number for {wanted}, not {given.fitness}")
        return given
    except (TypeError, ValueError, OverflowError) as error:
        raise SpecError(f"{error}; a failure is told as NaN or {{'error': text}}") from None


def write_extras(extras: Any) -> str:
    """As JSON. What JSON lacks, or the log has no room for, must not cost the evaluation."""
    plain = _plain(extras)
    text = _json(plain)
    if len(text) <= MAX_EXTRAS_BYTES:
        return text
    note = f"left out: the extras took {len(text):,} bytes, past the limit of {MAX_EXTRAS_BYTES:,}"
    if isinstance(plain, dict):
        share = MAX_EXTRAS_BYTES // len(plain)
        text = _json({key: note if len(_json(one)) > share else one for key, one in plain.items()})
    return text if len(text) <= MAX_EXTRAS_BYTES else _json(note)


def _json(plain: Any) -> str:
    return json.dumps(plain, separators=(",", ":"), default=str)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(key): _plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def read_batch(answer: Any, ids: NDArray[np.int64], objectives: Sequence[str] = ()) -> Answers:
    if objectives:
        return _read_batch_of_several(answer, ids, objectives)
    count = len(ids)
    if isinstance(answer, list) and any(isinstance(entry, dict) for entry in answer):
        if len(answer) != count:
            raise ValueError(f"expected {count} answers, not {len(answer)}")
        return Answers.of(ids, map(read_answer, answer))
    paired = isinstance(answer, tuple) and len(answer) == 2 and np.ndim(answer[0]) > 0
    values, violations = answer if paired else (answer, np.zeros(count))
    values, violations = _numbers(values), _numbers(violations)
    if values.shape == (count, 1):
        values = values[:, 0]
    violations = _summed(violations, count)
    if values.shape != (count,) or violations.shape != (count,):
        raise ValueError(
            f"expected {count} fitness values, or a tuple of those and {count} violations, "
            f"not the shape {values.shape}"
        )
    return Answers(ids, values, violations)


def _read_batch_of_several(
    answer: Any, ids: NDArray[np.int64], objectives: Sequence[str]
) -> Answers:
    """The batch must not have as many candidates as objectives, or rows could pass for columns."""
    count, violations = len(ids), None
    if isinstance(answer, list) and len(answer) == count:
        return Answers.of(ids, [read_answer(entry, objectives) for entry in answer])
    if isinstance(answer, tuple) and len(answer) == 2 and _is_table(answer[0], count):
        answer, violations = answer
    if hasattr(answer, "keys"):  # a dict of columns, or a data frame
        columns = dict(answer)
        violations = columns.pop("violation", violations)
        answer = [_numbers(column).ravel() for column in _by_name(columns, objectives)]
    values = _numbers(answer)
    if values.ndim == 3 and values.shape[2] == 1:  # Each objective is a matrix of one column.
        values = values[:, :, 0]
    if values.shape == (len(objectives), count):
        values = values.T
    excess = np.zeros(count) if violations is None else _summed(_numbers(violations), count)
    if values.shape != (count, len(objectives)) or excess.shape != (count,):
        raise ValueError(
            f"expected {', '.join(objectives)} for each of {count} candidates, or a tuple of those "
            f"and {count} violations, not the shape {values.shape}"
        )
    return Answers.of_matrix(ids, values, excess)


def _is_table(given: Any, count: int) -> bool:
    """Of all the objectives, and not the column of one."""
    return isinstance(given, Mapping) or (np.ndim(given) > 1 and np.size(given) > count)


def _summed(violations: NDArray[np.float64], count: int) -> NDArray[np.float64]:
    """Of a matrix with a column for each constraint."""
    if violations.ndim == 2 and len(violations) == count:
        violations = np.maximum(violations, 0.0).sum(axis=1)
    return violations
