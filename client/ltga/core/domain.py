"""The values that one named variable takes, from any of the ways to write them."""

import numbers
from collections.abc import Mapping
from typing import Any

from ltga.core.choice import Choice
from ltga.core.errors import SpecError
from ltga.core.limits import MAX_ALPHABET
from ltga.core.ranges import Integer, Real

Domain = Choice | Integer | Real

_BOOLEAN = Choice([False, True])
_PRIORS = ("uniform", "log-uniform", "loguniform", "log", "linear")  # as in (1, 50, "uniform")


def parse_domain(given: Any) -> Domain:
    """From `bool` or "bool", a list, a `range`, a domain, or a mapping as a file has it."""
    if isinstance(given, Domain):
        return given
    if given is bool or (isinstance(given, str) and given == "bool"):
        return _BOOLEAN
    if isinstance(given, str | numbers.Number | None):
        raise SpecError(f'expected "bool", a list of values or a range, not {given!r:.80}')
    if isinstance(given, Mapping):
        return _of_mapping(given)
    if isinstance(given, range) and given[MAX_ALPHABET:]:
        low, high = sorted((given[0], given[-1]))
        return Integer(low, high, step=abs(given.step))
    if given is float or given is int or _looks_like_bounds(given):
        raise SpecError(
            "a tuple or list holds the values themselves, not bounds; for a range, give "
            "Real(low, high) or Integer(low, high)"
        )
    return Choice(given)


def _of_mapping(given: Mapping[Any, Any]) -> Domain:
    match dict(given):
        case {"values": values, **rest} if rest.keys() <= {"when"}:
            return Choice(
                _BOOLEAN if isinstance(values, str) and values == "bool" else values, **rest
            )
        case {"min": low, "max": high, **rest} if rest.keys() <= {"type", "step", "log", "when"}:
            is_whole = all(
                isinstance(n, numbers.Integral) for n in (low, high, rest.get("step", 1))
            )
            kind = rest.pop("type", "integer" if is_whole else "real")
            if kind not in ("integer", "real"):
                raise SpecError(f'type must be "integer" or "real", not {kind!r:.80}')
            if kind == "real":
                return Real(low, high, **rest)
            span = Integer(low, high, **rest)
            is_short_list = given.keys() <= {"min", "max", "step"} and span.size <= MAX_ALPHABET
            return Choice(range(low, high + 1, span.step)) if is_short_list else span
    raise SpecError(
        "expected min and max with optionally step, log, type and when, or values with "
        f"optionally when, not {dict(given)!r:.80}"
    )


def _looks_like_bounds(given: object) -> bool:
    """Other optimizers read (0, 10) so. Bits and spins mean the same either way."""
    match given:
        case tuple([numbers.Real(), numbers.Real(), str() as prior, *_]):
            return prior in _PRIORS
        case tuple([numbers.Real() as low, numbers.Real() as high]):
            return not all(isinstance(n, numbers.Integral) and n in (-1, 0, 1) for n in (low, high))
    return False
