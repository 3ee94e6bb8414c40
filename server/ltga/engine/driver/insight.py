"""What a search has come to know of its problem's structure, for the result."""

from dataclasses import replace

from ltga.engine.algorithms.catalogue import Algorithm
from ltga.engine.algorithms.portfolio import Portfolio
from ltga.engine.learning.model import Model
from ltga.engine.learning.tables import as_terms
from ltga.engine.linkage.learn import tree_of
from ltga.engine.search import Search


def model_of(algorithm: Algorithm | None) -> Model | None:
    learning = algorithm.learning if isinstance(algorithm, Portfolio) else None
    return learning.model if learning else None


def provide_tree(search: Search, model: Model | None) -> None:
    """A run that ended before any mixing still knows of terms, given or learned."""
    if search.linkage.latest:
        return
    structure = search.linkage.structure
    if model:
        structure = replace(structure, terms=as_terms(model, search.sizes)[0])
    if structure.known:
        search.linkage.latest = tree_of(structure, search.track.watch.pulse)
