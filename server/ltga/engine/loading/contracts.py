"""What an entry point in `ltga.problems` or `ltga.metrics` points at."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ltga.core.parameter import Parameter
from ltga.core.plugin_info import InstanceUse
from ltga.core.problem import Problem

if TYPE_CHECKING:
    from ltga.engine.linkage.metric import Metric


@dataclass(frozen=True)
class ProblemPlugin:
    """`build` gets the parameters as keywords, after an `Instance` (or None) if it takes a file."""

    description: str
    build: Callable[..., Problem]
    parameters: tuple[Parameter, ...] = ()
    instance: InstanceUse = "none"


@dataclass(frozen=True)
class MetricPlugin:
    """`build` gets the problem's `Structure`, then the parameters as keywords."""

    description: str
    build: Callable[..., Metric]
    parameters: tuple[Parameter, ...] = ()
