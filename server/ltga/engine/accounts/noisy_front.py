"""The front of a noisy function: that of each candidate's mean over its draws."""

from itertools import compress

import numpy as np
from msgspec.structs import replace

from ltga.core.objectives import Objectives
from ltga.core.pareto import layers, nondominated
from ltga.core.trials.entry import Entry
from ltga.core.trials.front import points_of
from ltga.engine.accounts.front import Front

# A lucky member may have beaten a better candidate, so so many of the next best are remembered.
CONTENDERS = 1024
REDRAWN_SHARE = 0.25  # of the members; after so many redraws they are chosen anew


class NoisyFront(Front):
    notable_gain = 0.02  # Luck alone keeps bringing smaller ones.

    def __init__(self, objectives: Objectives, width: int) -> None:
        super().__init__(objectives, width)
        self._means: dict[bytes, Entry] = {}  # Each has the id of its first draw.
        self._draws: dict[bytes, int] = {}
        self._redraws, self._room = 0, 2 * CONTENDERS

    def least_drawn(self, count: int) -> list[bytes]:
        candidates = [member.candidate for member in self.members()]
        return sorted(candidates, key=self._draws.__getitem__)[:count]

    def add(self, entry: Entry) -> float:
        draws = self._draws.get(entry.candidate, 0) + 1
        if draws > 1:
            self._draws[entry.candidate] = draws  # even if it failed, or it would be drawn for ever
        if entry.answer.has_failed:
            return 0.0
        if draws == 1:
            if len(self._means) >= self._room:
                self._forget_the_worst()
            self._means[entry.candidate], self._draws[entry.candidate] = entry, 1
            return super().add(entry)
        self._means[entry.candidate] = _with_draw(self._means[entry.candidate], entry, draws)
        self.changes += 1
        self._redraws += 1
        if self._redraws >= REDRAWN_SHARE * len(self):
            best = self._presented(self._best_of(list(self._means.values())))
            self._redraws, self.violation = 0, max(best[0].answer.violation, 0.0)
            self._hold(best)
        return 0.0

    def _reportable(self) -> list[Entry]:
        """A single draw is on the front more often by luck than by merit."""
        means = list(self._means.values())
        redrawn = [entry for entry in means if self._draws[entry.candidate] > 1]
        return self._best_of(redrawn if any(one.answer.is_feasible for one in redrawn) else means)

    def _best_of(self, entries: list[Entry]) -> list[Entry]:
        least = max(min((entry.answer.violation for entry in entries), default=0.0), 0.0)
        entries = [entry for entry in entries if entry.answer.violation <= least]
        return list(compress(entries, nondominated(points_of(entries, self.objectives))))

    def _forget_the_worst(self) -> None:
        means = list(self._means.values())
        violations = np.maximum([entry.answer.violation for entry in means], 0.0)
        order = np.lexsort((layers(points_of(means, self.objectives)), violations))
        kept = [*self.members(), *(means[place] for place in order[:CONTENDERS].tolist())]
        self._means = {entry.candidate: self._means[entry.candidate] for entry in kept}
        self._draws = {candidate: self._draws[candidate] for candidate in self._means}
        self._room = len(self._means) + CONTENDERS


def _with_draw(mean: Entry, draw: Entry, draws: int) -> Entry:
    before = max(mean.answer.violation, 0.0), *mean.answer.values
    now = max(draw.answer.violation, 0.0), *draw.answer.values
    violation, value, *others = (
        old + (new / draws - old / draws) for old, new in zip(before, now, strict=True)
    )
    answer = replace(mean.answer, value=value, violation=violation, others=tuple(others))
    return Entry(mean.id, mean.candidate, answer)
