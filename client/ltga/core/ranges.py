"""Variables that take the numbers between two bounds."""

import math
import numbers
import sys
from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from ltga.core.choice import CLOSE, When
from ltga.core.errors import SpecError
from ltga.core.plain import INT64

MOST_STEPS = 2**53  # of a Real, past which doubles could not tell its steps apart


@dataclass(frozen=True)
class Integer:
    """From `low` to `high`, both included. With `log`, each decade is searched alike."""

    low: int
    high: int
    _: KW_ONLY
    step: int = 1
    log: bool = False
    when: When | None = None

    def __post_init__(self) -> None:
        for name in ("low", "high", "step"):
            given = getattr(self, name)
            if not _is_finite(given) or given != int(given) or int(given) not in INT64:
                raise SpecError(f"an Integer's {name} must be a 64-bit integer, not {given!r:.80}")
            object.__setattr__(self, name, int(given))
        _check_range(self)

    @property
    def size(self) -> int:
        return (self.high - self.low) // self.step + 1

    def __getitem__(self, position: int) -> int:
        return range(self.low, self.high + 1, self.step)[position]

    def position(self, given: Any) -> int:
        if _is_finite(given) and given == int(given) and self.low <= given <= self.high:
            position, rest = divmod(int(given) - self.low, self.step)
            if not rest:
                return position
        raise _refusal(self, given)

    def plain(self) -> dict[str, Any]:
        return _plain(self)


@dataclass(frozen=True)
class Real:
    """From `low` to `high`, both included: any double, or with `step`, low + k * step."""

    low: float
    high: float
    _: KW_ONLY
    step: float | None = None
    log: bool = False
    when: When | None = None

    def __post_init__(self) -> None:
        for name in ("low", "high") if self.step is None else ("low", "high", "step"):
            given = getattr(self, name)
            if not _is_finite(given):
                raise SpecError(f"a Real's {name} must be a finite number, not {given!r:.80}")
            object.__setattr__(self, name, float(given))
        _check_range(self)
        if math.isinf(self.high - self.low):
            raise SpecError(f"the range from {self.low} to {self.high} is too wide for a double")
        if self.step and max(-self.low, self.high) / self.step > MOST_STEPS:
            raise SpecError(f"the step {self.step} is too fine for a double; leave it out")

    @cached_property
    def size(self) -> float:
        """Infinite without a step."""
        if self.step is None:
            return 1 if self.low == self.high else math.inf
        low, step, scale = self._in_units
        return math.floor((Fraction(str(self.high)) * scale - low) / step + Fraction(CLOSE)) + 1

    def __getitem__(self, position: float) -> float:
        """Without a step, a value is its own position."""
        if self.step is None:
            return position if self.size > 1 else self.low
        if not 0 <= position < self.size:
            raise IndexError(position)
        low, step, scale = self._in_units
        value = (low + position * step) / scale
        return self.high if self.high - value < CLOSE * self.step else value

    def position(self, given: Any) -> float:
        slack = CLOSE * (self.step or 0.0)
        if _is_finite(given) and self.low - slack <= given <= self.high + slack:
            if self.step is None:
                return float(given) + 0.0 if self.size > 1 else 0
            low, step, scale = self._in_units
            position = min(round((Fraction(float(given)) * scale - low) / step), self.size - 1)
            if math.isclose(self[position], given, rel_tol=1e-15, abs_tol=slack):
                return position
        raise _refusal(self, given)

    def plain(self) -> dict[str, Any]:
        return _plain(self)

    @cached_property
    def _in_units(self) -> tuple[int, int, int]:
        """`low` and `step` as written, over one denominator, so that three steps of 0.1 are 0.3."""
        low, step = Fraction(str(self.low)), Fraction(str(self.step))
        scale = math.lcm(low.denominator, step.denominator)
        return int(low * scale), int(step * scale), scale


def _is_finite(given: Any) -> bool:
    is_number = isinstance(given, numbers.Real) and not isinstance(given, bool)
    return (
        is_number and abs(given if isinstance(given, int) else float(given)) <= sys.float_info.max
    )


def _check_range(span: Integer | Real) -> None:
    if span.low > span.high:
        raise SpecError(f"the lower bound {span.low} is above the upper, {span.high}")
    if span.step is not None and span.step <= 0:
        raise SpecError(f"step must be positive, not {span.step}")
    if span.log not in (False, True):
        raise SpecError(f"log must be true or false, not {span.log!r:.80}")
    if span.log and span.low <= 0:
        raise SpecError(f"a logarithmic range must lie above 0, and this begins at {span.low}")


def _refusal(span: Integer | Real, given: Any) -> SpecError:
    steps = f" in steps of {span.step}" if span.step else ""
    return SpecError(f"takes {span.low} to {span.high}{steps}, not {given!r:.80}")


def _plain(span: Integer | Real) -> dict[str, Any]:
    return {
        "type": "integer" if isinstance(span, Integer) else "real",
        "min": span.low,
        "max": span.high,
        **({"step": span.step} if span.step else {}),
        **({"log": True} if span.log else {}),
    }
