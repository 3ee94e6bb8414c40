"""Linear algebra whose result does not depend on the number of BLAS threads."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController

# Searches in two threads would lift each other's limit, and could leave it in place for good.
_LOCK = threading.RLock()


@contextmanager
def one_thread() -> Iterator[None]:
    """Threads would each sum a part, and the rounding would steer a seeded search.

    The limit holds for the whole process, so no evaluation may be asked for under it.
    """
    with _LOCK, _libraries().limit(limits=1):
        yield


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
