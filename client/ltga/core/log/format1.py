"""Turns the records of a checkpoint in format 1 into today's.

Its journal has answers without their candidates, so nothing can be made of it, and it is left as
it is. The best solutions, the counts and the history carry on.
"""

import io
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from ltga.core.evaluator import Answer
from ltga.core.log.records import Edition, Progress
from ltga.core.trials.entry import Entry
from ltga.core.update import Update


class _Tally(msgspec.Struct):
    ticks: int  # evaluations times variables
    partial_evaluations: int
    failed_evaluations: int
    local_search_steps: int
    recombinations: int
    generations: int
    improved_at: int  # ticks


class _Progress(msgspec.Struct):
    tally: _Tally
    seconds: float
    # Each is a NumPy file, with the negated violation and the fitness signed for maximising.
    solutions: list[tuple[bytes, tuple[float, float]]]
    history: list[Update]


def upgraded(records: dict[str, bytes]) -> dict[str, bytes]:
    if "identity" not in records:
        return {}
    identity = msgspec.msgpack.decode(records["identity"], type=dict[str, Any])
    old = msgspec.msgpack.decode(records["progress"], type=_Progress)
    del identity["problem"]  # a digest of code and data that has no counterpart
    new = {
        "identity": identity,
        "editions": [Edition("", identity["maximize"])],
        "progress": _progress(old, 1.0 if identity["maximize"] else -1.0),
    }
    return {name: msgspec.msgpack.encode(record) for name, record in new.items()}


def _progress(old: _Progress, sign: float) -> Progress:
    answers = {
        np.load(io.BytesIO(file)).tobytes(): Answer(value * sign + 0.0, 0.0 - feasibility)
        for file, (feasibility, value) in old.solutions
    }
    kept = [Entry(place, *pair) for place, pair in enumerate(answers.items())]
    if not kept:
        return Progress()
    tally, variables = old.tally, len(kept[0].candidate)
    latest = replace(
        old.history[-1] if old.history else Update(),
        generation=tally.generations,
        evaluations=-(-tally.ticks // variables),
        partial_evaluations=tally.partial_evaluations,
        failed_evaluations=tally.failed_evaluations,
        local_search_steps=tally.local_search_steps,
        seconds=old.seconds,
        best_fitness=kept[0].answer.value,
        best_violation=kept[0].answer.violation,
    )
    return Progress(latest, tally.recombinations, tally.improved_at // variables, kept, old.history)
