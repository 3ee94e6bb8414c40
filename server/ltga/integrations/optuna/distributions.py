"""Optuna's distributions as ltga's variables, and the values of each as the other's."""

import math
import random
from dataclasses import replace
from typing import Any

from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from ltga.core.choice import Choice, When
from ltga.core.domain import Domain
from ltga.core.errors import SpecError
from ltga.core.ranges import Integer, Real

Range = FloatDistribution | IntDistribution


def domain_of(distribution: BaseDistribution, when: When | None = None) -> Domain:
    if isinstance(distribution, Range):
        kind: Any = Real if isinstance(distribution, FloatDistribution) else Integer
        span: Real | Integer = kind(
            distribution.low, distribution.high, step=distribution.step, log=distribution.log
        )
        return replace(span, when=when)
    assert isinstance(distribution, CategoricalDistribution)
    try:
        return Choice(list(distribution.choices), when=when)
    except SpecError:  # Optuna allows any number of choices, and one twice.
        return Integer(0, len(distribution.choices) - 1, when=when)


def to_ltga(value: Any, distribution: BaseDistribution, domain: Domain) -> Any:
    if isinstance(distribution, Range):
        return nearest(value, distribution)
    return domain[int(distribution.to_internal_repr(value))]


def to_optuna(value: Any, distribution: BaseDistribution, domain: Domain) -> Any:
    if isinstance(distribution, Range):
        return value
    return distribution.to_external_repr(domain.position(value))


def nearest(number: float, distribution: Range) -> Any:
    low, high, step = distribution.low, distribution.high, distribution.step
    number = min(max(number, low), high)
    if step is None:
        return float(number)
    domain = domain_of(distribution)
    return domain[min(int((number - low + step / 2) // step), int(domain.size) - 1)]


def draw(distribution: BaseDistribution, chance: random.Random) -> Any:
    if isinstance(distribution, CategoricalDistribution):
        return chance.choice(distribution.choices)
    assert isinstance(distribution, Range)
    margin = (distribution.step or 0) / 2
    low, high = distribution.low - margin, distribution.high + margin
    if distribution.log:
        return nearest(math.exp(chance.uniform(math.log(low), math.log(high))), distribution)
    return nearest(chance.uniform(low, high), distribution)


def hull(first: BaseDistribution, second: BaseDistribution) -> BaseDistribution:
    """A distribution with the values of both. Only a range can change under one name."""
    if first == second or not (isinstance(first, Range) and isinstance(second, Range)):
        return second
    low, high = min(first.low, second.low), max(first.high, second.high)
    if isinstance(second, IntDistribution):
        return IntDistribution(int(low), int(high), log=second.log)
    return FloatDistribution(low, high, log=second.log)
