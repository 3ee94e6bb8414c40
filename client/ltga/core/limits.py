"""The stated limits on a problem and a run."""

from ltga.core.errors import LimitError

MAX_VARIABLES = 10_000_000
MAX_ALPHABET = 256
MAX_TABLE_ENTRIES = 2**28  # of all terms together
MAX_INSTANCE_BYTES = 2**30  # after decompression
MAX_POPULATION = 1_000_000
MAX_PARALLELISM = 4096
MAX_THREADS = 256
MAX_FRONT = 1000  # points; a larger Pareto front is thinned
MAX_EXACT_INTEGER = 2**53 - 1  # what a double, and so JSON and JavaScript, can hold


def check_limit(what: str, count: int, limit: int) -> None:
    if count > limit:
        raise LimitError(f"{what}: {count:,} is past the limit of {limit:,}")
