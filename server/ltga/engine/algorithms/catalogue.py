"""The algorithms by name."""

from ltga.engine.algorithms.gom import Gom
from ltga.engine.algorithms.ils import Ils
from ltga.engine.algorithms.ltga import Ltga
from ltga.engine.algorithms.portfolio import Portfolio
from ltga.engine.driver.snapshot import decode
from ltga.engine.individual import Individual
from ltga.engine.search import Search

# Each has a `population`, and `advance(search)`, after which no lane is at work.
Algorithm = Portfolio | Ltga | Gom | Ils
_PAPERS: dict[str, type[Ltga | Gom | Ils]] = {"ltga": Ltga, "gom": Gom, "ils": Ils}


def begin(search: Search, starts: list[Individual]) -> Algorithm:
    if paper := _PAPERS.get(search.settings.algorithm):
        return paper(starts)
    return Portfolio.suited_to(search, starts)


def restore(search: Search, state: bytes) -> Algorithm:
    kind: type[Algorithm] = _PAPERS.get(search.settings.algorithm, Portfolio)
    return decode(state, kind)
