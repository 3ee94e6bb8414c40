"""Random additive problems, a plain reference for their fitness, and a search to drive by hand."""

import itertools

import numpy as np
from hypothesis import settings

from ltga.engine import Settings, Term, additive_problem, resolve
from ltga.engine.accounts.clock import Clock
from ltga.engine.accounts.individual import Cohort
from ltga.engine.accounts.ledger import Ledger, Limits, Tally
from ltga.engine.algorithms import catalogue
from ltga.engine.driver.assembly import assemble

ALGORITHMS = [algorithm.name for algorithm in catalogue.ALGORITHMS]

quick = settings(max_examples=40, derandomize=True, deadline=None, database=None)


class Tables:
    """Whole numbers in dense tables, added up with nothing of the engine's."""

    def __init__(self, seed, sizes, terms, order=3, constrained=False):
        rng = np.random.default_rng(seed)
        self.sizes, self.terms = list(sizes), []
        for _ in range(terms):
            count = rng.integers(1, min(order, len(sizes)) + 1)
            members = rng.choice(len(sizes), count, replace=False).tolist()
            shape = [sizes[member] for member in members]
            broken = (rng.random(shape) < 0.1) * rng.integers(1, 4, shape) * constrained
            self.terms.append((members, rng.integers(-50, 50, shape), broken))

    def __call__(self, solution):
        picks = [tuple(solution[member] for member in members) for members, *_ in self.terms]
        value = sum(term[1][pick] for term, pick in zip(self.terms, picks, strict=True))
        violation = sum(term[2][pick] for term, pick in zip(self.terms, picks, strict=True))
        return float(value), float(violation)

    def rank(self, solution):
        value, violation = self(solution)
        return -violation, value

    def optimum(self):
        return max(map(self.rank, itertools.product(*map(range, self.sizes))))

    def problem(self):
        terms = [Term(members, table, broken) for members, table, broken in self.terms]
        return additive_problem(self.sizes, terms)


def search_of(problem, **keywords):
    resolved = resolve(problem, Settings(**{"seed": 1, **keywords}))
    ledger = Ledger(len(problem.variables), Limits(), Tally())
    search = assemble(resolved, ledger, Clock())
    search.reseed(0)
    return search


def cohort_of(*individuals):
    return Cohort(*map(np.array, zip(*individuals, strict=True)))


def hidden_traps(blocks, size=4, seed=0):
    """Shuffled, shifted traps as a function of one solution or of many."""
    rng = np.random.default_rng(seed)
    order, shift = rng.permutation(blocks * size), rng.integers(2, size=blocks * size)

    def traps(x):
        ones = (x ^ shift)[..., order].reshape(*x.shape[:-1], blocks, size).sum(-1)
        return np.where(ones == size, size, size - 1 - ones).sum(-1)

    return traps


def essence(result):
    return result.best_solution, result.evaluations, result.generations, result.stop_reason
