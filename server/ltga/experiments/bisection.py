"""The smallest population that is enough."""

from collections.abc import Callable

FIRST = 16
SMALLEST = 2
TOLERANCE = 0.05


def smallest_population(is_enough: Callable[[int], bool], largest: int) -> int | None:
    """One that is enough, at most 5% (or 1) above one that is not. None if `largest` is not."""
    too_few, enough = SMALLEST - 1, min(FIRST, largest)
    while not is_enough(enough):
        if enough == largest:
            return None
        too_few, enough = enough, min(2 * enough, largest)
    while enough - too_few > max(1, TOLERANCE * too_few):
        middle = (too_few + enough) // 2
        if is_enough(middle):
            enough = middle
        else:
            too_few = middle
    return enough
