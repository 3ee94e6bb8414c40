"""The algorithms. A new one needs only its file and a line here."""

from ltga.core.errors import SpecError
from ltga.engine.algorithms.algorithm import Algorithm
from ltga.engine.algorithms.gom import Gom
from ltga.engine.algorithms.ils import Ils
from ltga.engine.algorithms.ltga import Ltga
from ltga.engine.algorithms.portfolio import Portfolio

ALGORITHMS: tuple[type[Algorithm], ...] = (
    Portfolio,
    Ltga,
    Gom,
    Ils,
)


def algorithm_named(name: str) -> type[Algorithm]:
    by_name = {algorithm.name: algorithm for algorithm in ALGORITHMS}
    if name not in by_name:
        raise SpecError(f"algorithm must be one of {', '.join(by_name)}, not {name!r:.80}")
    return by_name[name]


def algorithms_with(setting: str) -> list[str]:
    """The names of those that have it as a setting of their own."""
    return [algorithm.name for algorithm in ALGORITHMS if setting in algorithm.own_settings(1)]
