"""Whether the objective still gives a checkpoint's answers, judged by a few fresh ones."""

import math
from collections.abc import Callable, Sequence
from statistics import mean, stdev

from ltga.core.errors import LtgaError
from ltga.core.evaluator import Answer
from ltga.core.trials.entry import Entry, rank
from ltga.engine.accounts.individual import rounding_of

Ask = Callable[[Sequence[bytes]], list[Answer]]

MOST_ROUNDS = 4
# The spread is known only roughly, and the best of a noisy run is a lucky draw.
NOISE_DEVIATIONS = 10


def _parts(answer: Answer) -> tuple[float, ...]:
    """The violation, and each objective."""
    return *rank(answer, True), *answer.others


def agree(first: Answer, second: Answer) -> bool:
    if first.has_failed or second.has_failed:
        return first.has_failed == second.has_failed
    pairs = zip(_parts(first), _parts(second), strict=True)
    return all(abs(one - other) <= rounding_of(one) for one, other in pairs)


def still_hold(witnesses: Sequence[Entry], ask: Ask) -> bool:
    """One round is enough if they agree. Otherwise more show whether that is only noise."""
    saved = [witness.answer for witness in witnesses]
    rounds: list[list[Answer]] = []
    while len(rounds) < MOST_ROUNDS:
        fresh = ask([witness.candidate for witness in witnesses])
        if all(map(agree, saved, fresh)):
            return True
        rounds.append(fresh)
        if len(rounds) == 1:
            continue
        if all(answer.error for answers in rounds[-2:] for answer in answers):
            raise LtgaError(
                "the objective fails on candidates that had worked (if that is meant, name a new "
                f"checkpoint): {fresh[0].error}"
            )
        if all(all(map(agree, rounds[0], later)) for later in rounds):
            return False
        if _are_within_noise(saved, rounds):
            return True
    return False


def _are_within_noise(saved: list[Answer], rounds: list[list[Answer]]) -> bool:
    old, new = [], []
    for answer, *draws in zip(saved, *rounds, strict=True):
        if not any(draw.has_failed == answer.has_failed for draw in draws):
            return False
        if not answer.has_failed:
            old.append(_parts(answer))
            new.append([_parts(draw) for draw in draws if not draw.has_failed])
    for part in range(len(old[0]) if old else 0):
        columns = [[draw[part] for draw in draws] for draws in new]
        spreads = [stdev(column) for column in columns if len(column) > 1]
        margin = NOISE_DEVIATIONS * math.hypot(*spreads) / math.sqrt(len(spreads) or 1)
        for before, column in zip(old, columns, strict=True):
            if abs(mean(column) - before[part]) > margin + rounding_of(before[part]):
                return False
    return True
