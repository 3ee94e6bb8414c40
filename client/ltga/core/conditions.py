"""Which variables are active, given the values of the others."""

from collections.abc import Callable, Collection, Hashable, Mapping
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ltga.core.choice import Choice
from ltga.core.domain import Domain
from ltga.core.errors import SpecError
from ltga.core.limits import MAX_ALPHABET


class Condition(NamedTuple):
    """`child` is active only while `parent` is active and at an `allowed` position."""

    child: int
    parent: int
    allowed: NDArray[np.bool_]


def conditions_of(
    named: Mapping[Hashable, Domain], place_of: Callable[[Hashable], int | None]
) -> list[Condition]:
    """A variable's own conditions come before those that depend on it."""
    names, domains = list(named), list(named.values())
    by_child: dict[int, list[Condition]] = {}
    for child, domain in enumerate(domains):
        if domain.when is None:
            continue
        try:
            if not isinstance(domain.when, Mapping):
                raise SpecError(f"must map names to lists of values, not {domain.when!r:.80}")
            for name, values in domain.when.items():
                if (parent := place_of(name)) is None:
                    raise SpecError(f"names {name!r:.80}, and there is no such variable")
                allowed = _allowed(name, domains[parent], values)
                by_child.setdefault(child, []).append(Condition(child, parent, allowed))
        except SpecError as error:
            raise SpecError(f"variable {names[child]!r:.80}: when {error}") from None
    parents = {child: [each.parent for each in own] for child, own in by_child.items()}
    try:
        order = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        cycle = " -> ".join(repr(names[variable]) for variable in error.args[1])
        raise SpecError(f"the variables' conditions form a cycle: {cycle:.200}") from None
    return [condition for child in order for condition in by_child.get(child, ())]


def _allowed(name: Hashable, parent: Domain, values: Any) -> NDArray[np.bool_]:
    if parent.size > MAX_ALPHABET:
        raise SpecError(f"names {name!r:.80}, which has more than {MAX_ALPHABET} values")
    allowed = np.zeros(int(parent.size), np.bool_)
    if isinstance(values, str) or not isinstance(values, Collection):
        values = [values]
    elif isinstance(values, tuple) and isinstance(parent, Choice):
        with suppress(SpecError):  # The tuple may itself be one of the choices.
            values = [parent[parent.position(values)]]
    try:
        allowed[[int(parent.position(value)) for value in values]] = True
    except SpecError as error:
        raise SpecError(f"names {name!r:.80}, which {error}") from None
    if not allowed.any():
        raise SpecError(f"lists no value of {name!r:.80}")
    return allowed
