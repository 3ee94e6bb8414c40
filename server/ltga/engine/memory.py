"""How much memory a run may come to need."""

from ltga.engine.algorithms import pyramid
from ltga.engine.external import cache
from ltga.engine.run_setup import Kind, Setup


def estimate_memory(setup: Setup) -> int:
    """Bytes, once the run has grown as far as it may."""
    problem, settings, kind = setup.problem, setup.settings, setup.kind
    count, lanes, terms = len(problem.variables), settings.parallelism or 1, problem.terms
    total = 300 * count + lanes * (16 * count + 20_000)
    if terms is not None:
        total += 60 * len(terms.members) + 50 * len(terms) + 32 * len(terms.values)
    if terms is not None and kind is Kind.TERMS:
        total += lanes * (4 * len(terms) + 110 * count)
    if kind is Kind.EXTERNAL:
        total += cache.ENTRY_BYTES * min(2 * cache.CAPACITY, settings.max_evaluations or 2**62)
    if settings.algorithm != "ils" and not setup.links_sparsely:
        total += 4 * count * count * (settings.threads if settings.algorithm == "pyramid" else 1)
    if settings.algorithm == "pyramid":
        members = min(pyramid.capacity(count), settings.max_evaluations or 2**62)
        return total + members * (2 * count + pyramid.MEMBER_BYTES)
    return total + (settings.population or 1) * (6 * count + pyramid.MEMBER_BYTES)
