"""Tells a run's listeners how its front changes."""

from collections.abc import Iterable

from ltga.core.trials.entry import Entry
from ltga.core.update import FrontChange, Point

# The whole front is sent again once its changes have added up to so many times its size, and this
# many more. A store may then drop the changes before it.
WHOLE_AFTER_FRONTS, WHOLE_AFTER_POINTS = 4, 256


class FrontChanges:
    """The first change that it gives is the whole front."""

    def __init__(self) -> None:
        self._sent: dict[int, tuple[float, ...]] | None = None
        self._since_whole = 0

    def to(self, front: Iterable[Entry]) -> FrontChange | None:
        """From the front of the last call. None if they are alike."""
        before = self._sent
        now = {entry.id: entry.answer.values for entry in front if entry.answer.is_feasible}
        if now == before:
            return None
        self._sent = now
        if before is not None:
            added = [Point(id_, values) for id_, values in now.items() if before.get(id_) != values]
            removed = [id_ for id_ in before if id_ not in now]
            self._since_whole += len(added) + len(removed)
            if self._since_whole < WHOLE_AFTER_FRONTS * len(now) + WHOLE_AFTER_POINTS:
                return FrontChange(added, removed)
        self._since_whole = 0
        return FrontChange([Point(*pair) for pair in now.items()], whole=True)
