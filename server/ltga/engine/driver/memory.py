"""How much memory a run may come to need."""

from ltga.core.matrix_terms import MatrixTerms
from ltga.engine.driver.setup import Kind, Setup
from ltga.engine.fitness.external import cache
from ltga.engine.fitness.external.seen import Seen


def estimate_memory(setup: Setup) -> int:
    """Bytes, once the run has grown as far as it may."""
    problem, settings, kind = setup.problem, setup.settings, setup.kind
    count, lanes, terms = len(problem.variables), settings.parallelism or 1, problem.terms
    width = problem.variables.width
    total = 300 * count + lanes * (16 * width + 20_000)
    if isinstance(dense := setup.structure.terms, MatrixTerms):
        total += 12 * dense.pairs.size  # and a narrower copy to search
        terms = dense.rest if terms is dense else terms
    elif isinstance(terms, MatrixTerms):  # As a black box, it gets a term for each pair.
        total, terms = total + 140 * terms.pairs.size, terms.rest
    if terms is not None:
        total += 60 * len(terms.members) + 50 * len(terms) + 32 * len(terms.values)
    if terms is not None and kind is Kind.TERMS:
        total += lanes * (4 * len(terms) + 110 * count)
    if kind is Kind.EXTERNAL:
        evaluations = settings.max_evaluations or 2**62
        total += (
            cache.ENTRY_BYTES
            * (2 if settings.objectives else 1)
            * min(2 * cache.CAPACITY, evaluations)
        )
        total += (width + 16) * min(2 * Seen(width).capacity, evaluations)
    is_dense = setup.algorithm.builds_trees and not setup.links_sparsely
    return total + setup.algorithm.memory(settings, width, tree_bytes=4 * count * count * is_dense)
