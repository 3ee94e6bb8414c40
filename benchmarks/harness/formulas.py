"""Generated MaxSAT families. Of these, only auctions and colourings were used in tuning."""

import itertools
from collections.abc import Callable

import numpy as np

Formula = tuple[list[list[int]], list[tuple[int, list[int]]]]  # hard, and soft with their weights


def _at_most_one(literals: list[int]) -> list[list[int]]:
    return [[-a, -b] for a, b in itertools.combinations(literals, 2)]


def auction(random: np.random.Generator, bids: int = 1500, goods: int = 400) -> Formula:
    """Bids on bundles; no good is sold twice."""
    wanted = random.random((goods, bids)) < 5 / goods
    hard = [c for row in wanted for c in _at_most_one((np.flatnonzero(row) + 1).tolist())]
    prices = 1 + (wanted.sum(axis=0) * random.uniform(50, 150, bids)).astype(int)
    return hard, [(price, [bid]) for bid, price in enumerate(prices.tolist(), 1)]


def colouring(random: np.random.Generator, vertices: int = 300, colours: int = 9) -> Formula:
    """The least sum of colours, with a planted colouring."""
    cells = np.arange(vertices * colours).reshape(vertices, colours) + 1
    planted = random.integers(colours, size=vertices)
    edges = np.argwhere(np.triu(random.random((vertices,) * 2) < 0.07, 1))
    edges = edges[planted[edges[:, 0]] != planted[edges[:, 1]]]
    hard = cells.tolist() + (-cells[edges].transpose(0, 2, 1).reshape(-1, 2)).tolist()
    return hard, [(1 + (cell - 1) % colours, [-cell]) for cell in cells.ravel().tolist()]


def domination(random: np.random.Generator, vertices: int = 4000) -> Formula:
    """The fewest points in a square that have every other within reach."""
    points = random.random(vertices) + 1j * random.random(vertices)
    reach = (4 / vertices) ** 0.5
    hard = [(np.flatnonzero(abs(points - point) < reach) + 1).tolist() for point in points]
    return hard, [(1, [-vertex]) for vertex in range(1, vertices + 1)]


def job_shop(random: np.random.Generator, size: int = 7, horizon: int = 70) -> Formula:
    """The earliest ends of the jobs. A variable says that an operation has begun by a time."""
    lengths = random.integers(1, 7, (size, size))
    machines = random.permuted(np.tile(np.arange(size), (size, 1)), axis=1)
    begun = np.arange(size * size * horizon).reshape(size, size, horizon) + 1
    choices = itertools.count(begun.size + 1)

    def before(first: tuple, second: tuple, unless: list[int]) -> list[list[int]]:
        earlier = [[]] * lengths[first] + begun[first][:, None].tolist()
        return [[*unless, -b, *a] for a, b in zip(earlier, begun[second].tolist(), strict=False)]

    hard = begun[:, :, -1].reshape(-1, 1).tolist()
    hard += np.stack([-begun[..., :-1], begun[..., 1:]], -1).reshape(-1, 2).tolist()
    for job, step in np.ndindex(size, size - 1):
        hard += before((job, step), (job, step + 1), [])
    for machine in range(size):
        for a, b in itertools.combinations(map(tuple, np.argwhere(machines == machine)), 2):
            choice = next(choices)
            hard += before(a, b, [choice]) + before(b, a, [-choice])
    return hard, [(1, [cell]) for cell in begun[:, -1].ravel().tolist()]


def soft_random(random: np.random.Generator, variables: int = 600, clauses: int = 6000) -> Formula:
    """Far more weighted clauses of three than can hold."""
    picks = [random.choice(variables, 3, replace=False) + 1 for _ in range(clauses)]
    literals = (picks * random.choice([-1, 1], (clauses, 3))).tolist()
    return [], list(zip(random.integers(1, 100, clauses).tolist(), literals, strict=True))


FAMILIES: dict[str, Callable[[np.random.Generator], Formula]] = {
    family.__name__: family for family in (auction, colouring, domination, job_shop, soft_random)
}


def wcnf(formula: Formula) -> str:
    hard, soft = formula
    top = 1 + sum(weight for weight, _ in soft)
    clauses = [(top, clause) for clause in hard] + soft
    variables = max(abs(literal) for _, clause in clauses for literal in clause)
    lines = [" ".join(map(str, [weight, *clause, 0])) for weight, clause in clauses]
    return "\n".join([f"p wcnf {variables} {len(clauses)} {top}", *lines, ""])
