"""Carries evaluations over to changed variables, by their values."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, compress, islice, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ltga.core.choice import Choice
from ltga.core.domain import Domain
from ltga.core.errors import SpecError
from ltga.core.log.log import block_size
from ltga.core.problem import Problem
from ltga.core.trials.entry import Entry
from ltga.core.variables import Variables

Filling = tuple[Any, ...]  # a value for each added variable
MOST_FILLINGS = 16


class Carrier:
    """From the `old` variables, as a checkpoint describes them, to a problem's; None if alike."""

    def __init__(self, old: Variables | None, problem: Problem) -> None:
        self._old, self._new = old or problem.variables, problem.variables
        self._constraints, self.is_unchanged = problem.constraints, old is None
        self._added: Sequence[Any] = range(len(self._old), len(self._new))
        if old and self._new.named:
            self._added = [name for name in self._new.plain_names if old.place_of(name) is None]
        # What the objective may have used, before the added variables were variables.
        self.fillings = self._fillings()
        self.filling = self.fillings[0]

    @property
    def is_possible(self) -> bool:
        """Whether every old variable is still there."""
        is_alike = bool(self._old.named) == bool(self._new.named)
        return is_alike and len(self._old) + len(self._added) == len(self._new)

    def allowed(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Those that `carry` would not leave out, still as they are."""
        if self.is_unchanged and not self._constraints:
            return iter(entries)
        return chain.from_iterable(map(self._allowed, self._blocks(entries)))

    def _allowed(self, block: list[Entry]) -> list[Entry]:
        """A carried entry shares its answer with the old one. Their ids need not be unique."""
        answers = {id(entry.answer) for entry in self.carry(block)}
        return [entry for entry in block if id(entry.answer) in answers]

    def _blocks(self, entries: Iterable[Entry]) -> Iterator[list[Entry]]:
        remaining, size = iter(entries), block_size(self._new.width)
        return iter(lambda: list(islice(remaining, size)), [])

    def _fillings(self) -> list[Filling]:
        new = self._new
        if new.named:
            options = [_likely_values(new.domains[at]) for at in new.members(self._added)]
        else:
            options = [range(size) for size in new.sizes[len(self._old) :].tolist()]
        return list(islice(product(*options), MOST_FILLINGS))

    def carry(self, entries: Iterable[Entry]) -> Iterator[Entry]:
        """Leaves out those that the problem's ranges or constraints no longer allow."""
        for block in self._blocks(entries):
            if not self.is_unchanged:
                block = list(self._converted(block, self.filling))
            if self._constraints and block:
                rows = np.frombuffer(b"".join(entry.candidate for entry in block), np.uint8)
                violations = self._constraints.violations(rows.reshape(len(block), -1))
                block = list(compress(block, violations == 0))
            yield from block

    def _converted(self, entries: list[Entry], filling: Filling) -> Iterator[Entry]:
        old, new = self._old, self._new
        if not (old.are_lists and new.are_lists):
            added = dict(zip(self._added, filling, strict=True))
            for entry in entries:
                with suppress(SpecError):
                    row = new.solution_of(added | (old.values_of(list(entry.candidate)) or {}))
                    yield Entry(entry.id, row.tobytes(), entry.answer)
            return
        rows = np.frombuffer(b"".join(entry.candidate for entry in entries), np.uint8)
        rows = rows.reshape(len(entries), -1)
        positions = np.empty((len(entries), len(new)), np.int16)
        if new.named:
            for before, place in enumerate(new.members(old.names)):
                table = _positions(new.domains[place], old.domains[before])
                positions[:, place] = table[rows[:, before]]
            for place, value in zip(new.members(self._added), filling, strict=True):
                positions[:, place] = new.domains[place].position(value)
        else:
            positions[:, : len(old)], positions[:, len(old) :] = rows, filling
        fit = np.all((positions >= 0) & (positions < new.sizes), axis=1)
        for entry, row in compress(zip(entries, positions.astype(np.uint8), strict=True), fit):
            yield Entry(entry.id, row.tobytes(), entry.answer)


def _positions(domain: Domain, values: Any) -> NDArray[np.int16]:
    """Of each value in the domain, or -1."""
    found = np.full(len(values), -1, np.int16)
    for place, value in enumerate(values):
        with suppress(SpecError):
            found[place] = domain.position(value)
    return found


def _likely_values(domain: Domain) -> Sequence[Any]:
    if isinstance(domain, Choice):
        return domain.plain_values
    if domain.size <= MOST_FILLINGS:
        return [domain[at] for at in range(int(domain.size))]
    found = []
    for value in dict.fromkeys((0, 1, domain.low, domain.high)):
        with suppress(SpecError):
            found.append(domain[domain.position(value)])  # type: ignore[index]
    return found
