"""One optimizer's runs towards a target, and their medians."""

import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from harness.instances import Instance
from harness.markdown import figure


@dataclass(frozen=True)
class Hit:
    """What the optimizer itself spent, without starting a process or reading a file."""

    seconds: float
    evaluations: float = math.nan


MISS = Hit(math.inf, math.inf)


@dataclass(frozen=True)
class Contender:
    name: str
    plugins: tuple[str, ...]  # the kinds of problem that it takes
    run: Callable[[Instance, int, float], Hit]  # from an instance, a seed and a time limit


@dataclass(frozen=True)
class Trial:
    """A miss ranks behind every hit, so a median is infinite if half of the runs missed."""

    hits: Sequence[Hit]
    limit: float

    @property
    def seconds(self) -> float:
        return statistics.median(hit.seconds for hit in self.hits)

    @property
    def evaluations(self) -> float:
        return statistics.median(hit.evaluations for hit in self.hits)

    def cell(self, median: float, beyond: str) -> str:
        misses = self.hits.count(MISS)
        note = f" ({misses} of {len(self.hits)} missed)" if misses else ""
        return (beyond if math.isinf(median) else figure(median)) + note


def run_trial(
    contender: Contender, cases: Sequence[tuple[Instance, int]], limit: float, *, hurry: bool
) -> Trial:
    """In a hurry, it ends once so many runs have missed that the median must."""
    hits: list[Hit] = []
    for instance, seed in cases:
        hit = contender.run(instance, seed, limit)
        hits.append(hit if hit.seconds <= limit else MISS)
        if hurry and 2 * hits.count(MISS) > len(cases):
            break
    return Trial(hits, limit)


def times_sooner(ours: Trial, peers: Sequence[Trial]) -> str:
    """Than the fastest peer; a bound where a median lies past its time limit."""
    finished = min(peer.seconds for peer in peers)
    at_least = min(peer.limit if math.isinf(peer.seconds) else peer.seconds for peer in peers)
    if math.isinf(ours.seconds):
        return "unknown" if math.isinf(finished) else f"<{figure(finished / ours.limit)}"
    return (">" if at_least < finished else "") + figure(at_least / ours.seconds)
